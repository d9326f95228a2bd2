import math

import numpy as np
import pytest

from visual_trackers import ParameterError, create_tracker
from visual_trackers.trackers import config_type


@pytest.mark.parametrize(
    ('name', 'parameters', 'cause'),
    [
        ('kfc', {}, "did you mean 'kcf'"),
        ('kcf', {'lerning_rate': 0.1}, "did you mean 'learning_rate'"),
        ('kcf', {'learning_rate': 2}, 'from 0 to 1'),
        ('kcf', {'learning_rate': math.nan}, 'from 0 to 1'),
        ('kcf', {'learning_rate': '0.1'}, 'a number'),
        ('kcf', {'cells': 20.5}, 'a whole number'),
        ('kcf', {'cells': True}, 'a whole number'),
        ('kcf', {'kernel': 'gauss'}, "did you mean 'gaussian'"),
    ],
)
def test_bad_parameters_are_refused_with_the_remedy(name, parameters, cause):
    with pytest.raises(ParameterError, match=cause):
        create_tracker(name, **parameters)


def test_values_take_the_declared_type():
    config = create_tracker('kcf', learning_rate=1, cells=np.int32(20)).config
    assert (type(config.learning_rate), type(config.cells)) == (float, int)


def test_an_overridden_default_keeps_its_declaration():
    csk, kcf = (config_type(name).parameters()['learning_rate'] for name in ('csk', 'kcf'))
    assert csk.default != kcf.default
    assert (csk.description, csk.bounds) == (kcf.description, kcf.bounds)
