"""Colour features of cells: two opponent channels that a change of brightness hardly moves, and histograms."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

CHROMA_CHANNELS = 2
_LEVELS, _HUES = 8, 5
HISTOGRAM_BINS = _LEVELS + _HUES**2
_DARK = np.float32(60)


@kernel
def cell_means(patch: Array, side: int) -> Array:
    """Return the means of a float32 patch (channels, rows, columns) over squares of 2 or 4 pixels a side."""
    lines = patch.reshape(-1, patch.shape[2])
    means = np.empty((len(patch), patch.shape[1] // side, patch.shape[2] // side), np.float32)
    targets, line = means.reshape(-1, means.shape[2]), np.empty(patch.shape[2], np.float32)
    for row in range(len(targets)):
        a, b, c, d = (
            lines[side * row],
            lines[side * row + 1],
            lines[side * row + side - 2],
            lines[side * row + side - 1],
        )
        for i in range(len(line)):
            line[i] = (a[i] + b[i] + c[i] + d[i]) * np.float32(0.25 / side)
        target = targets[row]
        if side == 2:
            for i in range(len(target)):
                target[i] = line[2 * i] + line[2 * i + 1]
        else:
            for i in range(len(target)):
                target[i] = line[4 * i] + line[4 * i + 1] + line[4 * i + 2] + line[4 * i + 3]
    return means


@kernel
def chroma(colours: Array, gain: float, knee: float, out: Array) -> None:
    """Write red against green, and yellow against blue, for BGR `colours` (3, rows, columns).

    The pair's length saturates towards `gain` beyond `knee`, so that faint and vivid scenes weigh alike.
    """
    size = colours[0].size
    blue, green, red = colours[0].reshape(size), colours[1].reshape(size), colours[2].reshape(size)
    first, second = out[0].reshape(size), out[1].reshape(size)
    for i in range(size):
        bend = np.float32(knee) * (blue[i] + green[i] + red[i] + _DARK)
        u, v = red[i] - green[i], np.float32(0.5) * (red[i] + green[i]) - blue[i]
        scale = np.float32(gain) / np.sqrt(u * u + v * v + bend * bend)
        first[i], second[i] = u * scale, v * scale


@kernel
def colour_histograms(colours: Array) -> Array:
    """Return (HISTOGRAM_BINS, rows, columns): brightness and hue counted over blocks of 4x4 BGR `colours`.

    Blocks start at every second pixel. Votes are shared between the nearest bins, and counts are square-rooted.
    """
    rows, columns = colours.shape[1] // 2, colours.shape[2] // 2
    hues = np.empty((2, 2 * rows, 2 * columns), np.float32)
    chroma(colours, 0.999, 0.1, hues)
    cells = np.zeros((HISTOGRAM_BINS, rows + 1, columns + 1), np.float32)
    for y in range(2 * rows):
        for x in range(2 * columns):
            counts = cells[:, y // 2, x // 2]
            level = (colours[0, y, x] + colours[1, y, x] + colours[2, y, x]) * ((_LEVELS - 1) / 766)
            counts[int(level)] += 1 - level % 1
            counts[int(level) + 1] += level % 1
            u, v = (hues[0, y, x] + 1) * ((_HUES - 1) / 2), (hues[1, y, x] + 1) * ((_HUES - 1) / 2)
            first, a, b = _LEVELS + int(u) * _HUES + int(v), u - int(u), v - int(v)
            counts[first] += (1 - a) * (1 - b)
            counts[first + 1] += (1 - a) * b
            counts[first + _HUES] += a * (1 - b)
            counts[first + _HUES + 1] += a * b
    blocks = np.empty((HISTOGRAM_BINS, rows, columns), np.float32)
    for channel in range(HISTOGRAM_BINS):
        for y in range(rows):
            upper, lower, target = cells[channel, y], cells[channel, y + 1], blocks[channel, y]
            for x in range(columns):
                target[x] = np.sqrt((upper[x] + upper[x + 1] + lower[x] + lower[x + 1]) * np.float32(1 / 16))
    return blocks
