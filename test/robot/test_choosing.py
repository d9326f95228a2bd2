import numpy as np
import pytest

from visual_trackers import Box, ParameterError
from visual_trackers.core.detection import Detection
from visual_trackers.core.frame import as_frame
from visual_trackers.robot.choosing import NothingToChooseError, choose

IMAGE = np.zeros((240, 320), np.uint8)
CORNER, MIDDLE, LARGE, NEAR = Box(2, 2, 20, 50), Box(145, 90, 30, 70), Box(210, 20, 60, 150), Box(80, 100, 25, 60)
FOUND = [Detection(box, score, '') for box, score in ((CORNER, 0.92), (MIDDLE, 0.9), (LARGE, 0.9), (NEAR, 0.8))]


def room(*things):
    """A floor 0.5 m below the camera, a wall ahead, and one close by on the left."""
    rows, columns = np.ogrid[:240, :320]
    depth = np.minimum(np.minimum(125 / (rows - 120).clip(1e-3), 7.0), 200 / (160 - columns).clip(1e-3))
    for (x, y, width, height), metres in things:
        depth[y : y + height, x : x + width] = metres
    depth *= np.random.default_rng(0).normal(1, 0.005, depth.shape)
    return as_frame(IMAGE, np.where(np.random.default_rng(1).random(depth.shape) < 0.03, 0, depth))


@pytest.mark.parametrize(
    ('rule', 'box'), [('score', CORNER), ('central', MIDDLE), ('largest', LARGE), ('nearest', NEAR)]
)
def test_each_rule_has_its_choice(rule, box):
    assert choose(rule, room((MIDDLE, 3), (LARGE, 2.5), (NEAR, 1.2)), FOUND).box == box


def test_without_depth_the_lowest_feet_are_nearest():
    assert choose('nearest', as_frame(IMAGE), FOUND).box == LARGE


def test_depth_alone_gives_the_nearest_object_ahead_and_not_the_floor():
    assert choose('nearest', room((MIDDLE, 3), (LARGE, 2.5), (CORNER, 0.5)), None).box.iou(LARGE) > 0.8


@pytest.mark.parametrize(
    ('frame', 'found', 'cause'),
    [(room(), None, 'stands out'), (as_frame(IMAGE), None, 'neither'), (room((MIDDLE, 3)), [], 'nothing is detected')],
)
def test_no_choice_has_a_cause(frame, found, cause):
    with pytest.raises(NothingToChooseError, match=cause):
        choose('nearest', frame, found)


def test_a_misspelt_rule_is_refused():
    with pytest.raises(ParameterError, match="'nearest'"):
        choose('neerest', room(), FOUND)
