import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from visual_trackers import Box
from visual_trackers.core.frame import as_frame
from visual_trackers.features.patches import sample_patch, sample_zooms


def sampled(image, region, channels, rows, columns):
    return sample_patch(as_frame(image), region, np.empty((channels, rows, columns), np.float32))


@pytest.mark.parametrize('shape', [(1, 1), (7, 13), (40, 31)])
def test_matches_bilinear_interpolation_with_a_repeated_border(shape):
    random = np.random.default_rng(1)
    image = random.integers(0, 256, (*shape, 3), np.uint8)
    for _ in range(60):
        region = Box(*random.uniform(-40, 50, 2), *random.uniform(0.5, 25, 2))
        y = region.y + (np.arange(9) + 0.5) * region.height / 9 - 0.5
        x = region.x + (np.arange(11) + 0.5) * region.width / 11 - 0.5
        grid = np.meshgrid(y, x, indexing='ij')
        expected = np.array([map_coordinates(plane, grid, float, 1, 'nearest') for plane in image.transpose(2, 0, 1)])
        assert sampled(image, region, 3, 9, 11) == pytest.approx(expected, abs=1e-3)
        grey = np.tensordot((0.114, 0.587, 0.299), expected, 1)
        assert sampled(image, region, 1, 9, 11)[0] == pytest.approx(grey, abs=1e-3)
        assert sampled(image[:, :, 1], region, 3, 9, 11) == pytest.approx(expected[[1, 1, 1]], abs=1e-3)


def test_shrinking_keeps_a_ramp_in_place():
    ramp = np.tile(np.arange(256, dtype=np.uint8), (100, 1))
    for width in (40.0, 77.7, 200.0):
        expected = 20.3 + (np.arange(10) + 0.5) * width / 10 - 0.5
        assert sampled(ramp, Box(20.3, 10, width, 50), 1, 4, 10)[0, 2] == pytest.approx(expected, abs=1e-3)


def test_each_zoom_equals_a_patch_of_its_own():
    image = np.random.default_rng(2).integers(0, 256, (60, 80, 3), np.uint8)[:, ::-1]
    region, zooms = Box(-3.2, 20.1, 31, 22), np.array([(0.8, 1.3), (1, 1), (2.1, 0.7)])
    stacked = sample_zooms(as_frame(image), region, zooms, np.empty((1, 24, 12), np.float32))
    singles = [sampled(image, region.scaled(*zoom), 1, 8, 12) for zoom in zooms]
    assert stacked == pytest.approx(np.concatenate(singles, axis=1), abs=1e-2)
