from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from visual_trackers import Box, InputError
from visual_trackers.robot.counting import LineCounter
from visual_trackers.robot.depth import object_depth
from visual_trackers.robot.optics import Lens

K = np.array([[400.0, 0, 330], [0, 410, 235], [0, 0, 1]])


def info(model='plumb_bob', d=(), k=K):
    roi = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0)
    return SimpleNamespace(
        width=640,
        height=480,
        k=k.ravel(),
        p=np.column_stack([k, [0, 0, 0]]).ravel(),
        d=d,
        distortion_model=model,
        roi=roi,
    )


@pytest.mark.parametrize(
    ('model', 'd', 'project'),
    [
        ('plumb_bob', (-0.3, 0.1, 0.001, 0.002, 0), cv2.projectPoints),
        ('equidistant', (0.05, -0.01, 0, 0), cv2.fisheye.projectPoints),
    ],
)
def test_rays_undo_the_distortion_at_any_resolution(model, d, project):
    x, y = project(np.array([[[0.7, -0.45, 1]]]), np.zeros(3), np.zeros(3), K, np.array(d))[0].ravel() + 0.5
    lens = Lens(info(model, d), rectified=False)
    assert lens.rays([(x, y)], (640, 480))[0] == pytest.approx((0.7, -0.45, 1), abs=1e-4)
    assert lens.rays([(x / 2, y / 2)], (320, 240))[0] == pytest.approx((0.7, -0.45, 1), abs=1e-4)
    assert Lens(info(model, d), rectified=True).rays([(730.5, 235.5)], (640, 480))[0] == pytest.approx((1, 0, 1))


def test_a_known_height_gives_the_depth():
    assert Lens(info(), False).depth_from_height(Box(400, 100, 50, 205), (640, 480), 1.7) == pytest.approx(3.4)


@pytest.mark.parametrize(('bad', 'cause'), [(info(k=K * 0), 'not calibrated'), (info('omni', (1, 2, 3, 4)), 'omni')])
def test_a_useless_calibration_is_refused(bad, cause):
    with pytest.raises(InputError, match=cause):
        Lens(bad, False)


@pytest.mark.parametrize('hole', [0, np.nan, np.inf])
def test_depth_ignores_holes_background_and_a_wire_in_front(hole):
    random, depths, box = np.random.default_rng(0), np.full((100, 100), 6.0, np.float32), Box(20, 10, 60, 80)
    depths[10:90, 42:58] = random.normal(2, 0.02, (80, 16))
    depths[:, 35:37] = 0.5
    depths[random.random(depths.shape) < 0.5] = hole
    assert object_depth(depths, box) == pytest.approx(2, abs=0.02)
    assert object_depth(np.full((100, 100), hole), box) is None
    assert object_depth(depths, box.moved(-300, 0)) is None


def test_each_crossing_counts_once_and_only_between_the_ends():
    counter = LineCounter(0, 50, 100, 50)
    for y in (20, 49, 51, 48, 52, 80):
        counter.update(
            {1: Box.around(50, y, 20, 20), 2: Box.around(150, y, 20, 20), 3: Box.around(9, 100 - y, 20, 20), 4: None}
        )
    assert (counter.forward, counter.backward) == (1, 1)
    with pytest.raises(InputError, match='apart'):
        LineCounter(5, 5, 5, 5)


def test_a_jump_over_the_line_is_no_crossing():
    counter = LineCounter(0, 50, 100, 50)
    for box in (Box.around(50, 20, 20, 20), None, Box.around(50, 80, 20, 20), Box.around(50, 85, 20, 20)):
        counter.update({1: box})
    assert (counter.forward, counter.backward) == (0, 0)
