"""What is measured on the whole picture: the camera's motion, its exposure and its pace."""

import cv2
import numpy as np
import pytest

from footage import picture
from visual_trackers.core.frame import as_frame
from visual_trackers.core.observation import Observation
from visual_trackers.features.preview import thumbnail_of
from visual_trackers.media.sources.scene import texture
from visual_trackers.trackers.fusion.motion import Looming
from visual_trackers.trackers.fusion.scene import Clock, Scene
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


@pytest.mark.parametrize(
    ('step', 'brighter', 'lost', 'gain'),
    [(0.03, 0.3, False, -0.3), (0.03, 0.3, True, 0), (-0.06, -0.6, True, 0.59), (-0.06, 0, True, 0)],
)
def test_without_a_target_only_a_large_change_that_the_brightness_bears_out_is_undone(step, brighter, lost, gain):
    exposure = Exposure(3.0).next((0, 0, 0), 3.0, False)
    for _ in range(10):
        exposure = exposure.next((step, step, step), 3.0 + brighter, lost)
    assert exposure.logs == pytest.approx((gain,) * 3, abs=0.02)


def test_a_light_that_goes_out_and_comes_back_leaves_no_gain():
    dark = Exposure(4.8).next((-2.7, -2.7, -2.7), 2.5, False)
    assert dark.next((2.6, 2.7, 2.8), 4.8, True).logs == (0, 0, 0)


def scene_after(images):
    scene = Scene.first(as_frame(VIEW))
    for image in images:
        scene = scene.next(Observation(as_frame(image)), True)
    return scene


def test_a_camera_that_is_back_has_not_travelled_whatever_was_reckoned():
    scene = scene_after([VIEW])._replace(travel=(-600.0, 0.0), reckoned=900.0)
    back = scene.next(Observation(as_frame(VIEW)), True)
    assert (*back.travel, back.reckoned) == pytest.approx((0, 0, 0), abs=2)


def test_the_path_through_another_scene_is_only_reckoned():
    assert scene_after([texture(640, 360, 12, seed=5)]).reckoned >= 160


@pytest.mark.parametrize(('usual', 'cut'), [(0.9, True), (0.4, False)])
def test_a_cut_is_judged_against_how_well_frames_usually_match(usual, cut):
    scene = Scene.first(as_frame(VIEW))
    scene = scene._replace(sighted=scene.sighted._replace(continuity=usual), camera=CameraMotion(continuity=0.18))
    assert scene.cut == cut


@pytest.mark.parametrize(('growth', 'least', 'most'), [(1.05, 1.04, 1.05), (1.0, 1.0, 1.0)])
def test_a_target_grows_with_the_background_only_if_it_has_been_doing_so(growth, least, most):
    looming = Looming()
    for _ in range(10):
        looming = looming.corrected(1.05, growth)
    assert least <= looming.growth(1.05) <= most
