"""The shift of the whole picture between frames, by phase correlation of thumbnails (Kuglin and Hines, 1975)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel, rocket_fft
from visual_trackers.learning.fourier import cosine_window, find_peak

_ROWS, _COLUMNS = 48, 80
_TAPER = np.minimum(np.sqrt(3 * cosine_window(_ROWS, _COLUMNS)), 1)
# Fine detail is aliased in so small a picture, so it counts for less.
_BAND = np.exp(-(np.fft.fftfreq(_ROWS)[:, None] ** 2 + np.fft.rfftfreq(_COLUMNS) ** 2) / 0.1).astype(np.float32)
_BAND /= 2 * _BAND.sum() - _BAND[:, 0].sum() - _BAND[:, -1].sum()
# Unrelated pictures give a peak of about 0.09.
_LEAST_PEAK = 0.12


class Thumbnail(NamedTuple):
    """The phases of a small grey copy of a frame, and the logarithm of its mean brightness."""

    phases: Array
    light: float


class CameraMotion(NamedTuple):
    """How far the scene has moved in the image, in pixels. `continuity` is 1 for the same picture, 0 for another."""

    dx: float
    dy: float
    continuity: float


def thumbnail_of(frame: Frame) -> Thumbnail:
    """Sample a frame sparsely, so that a large one costs what a small one does."""
    green = frame.green
    if green is None:
        green = np.atleast_3d(frame.to_array())[:, :, frame.channels // 2]
    # One layout for every caller, or each would compile a kernel of its own.
    green = np.lib.stride_tricks.as_strided(green, (*green.shape, 2), (*green.strides, 0), writeable=False)
    phases, mean = _phases(green, _TAPER)
    return Thumbnail(phases, math.log(mean + 4))


def camera_motion(before: Thumbnail, after: Thumbnail, frame: Frame) -> CameraMotion:
    """Return the dominant shift, or none if the two have too little in common."""
    dx, dy, peak, _ = find_peak(_correlation(before.phases, after.phases, _BAND))
    if peak < _LEAST_PEAK:
        return CameraMotion(0.0, 0.0, max(peak, 0.0))
    return CameraMotion(dx * frame.width / _COLUMNS, dy * frame.height / _ROWS, min(peak, 1.0))


@kernel
def _phases(green: Array, taper: Array) -> tuple[Array, float]:
    """Return the unit half spectrum of a thumbnail of uint8 (rows, columns, any), and its mean."""
    rows, columns = taper.shape
    picture, total, roots = np.empty((rows, columns), np.float32), np.float32(0), np.float32(0)
    across = np.arange(1, 4 * columns, 2) * green.shape[1] // (4 * columns)
    down = np.arange(1, 4 * rows, 2) * green.shape[0] // (4 * rows)
    for y in range(rows):
        upper, lower, line = green[down[2 * y], :, 0], green[down[2 * y + 1], :, 0], picture[y]
        for x in range(columns):
            left, right = across[2 * x], across[2 * x + 1]
            value = np.float32(np.int32(upper[left]) + upper[right] + lower[left] + lower[right])
            line[x] = np.sqrt(value)
            total += value
            roots += line[x]
    for y in range(rows):
        for x in range(columns):
            picture[y, x] = (picture[y, x] - roots / np.float32(picture.size)) * taper[y, x]
    spectrum = np.empty((rows, columns // 2 + 1), np.complex64)
    rocket_fft.r2c(picture, spectrum, np.arange(2), True, np.float32(1), 1)
    flat = spectrum.reshape(spectrum.size)
    for i in range(len(flat)):
        gain = np.float32(1) / np.sqrt(flat[i].real ** 2 + flat[i].imag ** 2 + np.float32(4))
        flat[i] = complex(flat[i].real * gain, flat[i].imag * gain)
    return spectrum, float(total) / (4 * picture.size)


@kernel
def _correlation(before: Array, after: Array, band: Array) -> Array:
    rows, half = band.shape
    cross, response = np.empty((rows, half), np.complex64), np.empty((rows, 2 * half - 2), np.float32)
    for y in range(rows):
        for x in range(half):
            cross[y, x] = after[y, x] * before[y, x].conjugate() * band[y, x]
    rocket_fft.c2r(cross, response, np.arange(2), False, np.float32(1), 1)
    return response
