"""2-bit binary patterns (Kalal, Matas, Mikolajczyk: CVPR 2010), for every window of a patch at once."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.features.rectangles import integral_image

WINDOW = 12
_SHAPES = np.array([(2, 2), (4, 4), (2, 6), (6, 2), (4, 8), (8, 4), (6, 6)])


class BinaryPatterns:
    """Groups of random rectangles in a window. Each gives two bits: left against right, and top against bottom.

    Rectangles come in a few shapes, so each shape's bits are worked out once per pixel and shared by all windows.
    """

    def __init__(self, ferns: int, depth: int, seed: int) -> None:
        # Saved ferns rely on these rectangles, and numpy never changes RandomState's stream.
        random = np.random.RandomState(seed)
        shapes = random.randint(len(_SHAPES), size=(ferns, depth))
        self.rectangles = np.dstack([random.randint(WINDOW - _SHAPES[shapes] + 1), shapes])

    def scan(self, plane: Array) -> tuple[Array, Array]:
        """Return leaves (ferns, n) and variances (n) of a float32 plane, which is changed.

        Index y * (columns + 1) + x is the window at (x, y). Those that cross the right edge have variance -1.
        """
        plane -= np.float32(128)
        return _leaves(integral_image(plane), _SHAPES, self.rectangles), _variances(plane)

    def describe(self, windows: Array) -> Array:
        """Return one row of leaves for each of the windows stacked down a plane, which is changed."""
        return np.ascontiguousarray(self.scan(windows)[0][:, :: WINDOW * (WINDOW + 1)].T)


@kernel
def _leaves(integral: Array, shapes: Array, rectangles: Array) -> Array:
    pitch, sums = integral.shape[1], integral.reshape(integral.size)
    codes = np.empty((len(shapes), len(sums)), np.uint8)
    for shape in range(len(shapes)):
        width, drop, bits = shapes[shape, 0], shapes[shape, 1] * pitch, codes[shape]
        a, b, c, d = sums, sums[width:], sums[drop:], sums[drop + width :]
        top, bottom = sums[width // 2 :], sums[drop + width // 2 :]
        left, right = sums[drop // 2 :], sums[drop // 2 + width :]
        for i in range(len(d)):
            half = np.float32(0.5) * (d[i] - b[i] - c[i] + a[i]) + np.float32(0.25)  # Rounding must not decide ties.
            bits[i] = (bottom[i] - top[i] - c[i] + a[i] > half) + 2 * (right[i] - b[i] - left[i] + a[i] > half)
    leaves = np.zeros((len(rectangles), len(sums) - WINDOW * pitch - WINDOW), np.uint16)
    for fern in range(len(rectangles)):
        leaf = leaves[fern]
        for level in range(rectangles.shape[1]):
            bits = codes[rectangles[fern, level, 2], rectangles[fern, level, 1] * pitch + rectangles[fern, level, 0] :]
            for i in range(len(leaf)):
                leaf[i] = np.uint16(leaf[i] << 2) | bits[i]
    return leaves


@kernel
def _variances(plane: Array) -> Array:
    """Sum down the columns, then along the rows: an integral of squares would lose too much in float32."""
    rows, columns = plane.shape
    pitch = columns + 1
    size = (rows - WINDOW + 1) * pitch
    sums, squares = np.zeros(size + pitch, np.float32), np.zeros(size + pitch, np.float32)
    for row in range(WINDOW):
        for x in range(columns):
            sums[x] += plane[row, x]
            squares[x] += plane[row, x] * plane[row, x]
    for row in range(1, rows - WINDOW + 1):
        leaving, entering = plane[row - 1], plane[row + WINDOW - 1]
        old_sums, new_sums = sums[(row - 1) * pitch :], sums[row * pitch :]
        old_squares, new_squares = squares[(row - 1) * pitch :], squares[row * pitch :]
        for x in range(columns):
            new_sums[x] = old_sums[x] + entering[x] - leaving[x]
            new_squares[x] = old_squares[x] + entering[x] * entering[x] - leaving[x] * leaving[x]
    variances, share = np.empty(size - WINDOW, np.float32), np.float32(1 / WINDOW**2)
    for i in range(len(variances)):
        total, total_of_squares = np.float32(0), np.float32(0)
        for x in range(WINDOW):
            total += sums[i + x]
            total_of_squares += squares[i + x]
        variances[i] = max(total_of_squares * share - (total * share) ** 2, np.float32(0))
    for start in range(pitch - WINDOW, len(variances), pitch):
        for i in range(start, start + WINDOW):
            variances[i] = -1
    return variances
