"""Gates against regressions in accuracy, set a little below what was measured."""

import pytest

from footage import DATA, needs_real_footage
from visual_trackers.evaluation.contenders import Ours
from visual_trackers.evaluation.metrics import summarise
from visual_trackers.evaluation.replay import Protocol, replay_all
from visual_trackers.evaluation.sequences import find_sequences

pytestmark = needs_real_footage
LEAST_OTB_AUC = {'csk': 0.38, 'kcf': 0.53, 'ct': 0.35, 'tld': 0.44, 'srml': 0.47, 'cotrack': 0.47, 'fusion': 0.62}


@pytest.fixture(scope='module')
def otb():
    contenders = [Ours(name) for name in LEAST_OTB_AUC]
    return list(replay_all(list(find_sequences(str(DATA / 'otb'))), contenders, Protocol()))


@pytest.mark.parametrize('name', LEAST_OTB_AUC)
def test_otb_auc(otb, name):
    assert summarise([outcome.runs[name][0] for outcome in otb])['auc'] >= LEAST_OTB_AUC[name]
