"""What moves against the background."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.features.box_sums import box_and_rim
from visual_trackers.features.rectangles import integral_image
from visual_trackers.trackers.fusion.window import Layout, Window

_CONTRAST_RATE, _HABIT_FADE = 0.1, 0.995  # A frame.
# A difference counts by half at this many grey levels, plus this share of the gradient, which misalignment gives.
_NOISE, _MISALIGNMENT = np.float32(5), np.float32(0.3)
_ALIGNING_ROUNDS = 2


class Backdrop(NamedTuple):
    """An earlier frame's grey pixels, and the region that they cover."""

    pixels: Array
    region: Box


class IndependentMotion:
    """Compares a window with the previous frame's, and remembers how much more the box usually moves than its rim."""

    def __init__(self, layout: Layout) -> None:
        self._size = (layout.width, layout.height)
        self._contrast = self._habit = 0.0

    def measure(self, window: Window, before: Backdrop) -> Array:
        """Return the integral image of the moving pixels. `before` has been moved with the camera."""
        region, old, (rows, columns) = window.region, before.region, window.colours.shape[1:]
        corner = ((region.x - old.x) / old.width * columns, (region.y - old.y) / old.height * rows)
        zooms = (region.width / old.width, region.height / old.height)
        return integral_image(_moving(window.colours[1], before.pixels, *corner, *zooms, *self._size))

    def cues(self, sums: Array | None, dx: float, dy: float) -> tuple[float, float, float]:
        """Return the box's contrast with its rim, the usual one, and how far that has fallen. All 0 if unknown."""
        if sums is None:
            return 0.0, 0.0, 0.0
        level, rim = box_and_rim(sums, dx, dy, *self._size)
        return level - rim, self._contrast, max(self._habit - self._contrast, 0.0)

    def learn(self, sums: Array | None, dx: float, dy: float) -> None:
        """Note how much the target moved."""
        if sums is not None:
            self._contrast += _CONTRAST_RATE * (self.cues(sums, dx, dy)[0] - self._contrast)
            self._habit = max(self._habit * _HABIT_FADE, self._contrast)


@kernel
def _warp(source: Array, now: Array, x: float, y: float, across: float, down: float, out: Array) -> None:
    """Resample `source` from (x, y) on. Where it has no pixels, `now` stands in, so that nothing seems to move."""
    rows, columns = out.shape
    places = x + (np.arange(columns) + 0.5) * across - 0.5
    lefts = np.floor(places).astype(np.int32)
    shares, line = (places - lefts).astype(np.float32), np.empty(columns, np.float32)
    for row in range(rows):
        place = y + (row + 0.5) * down - 0.5
        top, target, here = int(np.floor(place)), out[row], now[row]
        inside = 0 <= top < rows - 1
        upper, lower, share = source[top * inside], source[top * inside + 1], np.float32(place - top)
        for i in range(columns):
            line[i] = upper[i] + share * (lower[i] - upper[i])
        for i in range(columns):
            if inside and 0 <= lefts[i] < columns - 1:
                left = np.uint32(lefts[i])
                target[i] = line[left] + shares[i] * (line[left + np.uint32(1)] - line[left])
            else:
                target[i] = here[i]


@kernel
def _moving(
    now: Array, before: Array, x: float, y: float, across: float, down: float, width: float, height: float
) -> Array:
    """Return how surely each pixel has moved, after Lucas-Kanade steps have aligned the background round the box."""
    rows, columns = now.shape
    warped, moving = np.empty_like(now), np.zeros_like(now)
    half, one = np.float32(0.5), np.float32(1)
    outside = (np.abs(np.arange(1, columns - 1) - (columns - 1) / 2) > 1.2 * width).astype(np.float32)
    for _ in range(_ALIGNING_ROUNDS):
        _warp(before, now, x, y, across, down, warped)
        xx = yy = np.float32(200)
        xy = xt = yt = np.float32(0)
        for row in range(1, rows - 1, 2):
            clear = np.float32(abs(row - (rows - 1) / 2) > 1.2 * height)
            left, here, right, old = now[row], now[row, 1:], now[row, 2:], warped[row, 1:]
            above, below = now[row - 1, 1:], now[row + 1, 1:]
            for i in range(columns - 2):
                gx, gy, change = half * (right[i] - left[i]), half * (below[i] - above[i]), here[i] - old[i]
                weight = max(outside[i], clear) / (one + change * change / (np.float32(50) + gx * gx + gy * gy))
                xx, xy, yy = xx + weight * gx * gx, xy + weight * gx * gy, yy + weight * gy * gy
                xt, yt = xt + weight * gx * change, yt + weight * gy * change
        x += across * min(max(float((yy * xt - xy * yt) / (xx * yy - xy * xy)), -1.5), 1.5)
        y += down * min(max(float((xx * yt - xy * xt) / (xx * yy - xy * xy)), -1.5), 1.5)
    _warp(before, now, x, y, across, down, warped)
    for row in range(1, rows - 1):
        left, here, right, old, target = now[row], now[row, 1:], now[row, 2:], warped[row, 1:], moving[row, 1:]
        above, below = now[row - 1, 1:], now[row + 1, 1:]
        for i in range(columns - 2):
            allowed = _NOISE + _MISALIGNMENT * half * (abs(right[i] - left[i]) + abs(below[i] - above[i]))
            change = (here[i] - old[i]) * (here[i] - old[i])
            target[i] = change / (change + allowed * allowed)
    return moving
