"""Weighted sums of rectangles, from integral images."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel


class RectangleFeatures:
    """Features that are each a weighted sum of pixel sums over rectangles in a window.

    `rectangles` is (features, most, 4) as x, y, width, height, and `weights` is (features, most), 0 for unused ones.
    """

    def __init__(self, rectangles: Array, weights: Array) -> None:
        self.rectangles = rectangles.astype(np.int64)
        self.weights = weights.astype(np.float32)

    def measure(self, integral: Array, corners: Array) -> Array:
        """Return (features, windows) for windows whose top-left (x, y) are the int64 rows of `corners`."""
        out = np.zeros((len(self.weights), len(corners)), np.float32)
        _measure(integral, self.rectangles, self.weights, corners, out)
        return out


@kernel
def integral_image(plane: Array) -> Array:
    """Return float32 sums above and left of each corner, of a plane small or centred enough to stay precise."""
    rows, columns = plane.shape
    sums = np.zeros((rows + 1, columns + 1), np.float32)
    for row in range(rows):
        source, above, target, total = plane[row], sums[row, 1:], sums[row + 1, 1:], np.float32(0)
        for column in range(columns):
            total += source[column]
            target[column] = above[column] + total
    return sums


@kernel
def _measure(integral: Array, rectangles: Array, weights: Array, corners: Array, out: Array) -> None:
    pitch = integral.shape[1]
    sums = integral.reshape(integral.size)
    places = np.empty(len(corners), np.uint32)
    for i in range(len(corners)):
        places[i] = corners[i, 1] * pitch + corners[i, 0]
    for feature in range(len(weights)):
        values = out[feature]
        for part in range(weights.shape[1]):
            weight = weights[feature, part]
            if weight == 0:
                continue
            start = rectangles[feature, part, 1] * pitch + rectangles[feature, part, 0]
            width, drop = rectangles[feature, part, 2], rectangles[feature, part, 3] * pitch
            a, b, c, d = sums[start:], sums[start + width :], sums[start + drop :], sums[start + drop + width :]
            for i in range(len(places)):
                place = places[i]
                values[i] += weight * (d[place] - b[place] - c[place] + a[place])
