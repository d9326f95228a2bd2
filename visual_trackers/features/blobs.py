"""Squares of a map that stand out from their surroundings."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel


@kernel
def blobs(sums: Array, sides: Array, count: int) -> Array:
    """Return (x, y, side) of up to `count` separate squares whose mean most exceeds their rim's, the best first.

    `sums` is an integral image. Each of the `sides` is tried, if it is at least two pixels.
    """
    rows, columns = sums.shape[0] - 1, sums.shape[1] - 1
    best = np.zeros((count, 4))
    for side in sides:
        if side < 2:
            continue
        inner, outer, stride = max(round(0.45 * side), 1), round(0.9 * side), max(int(side / 3), 2)
        for y in range(inner // 2, rows - inner // 2, stride):
            for x in range(inner // 2, columns - inner // 2, stride):
                (within, area), (around, whole) = _sum(sums, x, y, inner), _sum(sums, x, y, outer)
                # A small square stands out by chance more easily.
                score = (within / (2 * inner) ** 2 - (around - within) / max(whole - area, 1)) * side / (side + 2)
                if score > best[-1, 3]:
                    _insert(best, float(x), float(y), side, score)
    found = 0
    while found < count and best[found, 3] > 0:
        found += 1
    return best[:found, :3]


@kernel
def _sum(sums: Array, x: int, y: int, reach: int) -> tuple[float, int]:
    """Return the sum over the part of a square that is on the map, and that part's area."""
    left, right = max(x - reach, 0), min(x + reach, sums.shape[1] - 1)
    top, bottom = max(y - reach, 0), min(y + reach, sums.shape[0] - 1)
    total = sums[bottom, right] - sums[bottom, left] - sums[top, right] + sums[top, left]
    return float(total), (right - left) * (bottom - top)


@kernel
def _insert(best: Array, x: float, y: float, side: float, score: float) -> None:
    """Keep the rows in order. A square takes the place of a weaker one that it overlaps, or else of the last."""
    row = len(best) - 1
    for other in range(len(best) - 1, -1, -1):
        if max(abs(best[other, 0] - x), abs(best[other, 1] - y)) < (best[other, 2] + side) / 3:
            row = other
    if score > best[row, 3]:
        while row and score > best[row - 1, 3]:
            for column in range(4):
                best[row, column] = best[row - 1, column]
            row -= 1
        best[row, 0], best[row, 1], best[row, 2], best[row, 3] = x, y, side, score
