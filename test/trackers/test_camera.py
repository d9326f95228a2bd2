"""What is measured on the whole picture: the camera's motion, its exposure and its pace."""

import cv2
import numpy as np
import pytest

from footage import picture
from visual_trackers.core.frame import as_frame
from visual_trackers.features.preview import thumbnail_of
from visual_trackers.trackers.fusion.scene import Clock
from visual_trackers.trackers.parts.camera_motion import CameraMotion, camera_motion
from visual_trackers.trackers.parts.exposure import Exposure, light_change

WORLD = picture(size=(960, 540))
VIEW = WORLD[100:460, 160:800]


def thumbnails(*images):
    return [thumbnail_of(as_frame(image)) for image in images]


@pytest.mark.parametrize(('x', 'y'), [(0, 0), (5, -3), (-90, 20)])
def test_the_shift_is_found(x, y):
    after = WORLD[100 - y : 460 - y, 160 - x : 800 - x]
    assert camera_motion(*thumbnails(VIEW, after))[:2] == pytest.approx((x, y), abs=1.5)


def test_another_scene_has_no_shift():
    assert camera_motion(*thumbnails(VIEW, picture(seed=3, size=(640, 360))))[:2] == (0, 0)


@pytest.mark.parametrize('degrees', [-4, 2])
def test_the_roll_is_found(degrees):
    after = cv2.warpAffine(WORLD, cv2.getRotationMatrix2D((480, 280), degrees, 1), (960, 540))[100:460, 160:800]
    assert np.degrees(camera_motion(*thumbnails(VIEW, after)).roll) == pytest.approx(degrees, abs=0.4)


def test_only_a_change_all_over_the_picture_is_one_of_light():
    gains, shaded = (0.5, 0.7, 0.9), VIEW.copy()
    shaded[:, :150] //= 2
    change = light_change(*thumbnails(VIEW, (VIEW * gains).astype(np.uint8)), CameraMotion())
    assert np.exp(change) == pytest.approx(gains, abs=0.03)
    assert light_change(*thumbnails(VIEW, shaded), CameraMotion()) == pytest.approx((0, 0, 0), abs=0.01)


def test_dropped_frames_count_as_steps():
    clock, steps = Clock(), []
    for frame in (0, 1, 2, 5, 6, 6, 8):
        steps.append((clock := clock.next(frame / 30)).steps)
    assert steps == [1, 1, 1, 3, 1, 1, 2]


@pytest.mark.parametrize(('step', 'lost', 'gain'), [(0.03, False, -0.3), (0.03, True, 0), (-0.06, True, 0.57)])
def test_without_a_target_only_a_large_change_of_light_is_undone(step, lost, gain):
    exposure = Exposure()
    for _ in range(10):
        exposure = exposure.next((step, step, step), 3.0, lost)
    assert exposure.logs == pytest.approx((gain,) * 3, abs=0.02)
