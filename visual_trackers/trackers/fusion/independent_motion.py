"""What moves against the background."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.features.box_sums import box_and_rim
from visual_trackers.features.rectangles import integral_image
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.window import Layout, Window

_CONTRAST_RATE, _HABIT_FADE = 0.1, 0.995  # A frame.
# A difference counts by half at this many grey levels, plus this share of the gradient, which misalignment gives.
_NOISE, _MISALIGNMENT = np.float32(5), np.float32(0.3)
_ALIGNING_ROUNDS = 2
# Where a step along a row, and then a step down a column, leads in the earlier window: (x, y, x, y).
Steps = tuple[float, float, float, float]


class Backdrop(NamedTuple):
    """An earlier frame's grey pixels, and the region that they cover."""

    pixels: Array
    region: Pose


class IndependentMotion:
    """Compares a window with the previous frame's, and remembers how much more the box usually moves than its rim."""

    def __init__(self, layout: Layout) -> None:
        self._size = (layout.width, layout.height)
        self._contrast = self._habit = 0.0

    def measure(self, window: Window, before: Backdrop) -> tuple[Array, Array]:
        """Return how surely each pixel has moved, and its integral image. `before` has been moved with the camera."""
        (region, angle), old, (rows, columns) = window.region, before.region.box, window.colours.shape[1:]
        x, y = before.region.offset_of(region)
        centre = ((0.5 + x / old.width) * columns - 0.5, (0.5 + y / old.height) * rows - 0.5)
        cos, sin = math.cos(angle - before.region.angle), math.sin(angle - before.region.angle)
        steps = (
            cos * region.width / old.width,
            -sin * region.width / old.height * rows / columns,
            sin * region.height / old.width * columns / rows,
            cos * region.height / old.height,
        )
        moving = _moving(window.colours[1], before.pixels, *centre, steps, *self._size)
        return moving, integral_image(moving)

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
def _warp(source: Array, now: Array, x: float, y: float, steps: Steps, out: Array) -> None:
    """Resample `source` about (x, y). Where it has no pixels, `now` stands in, so that nothing seems to move."""
    rows, columns = out.shape
    flat, right, down = source.reshape(source.size), np.float32(steps[0]), np.float32(steps[1])
    places, shares = np.empty(columns, np.int32), np.empty((2, columns), np.float32)
    beside, below, diagonal = flat[1:], flat[columns:], flat[columns + 1 :]
    for row in range(rows):
        start_x = np.float32(x - steps[0] * (columns - 1) / 2 + steps[2] * (row - (rows - 1) / 2))
        start_y = np.float32(y - steps[1] * (columns - 1) / 2 + steps[3] * (row - (rows - 1) / 2))
        for i in range(columns):
            u, v = start_x + np.float32(i) * right, start_y + np.float32(i) * down
            left, top = np.floor(u), np.floor(v)
            inside = (u >= 0) & (u < np.float32(columns - 1)) & (v >= 0) & (v < np.float32(rows - 1))
            places[i] = np.int32(top * np.float32(columns) + left) if inside else np.int32(-1)
            shares[0, i], shares[1, i] = u - left, v - top
        target, here = out[row], now[row]
        for i in range(columns):
            at = np.uint32(max(places[i], 0))
            upper = flat[at] + shares[0, i] * (beside[at] - flat[at])
            lower = below[at] + shares[0, i] * (diagonal[at] - below[at])
            target[i] = upper + shares[1, i] * (lower - upper) if places[i] >= 0 else here[i]


@kernel
def _moving(now: Array, before: Array, x: float, y: float, steps: Steps, width: float, height: float) -> Array:
    """Return how surely each pixel has moved, after Lucas-Kanade steps have aligned the background round the box."""
    rows, columns = now.shape
    warped, moving = np.empty_like(now), np.zeros_like(now)
    half, one = np.float32(0.5), np.float32(1)
    outside = (np.abs(np.arange(1, columns - 1) - (columns - 1) / 2) > 1.2 * width).astype(np.float32)
    for _ in range(_ALIGNING_ROUNDS):
        _warp(before, now, x, y, steps, warped)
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
        x += steps[0] * min(max(float((yy * xt - xy * yt) / (xx * yy - xy * xy)), -1.5), 1.5)
        y += steps[3] * min(max(float((xx * yt - xy * xt) / (xx * yy - xy * xy)), -1.5), 1.5)
    _warp(before, now, x, y, steps, warped)
    for row in range(1, rows - 1):
        left, here, right, old, target = now[row], now[row, 1:], now[row, 2:], warped[row, 1:], moving[row, 1:]
        above, below = now[row - 1, 1:], now[row + 1, 1:]
        for i in range(columns - 2):
            allowed = _NOISE + _MISALIGNMENT * half * (abs(right[i] - left[i]) + abs(below[i] - above[i]))
            change = (here[i] - old[i]) * (here[i] - old[i])
            target[i] = change / (change + allowed * allowed)
    return moving
