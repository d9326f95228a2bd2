"""How the whole picture moves between frames: its shift, roll and zoom.

Phase correlation of thumbnails (Kuglin and Hines, 1975) finds the shift, however large. Robust Lucas-Kanade steps then
fit a similarity.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel, rocket_fft
from visual_trackers.features.preview import COLUMNS, ROWS, Thumbnail
from visual_trackers.learning.fourier import find_peak

# Fine detail is aliased in so small a picture, so it counts for less.
_BAND = np.exp(-(np.fft.fftfreq(ROWS)[:, None] ** 2 + np.fft.rfftfreq(COLUMNS) ** 2) / 0.1).astype(np.float32)
_BAND /= 2 * _BAND.sum() - _BAND[:, 0].sum() - _BAND[:, -1].sum()
# Unrelated pictures give a peak of about 0.09.
_LEAST_PEAK, SAME_SCENE = 0.12, 0.19
_STEPS, _OVERSHOOT = 5, 1.2
_LEAST_MATCH, _MATCHED_CONTINUITY = 0.68, 0.3
_MOST_CHANGE = 0.3
# Radians, and logarithms of size, that parallax and moving objects give a camera that neither rolls nor zooms.
_ROLL_NOISE, _ZOOM_NOISE = 0.004, 0.008


class CameraMotion(NamedTuple):
    """The scene's shift in pixels, and its anticlockwise `roll` and its `zoom` about the image's `centre`.

    `continuity` is 1 for the same picture, and 0 for another.
    """

    dx: float = 0.0
    dy: float = 0.0
    continuity: float = 1.0
    roll: float = 0.0
    zoom: float = 1.0
    centre: tuple[float, float] = (0.0, 0.0)

    @property
    def terms(self) -> tuple[float, float, float, float]:
        """The (dx, dy, a, b) with which the point (x, y) moves by (dx + a x + b y, dy - b x + a y)."""
        (x, y), a, b = self.centre, self.zoom * math.cos(self.roll) - 1, self.zoom * math.sin(self.roll)
        return self.dx - a * x - b * y, self.dy + b * x - a * y, a, b

    def shift_of(self, box: Box) -> tuple[float, float]:
        """Return how far the scene has moved at a box."""
        (dx, dy, a, b), (x, y) = self.terms, box.centre
        return dx + a * x + b * y, dy - b * x + a * y


def camera_shift(before: Thumbnail, after: Thumbnail) -> CameraMotion:
    """Return the dominant shift, or none if the two have too little in common."""
    dx, dy, peak, _ = find_peak(_correlation(before.phases, after.phases, _BAND))
    if peak < _LEAST_PEAK:
        return CameraMotion(0.0, 0.0, max(peak, 0.0))
    return CameraMotion(dx * after.size[0] / COLUMNS, dy * after.size[1] / ROWS, min(peak, 1.0))


def camera_motion(before: Thumbnail, after: Thumbnail) -> CameraMotion:
    """Return the dominant similarity between consecutive frames."""
    shift, (width, height) = camera_shift(before, after), after.size
    across, down = width / COLUMNS, height / ROWS
    dx, dy, a, b, match = _similarity(before.smooth, after.smooth, shift.dx / across, shift.dy / down, across / down)
    roll, growth = math.atan2(b, 1 + a), math.log(math.hypot(1 + a, b) + 1e-9)
    roll, growth = roll * (abs(roll) > _ROLL_NOISE), growth * (abs(growth) > _ZOOM_NOISE)
    if match < _LEAST_MATCH or not (roll or growth) or max(abs(roll), abs(growth)) > _MOST_CHANGE:
        return shift
    # A roll spreads the peak of phase correlation, though the picture is the same.
    continuity = max(shift.continuity, _MATCHED_CONTINUITY)
    return CameraMotion(dx * across, dy * down, continuity, roll, math.exp(growth), (width / 2, height / 2))


@kernel
def _correlation(before: Array, after: Array, band: Array) -> Array:
    rows, half = band.shape
    cross, response = np.empty((rows, half), np.complex64), np.empty((rows, 2 * half - 2), np.float32)
    for y in range(rows):
        for x in range(half):
            cross[y, x] = after[y, x] * before[y, x].conjugate() * band[y, x]
    rocket_fft.c2r(cross, response, np.arange(2), False, np.float32(1), 1)
    return response


@kernel
def _similarity(
    before: Array, after: Array, dx: float, dy: float, aspect: float
) -> tuple[float, float, float, float, float]:
    """Return (dx, dy, a, b) that move a point by (dx + a x + b y, dy - b x + a y), and the share of edges that fit.

    Pixels are `aspect` times as wide as tall, and x and y count from the centre.
    """
    rows, columns = before.shape
    count, half, one = (rows // 2 - 2) * (columns // 2 - 2), np.float32(0.5), np.float32(1)
    xs, ys = np.empty(count, np.float32), np.empty(count, np.float32)
    values, errors = np.empty(count, np.float32), np.empty(count, np.float32)
    terms, weights, at = np.empty((4, count), np.float32), np.empty((4, count), np.float32), 0
    for row in range(2, rows - 2, 2):
        for column in range(2, columns - 2, 2):
            xs[at], ys[at], values[at] = column - (columns - 1) / 2, row - (rows - 1) / 2, before[row, column]
            terms[0, at] = half * (before[row, column + 1] - before[row, column - 1])
            terms[1, at] = half * (before[row + 1, column] - before[row - 1, column])
            at += 1
    gx, gy, wide, flat = terms[0], terms[1], np.float32(aspect), after.reshape(after.size)
    for i in range(count):
        terms[2, i], terms[3, i] = gx[i] * xs[i] + gy[i] * ys[i], gx[i] * ys[i] / wide - gy[i] * xs[i] * wide
    a = b = match = 0.0
    system = np.empty((4, 5))
    for step in range(_STEPS):
        x, y = np.float32(dx + (columns - 1) / 2), np.float32(dy + (rows - 1) / 2)
        scale, right, up = np.float32(1 + a), np.float32(b / aspect), np.float32(b * aspect)
        for i in range(count):
            u, v = x + scale * xs[i] + right * ys[i], y - up * xs[i] + scale * ys[i]
            errors[i] = 1e3
            if 0 <= u < columns - 1 and 0 <= v < rows - 1:
                left, top = np.int32(u), np.int32(v)
                first, second = np.uint64(top * columns + left), np.uint64((top + 1) * columns + left)
                upper = flat[first] + (u - np.float32(left)) * (flat[first + np.uint64(1)] - flat[first])
                lower = flat[second] + (u - np.float32(left)) * (flat[second + np.uint64(1)] - flat[second])
                errors[i] = values[i] - upper - (v - np.float32(top)) * (lower - upper)
        # In squared pixels of misalignment. It tightens, so that moving objects drop out.
        slack, fitting, edges = np.float32(8 / 2.5**step), np.float32(0), np.float32(1e-3)
        for i in range(count):
            energy = gx[i] * gx[i] + gy[i] * gy[i] + np.float32(0.004)
            miss, strength = errors[i] * errors[i] / energy, (one - np.float32(0.004) / energy) * (errors[i] < 100)
            fitting, edges = fitting + strength / (one + miss), edges + strength
            # Each point counts alike, or one object of high contrast would outvote the background.
            weights[0, i] = one / (energy * (one + miss / slack) * (one + miss / slack))
        for row in range(3, -1, -1):
            for i in range(count):
                weights[row, i] = weights[0, i] * terms[row, i]
            for column in range(5):
                weighted, other, total = weights[row], terms[column] if column < 4 else errors, np.float32(0)
                for i in range(count):
                    total += weighted[i] * other[i]
                system[row, column] = total + (row == column) * (0.5 if row < 2 else 200)
        for pivot in range(4):
            for row in range(4):
                share = system[row, pivot] / system[pivot, pivot] * (row != pivot)
                for column in range(5):
                    system[row, column] -= share * system[pivot, column]
        dx, dy = dx + _OVERSHOOT * system[0, 4] / system[0, 0], dy + _OVERSHOOT * system[1, 4] / system[1, 1]
        a, b = a + _OVERSHOOT * system[2, 4] / system[2, 2], b + _OVERSHOOT * system[3, 4] / system[3, 3]
        match = float(fitting / edges)
        if max(abs(a), abs(b)) < _ROLL_NOISE / 2:
            break
    return dx, dy, a, b, match
