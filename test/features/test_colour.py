import numpy as np
import pytest

from footage import START, picture
from visual_trackers.core.frame import as_frame
from visual_trackers.features.colour import cell_means, colour_histograms
from visual_trackers.features.descriptors import descriptors
from visual_trackers.features.median_flow import MedianFlow


@pytest.mark.parametrize('side', [2, 4])
def test_cell_means(side):
    patch = np.random.default_rng(0).uniform(0, 255, (3, 8, 12)).astype(np.float32)
    expected = patch.reshape(3, 8 // side, side, 12 // side, side).mean(axis=(2, 4))
    assert cell_means(patch, side) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize('colour', [(0, 0, 0), (255, 255, 255), (0, 0, 255), (255, 0, 0), (0, 255, 0)])
def test_each_pixel_casts_one_vote_for_brightness_and_one_for_hue(colour):
    colours = np.ones((3, 8, 8), np.float32) * np.float32(colour)[:, None, None]
    assert (colour_histograms(colours)[:, :3, :3] ** 2).sum(axis=0) == pytest.approx(2, abs=1e-4)


def test_descriptors_survive_dimming_and_tell_other_things_apart():
    boxes = np.array([START, START.moved(90, 60)])
    (target, background), (dimmed, _) = (descriptors(as_frame(image), boxes) for image in (picture(), picture() // 2))
    assert np.linalg.norm(target) == pytest.approx(1, abs=0.01)
    assert target @ dimmed > 0.95
    assert target @ background < 0.6


def test_median_flow_follows_a_jump_in_the_dark_and_fails_on_a_blank():
    flow, moved = MedianFlow(), START.moved(21.5, -13)
    flow.start(as_frame(picture() // 8), START)
    assert flow.follow(as_frame(picture(moved) // 8)).iou(moved) > 0.9
    assert flow.follow(as_frame(picture() * 0)) is None
