"""Sums of a map over boxes. It is an integral image, two pixels to a cell; boxes are in cells from its centre."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel


@kernel
def shifted_means(sums: Array, width: float, height: float) -> Array:
    """Return the mean over a box at each cyclic shift by whole cells."""
    rows, columns = sums.shape[0] // 2, sums.shape[1] // 2
    across, down = max(round(width), 1), max(round(height), 1)
    means, share = np.empty((rows, columns), np.float32), np.float32(0.25 / (across * down))
    for row in range(rows):
        y = (2 * row + rows) % (2 * rows)
        upper, lower = sums[max(y - down, 0)], sums[min(y + down, 2 * rows)]
        for column in range(columns):
            x = 2 * column + columns if 2 * column < columns else 2 * column - columns
            left, right = np.uint64(max(x - across, 0)), np.uint64(min(x + across, 2 * columns))
            means[row, column] = share * (lower[right] - lower[left] - upper[right] + upper[left])
    return means


@kernel
def _corner(sums: Array, x: float, y: float) -> float:
    rows, columns = sums.shape[0] - 1, sums.shape[1] - 1
    x, y = min(max(2 * x + columns / 2, 0.0), columns - 1e-3), min(max(2 * y + rows / 2, 0.0), rows - 1e-3)
    i, j = int(x), int(y)
    upper = sums[j, i] + (x - i) * (sums[j, i + 1] - sums[j, i])
    lower = sums[j + 1, i] + (x - i) * (sums[j + 1, i + 1] - sums[j + 1, i])
    return float(upper + (y - j) * (lower - upper))


@kernel
def _mass(sums: Array, left: float, top: float, right: float, bottom: float) -> float:
    return (
        _corner(sums, right, bottom)
        - _corner(sums, left, bottom)
        - _corner(sums, right, top)
        + _corner(sums, left, top)
    ) / 4


@kernel
def box_and_rim(sums: Array, dx: float, dy: float, width: float, height: float) -> tuple[float, float]:
    """Return the mean over a box at a shift, and over the rim that doubles its sides."""
    inner = _mass(sums, dx - width / 2, dy - height / 2, dx + width / 2, dy + height / 2)
    outer = _mass(sums, dx - width, dy - height, dx + width, dy + height)
    return inner / (width * height), (outer - inner) / (3 * width * height)
