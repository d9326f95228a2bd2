"""Gates against regressions in accuracy, set a little below what was measured."""

import numpy as np
import pytest

from footage import DATA, needs_real_footage
from visual_trackers.evaluation.contenders import Ours
from visual_trackers.evaluation.metrics import summarise
from visual_trackers.evaluation.replay import Protocol, replay_all
from visual_trackers.evaluation.sequences import find_sequences
from visual_trackers.fitting.fit import Fit
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.weights import load_weights

pytestmark = needs_real_footage
LEAST_OTB_AUC = {'csk': 0.38, 'kcf': 0.53, 'ct': 0.35, 'tld': 0.44, 'srml': 0.47, 'cotrack': 0.47}


@pytest.fixture(scope='module')
def otb():
    contenders = [Ours(name) for name in LEAST_OTB_AUC]
    return list(replay_all(list(find_sequences(str(DATA / 'otb'))), contenders, Protocol()))


@pytest.mark.parametrize('name', LEAST_OTB_AUC)
def test_otb_auc(otb, name):
    assert summarise([outcome.runs[name][0] for outcome in otb])['auc'] >= LEAST_OTB_AUC[name]


@pytest.mark.parametrize(
    ('group', 'auc', 'moved_f'), [('otb', 0.619, 0.732), ('field', 0.687, 0.793), ('hard', 0.503, 0.673)]
)
def test_fusion_keeps_its_published_figures(group, auc, moved_f):
    episodes = Fit(list(find_sequences(str(DATA / group))), FusionConfig(), load_weights('')).run()
    assert np.mean([one.run.success_curve().mean() for one in episodes if one.kind == group]) >= auc - 0.03
    assert np.mean([one.run.precision_recall_f(0.5)[2] for one in episodes if one.kind != group]) >= moved_f - 0.03
