"""Half spectra of float32 maps, and the peaks of response maps."""

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel, rocket_fft


class Peak(NamedTuple):
    """A response's maximum: its cyclic offset from index (0, 0) in cells, height and peak-to-sidelobe ratio."""

    dx: float
    dy: float
    height: float
    psr: float


def fast_length(length: float) -> int:
    """Return the nearest even length, at least 8, whose FFT is quick."""
    lengths = (8, 10, 12, 16, 18, 20, 24, 30, 32, 36, 40, 48, 50, 54, 60, 64, 72, 80, 90, 96, 100, 120, 128, 160, 256)
    return min(lengths, key=lambda candidate: abs(math.log(candidate / length)))


def empty_spectrum(channels: int, rows: int, columns: int) -> Array:
    """Allocate the half spectrum of a (channels, rows, columns) map."""
    return np.zeros((channels, rows, columns // 2 + 1), np.complex64)


def cosine_window(rows: int, columns: int) -> Array:
    """Return a Hann window sampled at cell centres."""
    down, across = (np.sin(np.pi * (np.arange(count) + 0.5) / count) ** 2 for count in (rows, columns))
    return np.outer(down, across).astype(np.float32)


def cyclic_offsets(count: int) -> Array:
    """Return the signed shift that each index of a cyclic axis stands for."""
    return np.fft.fftfreq(count, 1 / count)


def gaussian_label(rows: int, columns: int, deviation: float) -> Array:
    """Return a Gaussian whose peak of 1 is at index (0, 0)."""
    squared = cyclic_offsets(rows)[:, None] ** 2 + cyclic_offsets(columns) ** 2
    return np.exp(-squared / (2 * deviation**2)).astype(np.float32)


def find_peak(response: Array) -> Peak:
    """Locate the maximum of a cyclic (rows, columns) response to a fraction of a cell."""
    return Peak(*_peak(response))


@kernel
def remove_means(maps: Array) -> None:
    """Give each channel of (channels, rows, columns) maps zero mean, in place."""
    for channel in range(len(maps)):
        plane, total = maps[channel].reshape(maps[channel].size), np.float32(0)
        for i in range(len(plane)):
            total += plane[i]
        for i in range(len(plane)):
            plane[i] -= total / np.float32(len(plane))


@kernel
def separate_peaks(response: Array, count: int, across: float, down: float) -> Array:
    """Return (dx, dy) of up to `count` local maxima of a cyclic response, highest first, to a fraction of a cell.

    Each is over `across` or `down` from every higher one.
    """
    rows, columns = response.shape
    maxima, found = np.empty((response.size, 3), np.float32), 0
    for row in range(rows):
        above, here, below = response[row - 1], response[row], response[row + 1 - rows]
        for x in range(columns):
            if here[x] >= max(max(here[x - 1], here[x + 1 - columns]), max(above[x], below[x])):
                maxima[found, 0], maxima[found, 1], maxima[found, 2] = x, row, here[x]
                found += 1
    peaks = np.zeros((count, 2))
    for index in range(count):
        best = maxima[:found, 2].argmax() if found else 0
        if not found or maxima[best, 2] < -1e8:
            return peaks[: max(index, 1)]
        x, y, top = int(maxima[best, 0]), int(maxima[best, 1]), float(maxima[best, 2])
        dx = vertex(float(response[y, x - 1]), top, float(response[y, x + 1 - columns]))[0]
        dy = vertex(float(response[y - 1, x]), top, float(response[y + 1 - rows, x]))[0]
        peaks[index, 0], peaks[index, 1] = dx + x - columns * (2 * x >= columns), dy + y - rows * (2 * y >= rows)
        for other in range(found):
            gap_x, gap_y = abs(maxima[other, 0] - x), abs(maxima[other, 1] - y)
            if min(gap_x, columns - gap_x) <= across and min(gap_y, rows - gap_y) <= down:
                maxima[other, 2] = -1e9
    return peaks


@kernel
def transform(maps: Array, window: Array, spectrum: Array) -> None:
    """Multiply (channels, rows, columns) `maps` by `window` in place, and write their half `spectrum`."""
    weights = window.reshape(window.size)
    for channel in range(len(maps)):
        plane = maps[channel].reshape(window.size)
        for i in range(len(plane)):
            plane[i] *= weights[i]
    rocket_fft.r2c(maps, spectrum, np.arange(1, 3), True, np.float32(1), 1)


@kernel
def shift_spectrum(spectrum: Array, columns: int, dx: float, dy: float) -> None:
    """Move the map behind a half spectrum, in place, so that what lay at (dx, dy) lies at (0, 0)."""
    channels, rows, half = spectrum.shape
    across = np.empty(half, np.complex64)
    for column in range(half):
        angle = 2 * np.pi * column * dx / columns
        across[column] = complex(math.cos(angle), math.sin(angle))
    ramp = np.empty(rows * half, np.complex64)
    for row in range(rows):
        angle = 2 * np.pi * (row if 2 * row < rows else row - rows) * dy / rows
        down = np.complex64(complex(math.cos(angle), math.sin(angle)))
        for column in range(half):
            ramp[row * half + column] = down * across[column]
    for channel in range(channels):
        plane = spectrum[channel].reshape(rows * half)
        for i in range(len(ramp)):
            plane[i] *= ramp[i]


@kernel
def vertex(before: float, middle: float, after: float) -> tuple[float, float]:
    """Return the offset of the peak through three samples, and the factor by which it tops `middle`.

    A response is close to a Gaussian, so the parabola is fitted to logarithms where they exist.
    """
    if min(before, after) > 0.02 * middle > 0:
        low, high = math.log(before / middle), math.log(after / middle)
    else:
        low, high = (before - middle) / (abs(middle) + 1e-12), (after - middle) / (abs(middle) + 1e-12)
    if low + high > -1e-9:
        return 0.0, 1.0
    offset = min(max(0.5 * (low - high) / (low + high), -0.5), 0.5)
    return offset, 1.0 + 0.25 * (high - low) * offset


@kernel
def _peak(response: Array) -> tuple[float, float, float, float]:
    rows, columns = response.shape
    flat = response.reshape(rows * columns)
    total, squares = np.float32(0), np.float32(0)
    for i in range(len(flat)):
        total += flat[i]
        squares += flat[i] * flat[i]
    best, top = 0, flat[0]
    for i in range(len(flat)):
        if flat[i] > top:
            best, top = i, flat[i]
    row, column, height = best // columns, best % columns, float(top)
    dx, rise_x = vertex(float(response[row, column - 1]), height, float(response[row, (column + 1) % columns]))
    dy, rise_y = vertex(float(response[row - 1, column]), height, float(response[(row + 1) % rows, column]))
    mean = float(total) / len(flat)
    deviation = math.sqrt(max(float(squares) / len(flat) - mean * mean, 1e-8))
    dx += column if 2 * column < columns else column - columns
    dy += row if 2 * row < rows else row - rows
    return dx, dy, height * rise_x * rise_y, (height - mean) / deviation
