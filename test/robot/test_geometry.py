from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from visual_trackers import Box, InputError
from visual_trackers.robot.counting import LineCounter
from visual_trackers.robot.optics import Lens

K = np.array([[400.0, 0, 330], [0, 410, 235], [0, 0, 1]])


def info(model='plumb_bob', d=(), k=K, tx=0, window=(0, 0, 0, 0), do_rectify=False):
    roi = SimpleNamespace(**dict(zip(('x_offset', 'y_offset', 'width', 'height'), window)), do_rectify=do_rectify)
    p = np.column_stack([k, [tx, 0, 0]]).ravel()
    size = {'width': 640, 'height': 480, 'binning_x': 0, 'binning_y': 0}
    return SimpleNamespace(**size, k=k.ravel(), p=p, r=np.eye(3).ravel(), d=d, distortion_model=model, roi=roi)


def unit(*vector):
    return pytest.approx(np.array(vector) / np.linalg.norm(vector), abs=1e-4)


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
    assert lens.rays([(x, y)], (640, 480))[0] == unit(0.7, -0.45, 1)
    assert lens.rays([(x / 2, y / 2)], (320, 240))[0] == unit(0.7, -0.45, 1)
    assert Lens(info(model, d), rectified=True).rays([(730.5, 235.5)], (640, 480))[0] == unit(1, 0, 1)


@pytest.mark.parametrize('degrees', [0, 45, 89, 90, 100, 115])
def test_a_fisheye_sees_beyond_a_right_angle(degrees):
    angle, d = np.radians(degrees), (0.02, -0.004, 0, 0)
    lens = Lens(info('equidistant', d, K * [[0.3, 1, 1], [1, 0.3, 1], [1, 1, 1]]), False)
    x = 330.5 - 120 * angle * (1 + d[0] * angle**2 + d[1] * angle**4)
    assert lens.rays([(x, 235.5)], (640, 480))[0] == unit(-np.sin(angle), 0, np.cos(angle))


@pytest.mark.parametrize(('model', 'd'), [('equidistant', (-0.5, 0, 0, 0)), ('plumb_bob', (-0.9, 0, 0, 0, 0))])
def test_a_pixel_that_the_model_cannot_reach_has_no_ray(model, d):
    with pytest.raises(InputError, match='beyond'):
        Lens(info(model, d), False).rays([(639, 479)], (640, 480))


@pytest.mark.parametrize(
    ('model', 'length'), [('equidistant', 5), ('Equidistant ', 8), ('plumb_bob', 6), ('plumb_bob', 2)]
)
def test_padding_in_a_calibration_changes_nothing(model, length):
    padded, plain = (Lens(info(model, [-0.1, 0.02, *[0] * (count - 2)]), False) for count in (length, 4))
    assert padded.rays([(50, 60)], (640, 480)) == pytest.approx(plain.rays([(50, 60)], (640, 480)))


def test_the_right_camera_of_a_stereo_pair_stands_beside_the_origin():
    lens, point = Lens(info(tx=-400 * 0.12), True), np.array([0.5, 0.2, 3])
    projected = np.reshape(info(tx=-400 * 0.12).p, (3, 4)) @ [*point, 1]
    (ray,) = lens.rays([projected[:2] / projected[2] + 0.5], (640, 480))
    assert lens.origin + ray * 3 / ray[2] == pytest.approx(point)


def test_a_region_of_interest_is_rectified_on_request():
    d, window = np.array([-0.3, 0.1, 0, 0, 0]), (100, 80, 300, 200)
    corners = cv2.undistortPoints(np.array([[[100.0, 80]], [[400, 80]], [[100, 280]], [[400, 280]]]), K, d, P=K)[:, 0]
    start, end = np.ceil(corners.min(0)), np.floor(corners.max(0))
    lens = Lens(info(d=d, window=window, do_rectify=True), True)
    assert lens.rays([(330.5, 235.5) - start], tuple(end - start))[0] == unit(0, 0, 1)
    assert lens.rays([(230.5, 155.5)], (300, 200))[0] == unit(0, 0, 1)


def test_a_known_height_gives_the_range():
    lens, box = Lens(info(), False), Box(400, 100, 50, 205)
    assert lens.range_from_height(box, (640, 480), 1.7) * lens.rays([box.centre], (640, 480))[0, 2] == pytest.approx(
        3.4
    )


@pytest.mark.parametrize(('bad', 'cause'), [(info(k=K * 0), 'not calibrated'), (info('omni', (1, 2, 3, 4)), 'omni')])
def test_a_useless_calibration_is_refused(bad, cause):
    with pytest.raises(InputError, match=cause):
        Lens(bad, False)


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
