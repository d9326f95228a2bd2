"""A thumbnail of a whole frame, sampled so sparsely that a large frame costs what a small one does."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel, rocket_fft

ROWS, COLUMNS, BLOCK = 48, 80, 4
_TAPER = np.outer(*(np.sin(np.pi * (np.arange(count) + 0.5) / count) for count in (ROWS, COLUMNS)))
_TAPER = np.minimum(3**0.5 * _TAPER, 1).astype(np.float32)


class Thumbnail(NamedTuple):
    """What is kept of a frame of some `size`.

    `phases` is the unit half spectrum of its green, and `smooth` that green with no mean and unit deviation.
    `blocks` holds the mean blue, green and red of each BLOCK pixels a side. `light` is the logarithm of the mean green,
    and `noise` the sensor's deviation in grey levels.
    """

    size: tuple[int, int]
    phases: Array
    smooth: Array
    blocks: Array
    light: float
    noise: float


def thumbnail_of(frame: Frame) -> Thumbnail:
    """Sample a frame."""
    pixels = np.atleast_3d(frame.to_array()) if frame.preview is None else frame.preview
    # One layout for every caller, or each would compile a kernel of its own.
    pixels = pixels[:, :, ::-1] if pixels.shape[2] == 3 else np.broadcast_to(pixels, (*pixels.shape[:2], 3))
    pixels.setflags(write=False)
    roots, blocks, mean = _sample(pixels)
    phases, smooth = _phases(roots, _TAPER), _smooth(roots)
    return Thumbnail((frame.width, frame.height), phases, smooth, blocks, math.log(mean + 4), _noise(pixels))


@kernel
def _sample(rgb: Array) -> tuple[Array, Array, float]:
    """Return the roots of green less their mean, the blocks' colours, and the mean green."""
    roots, blocks = np.empty((ROWS, COLUMNS), np.float32), np.zeros((3, ROWS // BLOCK, COLUMNS // BLOCK), np.float32)
    across = (np.arange(1, 4 * COLUMNS, 2) * rgb.shape[1] // (4 * COLUMNS)).astype(np.uint32)
    down = np.arange(1, 4 * ROWS, 2) * rgb.shape[0] // (4 * ROWS)
    for y in range(ROWS):
        upper, lower, line = rgb[down[2 * y]], rgb[down[2 * y + 1]], roots[y]
        for block in range(COLUMNS // BLOCK):
            blue = green = red = np.int64(0)
            for x in range(BLOCK * block, BLOCK * block + BLOCK):
                left, right = across[2 * x], across[2 * x + 1]
                first = np.int64(upper[left, 1])
                line[x] = first + upper[right, 1] + lower[left, 1] + lower[right, 1]
                blue, green, red = blue + np.int64(upper[left, 2]), green + first, red + np.int64(upper[left, 0])
            for channel, total in enumerate((blue, green, red)):
                blocks[channel, y // BLOCK, block] += np.float32(total) / np.float32(BLOCK**2)
    flat, levels, summed = roots.reshape(roots.size), np.float32(0), np.float32(0)
    for i in range(len(flat)):
        levels += flat[i]
        flat[i] = np.sqrt(flat[i])
        summed += flat[i]
    for i in range(len(flat)):
        flat[i] -= summed / np.float32(len(flat))
    return roots, blocks, float(levels) / (4 * len(flat))


@kernel
def _phases(roots: Array, taper: Array) -> Array:
    tapered, spectrum = np.empty_like(roots), np.empty((ROWS, COLUMNS // 2 + 1), np.complex64)
    for y in range(ROWS):
        for x in range(COLUMNS):
            tapered[y, x] = roots[y, x] * taper[y, x]
    rocket_fft.r2c(tapered, spectrum, np.arange(2), True, np.float32(1), 1)
    flat = spectrum.reshape(spectrum.size)
    for i in range(len(flat)):
        gain = np.float32(1) / np.sqrt(flat[i].real ** 2 + flat[i].imag ** 2 + np.float32(4))
        flat[i] = complex(flat[i].real * gain, flat[i].imag * gain)
    return spectrum


@kernel
def _smooth(roots: Array) -> Array:
    smooth, line, squares = np.empty_like(roots), np.empty(COLUMNS + 2, np.float32), np.float32(roots.size)
    for y in range(ROWS):
        above, here, below, target = roots[max(y - 1, 0)], roots[y], roots[min(y + 1, ROWS - 1)], smooth[y]
        for x in range(COLUMNS):
            line[x + 1] = above[x] + here[x] + here[x] + below[x]
        line[0], line[-1] = line[1], line[-2]
        for x in range(COLUMNS):
            target[x] = line[x] + line[x + 1] + line[x + 1] + line[x + 2]
            squares += target[x] * target[x]
    flat, gain = smooth.reshape(smooth.size), np.sqrt(np.float32(smooth.size) / squares)
    for i in range(len(flat)):
        flat[i] *= gain
    return smooth


@kernel
def _noise(rgb: Array) -> float:
    """Estimate it from the median second difference of neighbouring pixels, which most edges leave alone."""
    counts, (rows, columns) = np.zeros(128, np.int64), rgb.shape[:2]
    for y in range(1, 2 * ROWS, 6):
        line = rgb[(2 * y - 1) * rows // (4 * ROWS)]
        for x in range(1, 24 if columns > 2 else 0):
            at = x * (columns - 2) // 24
            counts[min(abs(np.int64(line[at, 1]) - 2 * np.int64(line[at + 1, 1]) + line[at + 2, 1]), 127)] += 1
    wanted = counts.sum() / 2
    for level in range(128):
        if wanted <= counts[level]:
            return (level + wanted / max(counts[level], 1)) / 1.65
        wanted -= counts[level]
    return 0.0
