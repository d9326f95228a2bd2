"""That `fusion` copes with a camera that rolls or dims, and a target that turns, nears or stands still."""

import math

import cv2
import numpy as np
import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import Box, create_tracker
from visual_trackers.media.sources.scene import paste
from visual_trackers.media.target_file import load_target, save_target
from visual_trackers.viz.overlay import STATE_COLOURS, draw_estimate

MIDDLE = Box.around(160, 120, 48, 40)


def turned(degrees, zoom=1.0, background=False):
    """The target turned about the picture's middle, alone or with all round it."""
    matrix = cv2.getRotationMatrix2D((159.5, 119.5), degrees, zoom)
    image = cv2.warpAffine(picture(MIDDLE), matrix, (320, 240), borderMode=cv2.BORDER_REPLICATE)
    paste(mask := np.zeros_like(image), np.ones((4, 4, 3), np.uint8), MIDDLE)
    return image if background else np.where(cv2.warpAffine(mask, matrix, (320, 240)), image, picture(None))


@pytest.mark.parametrize(('step', 'background'), [(3, True), (-2, False)])
def test_the_angle_is_followed_and_the_box_bounds_the_turned_target(step, background):
    last = follow('fusion', [turned(step * index, background=background) for index in range(46)], MIDDLE)[-1]
    assert math.degrees(last.angle) == pytest.approx(45 * step, abs=10)
    assert last.angle == last.learning.details['angle']
    assert last.box.iou(MIDDLE.turned(math.radians(45 * step))) > 0.75


def test_the_overlay_points_to_the_turned_top():
    estimate = follow('fusion', [turned(3 * index, background=True) for index in range(31)], MIDDLE)[-1]
    draw_estimate(image := np.zeros((240, 320, 3), np.uint8), estimate, '1')
    assert (image[116:125, 152] == STATE_COLOURS[estimate.state]).all(axis=1).any()
    assert not image[116:125, 168].any()


@pytest.mark.parametrize(('degrees', 'zoom'), [(30, 1), (100, 1), (180, 1), (-70, 2), (0, 3), (0, 0.4)])
def test_a_saved_target_is_found_at_any_angle_and_size(tmp_path, degrees, zoom):
    tracker = create_tracker()
    images = drift(20)[0]
    tracker.init(images[0], START)
    for image in images[1:]:
        tracker.update(image)
    save_target(tracker, tmp_path / 'mug.npz')
    tracker, image = load_target(tmp_path / 'mug.npz')[0], turned(degrees, zoom)
    last = [tracker.update(image) for _ in range(60)][-1]
    assert last.box and last.box.iou(MIDDLE.scaled(zoom, zoom).turned(math.radians(degrees))) > 0.6
    assert math.remainder(math.degrees(last.angle) - degrees, 360) == pytest.approx(0, abs=15)


@pytest.mark.parametrize('gains', [(0.3, 0.3, 0.3), (1.6, 1.6, 1.6), (0.6, 0.95, 1.35)])
def test_a_step_of_exposure_is_no_loss(gains):
    images, boxes = drift(30)
    images[15:] = [(image * gains).clip(0, 255).astype(np.uint8) for image in images[15:]]
    assert max(centre_error(one.box, box) for one, box in zip(follow('fusion', images, START), boxes[1:])) < 4


def test_identical_frames_leave_the_box_alone():
    estimates = follow('fusion', [picture()] * 301, START)
    assert max(centre_error(one.box, START) for one in estimates) < 0.5
    assert estimates[-1].box[2:] == pytest.approx(START[2:], rel=0.01)


def test_without_aspect_gain_the_shape_stays():
    boxes = [START.scaled(1 + index / 100, 1) for index in range(30)]
    last = follow('fusion', [picture(box) for box in boxes], START, aspect_gain=0, angle_gain=0)[-1].box
    assert last.width / last.height == pytest.approx(START.width / START.height, rel=0.01)
