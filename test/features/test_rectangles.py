import numpy as np
import pytest

from visual_trackers.features.binary_patterns import _SHAPES, WINDOW, BinaryPatterns
from visual_trackers.features.blobs import blobs
from visual_trackers.features.box_sums import box_and_rim, shifted_means
from visual_trackers.features.rectangles import integral_image
from visual_trackers.trackers.ct import measurement_matrix


def test_the_projection_equals_an_explicit_matrix():
    random = np.random.default_rng(0)
    projection = measurement_matrix(40, 9, 11, random)
    matrix = np.zeros((40, 9, 11))
    for row, rectangles, weights in zip(matrix, projection.rectangles, projection.weights):
        for (x, y, width, height), weight in zip(rectangles, weights):
            row[y : y + height, x : x + width] += weight
    plane, corners = random.uniform(0, 255, (15, 14)).astype(np.float32), np.array([(0, 0), (3, 6), (2, 1)])
    expected = [matrix.reshape(40, -1) @ plane[y : y + 9, x : x + 11].ravel() for x, y in corners]
    assert pytest.approx(np.array(expected), abs=0.01) == projection.measure(integral_image(plane), corners).T
    assert set(np.count_nonzero(projection.weights, axis=1)) <= {2, 3, 4}


@pytest.mark.parametrize('shape', [(WINDOW, WINDOW), (15, 19)])
def test_binary_patterns_and_variances_match_their_definitions(shape):
    patterns, plane = BinaryPatterns(3, 4, seed=1), np.random.default_rng(0).integers(0, 256, shape).astype(np.float32)
    leaves, variances = patterns.scan(plane.copy())
    for y, x in np.ndindex(shape[0] - WINDOW + 1, shape[1] - WINDOW + 1):
        window, index = plane[y : y + WINDOW, x : x + WINDOW], y * (shape[1] + 1) + x
        assert variances[index] == pytest.approx(window.var(), rel=1e-3)
        for fern, rectangles in enumerate(patterns.rectangles):
            leaf = 0
            for left, top, kind in rectangles:
                part = window[top : top + _SHAPES[kind][1], left : left + _SHAPES[kind][0]]
                (west, east), (north, south) = np.hsplit(part, 2), np.vsplit(part, 2)
                leaf = 4 * leaf + (west.sum() > east.sum()) + 2 * (north.sum() > south.sum())
            assert leaves[fern, index] == leaf


def test_box_sums_find_a_block():
    plane = np.zeros((40, 48), np.float32)
    plane[12:24, 26:34] = 1  # 4 by 6 cells, 3 right of the centre and 1 above it.
    sums = integral_image(plane)
    means = shifted_means(sums, 4.0, 6.0)
    assert (np.unravel_index(means.argmax(), means.shape), means.max()) == ((19, 3), pytest.approx(1))
    assert box_and_rim(sums, 3.0, -1.0, 4.0, 6.0) == pytest.approx((1, 0), abs=1e-5)


def test_blobs_come_best_first_at_their_own_size():
    plane = np.zeros((60, 80), np.float32)
    plane[10:22, 50:62], plane[40:46, 10:16] = 1, 0.6
    found = blobs(integral_image(plane), np.array([6.0, 12, 24]), 4)
    assert found[:2] == pytest.approx(np.array([(56, 16, 12), (13, 43, 6)]), abs=2)
