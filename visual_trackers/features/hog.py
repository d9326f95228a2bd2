"""Histograms of oriented gradients in Felzenszwalb's form (PAMI 2010), on 4-pixel cells."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

CELL = 4
SIGNED_BINS = 18
UNSIGNED_BINS = 9
# Nine unsigned directions, brightness, four texture energies, then eighteen signed directions.
CHANNELS = 32
COMPACT_CHANNELS = 10

_BIN_EDGES = tuple(np.float32(np.tan(np.radians(degrees))) for degrees in (10, 30, 50, 70))
_RUN = 1024  # Pixels whose gradients stay in the fastest cache.
_CLIP = np.float32(0.2)
_ENERGY_FLOOR = np.float32(4.0)


def hog(patch: Array, out: Array, stacked: int = 1) -> Array:
    """Describe a float32 patch (channels, 4 * rows, 4 * columns) in `out` (depth, rows, columns).

    The depth is CHANNELS, or COMPACT_CHANNELS for unsigned directions and brightness alone.
    `stacked` patches of equal height, one below the other, are each described on their own.
    """
    _describe(patch, stacked, out)
    return out


@kernel
def _gradients(patch: Array, height: int, stride: int) -> tuple[Array, Array]:
    """Return `_polar` of the flat centred differences, in the channel where they are largest."""
    channels, rows, width = patch.shape
    size = rows * width
    magnitudes, offsets = np.empty(size, np.float32), np.empty(size, np.uint32)
    dx, dy = np.empty(_RUN, np.float32), np.empty(_RUN, np.float32)
    for start in range(width, size - width, _RUN):
        count = min(_RUN, size - width - start)
        for channel in range(channels):
            plane = patch[channel].reshape(size)
            left, right, above, below = (
                plane[start - 1 :],
                plane[start + 1 :],
                plane[start - width :],
                plane[start + width :],
            )
            for i in range(count):
                gx, gy, old_x, old_y = right[i] - left[i], below[i] - above[i], dx[i], dy[i]
                stronger = (channel == 0) | (gx * gx + gy * gy > old_x * old_x + old_y * old_y)
                dx[i] = gx if stronger else old_x
                dy[i] = gy if stronger else old_y
        _polar(dx[:count], dy, magnitudes[start:], offsets[start:], stride)
    # The flat loop wrapped round the edges of each patch.
    for row in range(rows):
        on_edge = row % height == 0 or row % height == height - 1
        for i in range(row * width, (row + 1) * width, 1 if on_edge else width - 1):
            magnitudes[i] = offsets[i] = 0
    return magnitudes, offsets


@kernel
def _polar(dx: Array, dy: Array, magnitudes: Array, offsets: Array, stride: int) -> None:
    """Write each gradient's magnitude, and `stride` times its nearest signed direction."""
    one, zero = np.float32(1), np.float32(0)
    for i in range(len(dx)):
        gx, gy = dx[i], dy[i]
        ax, ay = abs(gx), abs(gy)
        direction = (
            (one if ay > ax * _BIN_EDGES[0] else zero)
            + (one if ay > ax * _BIN_EDGES[1] else zero)
            + (one if ay > ax * _BIN_EDGES[2] else zero)
            + (one if ay > ax * _BIN_EDGES[3] else zero)
        )
        direction = np.float32(UNSIGNED_BINS) - direction if gx < 0 else direction
        direction = np.float32(SIGNED_BINS) - direction if (gy < 0) & (direction > 0) else direction
        magnitudes[i] = np.sqrt(gx * gx + gy * gy)
        offsets[i] = np.int32(direction * np.float32(stride))


@kernel
def _histograms(patch: Array, stacked: int) -> Array:
    """Return (18, cells) magnitudes, shared bilinearly among the four nearest cells."""
    height, width = patch.shape[1] // stacked, patch.shape[2]
    rows, columns = height // CELL, width // CELL
    stride = width + CELL
    magnitudes, offsets = _gradients(patch, height, stride)
    # Votes go to pixel columns first, so that neighbouring pixels never wait for the same address.
    lines = np.zeros((3, SIGNED_BINS * stride + CELL), np.float32)
    pooled = np.empty(SIGNED_BINS * (columns + 1), np.float32)
    histograms = np.empty((SIGNED_BINS, stacked * rows * columns), np.float32)
    for index in range(stacked):
        for row in range(-1, rows):
            upper, lower = lines[row % 2 if row >= 0 else 2, 2:], lines[(row + 1) % 2 if row < rows - 1 else 2, 2:]
            for y in range(max(CELL * row + 2, 0), min(CELL * row + 6, height)):
                share = np.float32((y - CELL * row - 1.5) / CELL)
                start = (index * height + y) * width
                votes, places = magnitudes[start:], offsets[start:]
                for x in range(width):
                    vote, place = votes[x], np.uint64(places[x] + x)
                    lower[place] += vote * share
                    upper[place] += vote - vote * share
            if row < 0:
                continue
            line = lines[row % 2]
            for i in range(len(pooled)):
                pooled[i] = (
                    np.float32(0.125) * (line[4 * i] + line[4 * i + 7])
                    + np.float32(0.375) * (line[4 * i + 1] + line[4 * i + 6])
                    + np.float32(0.625) * (line[4 * i + 2] + line[4 * i + 5])
                    + np.float32(0.875) * (line[4 * i + 3] + line[4 * i + 4])
                )
            for i in range(len(line)):
                line[i] = 0
            first = (index * rows + row) * columns
            for direction in range(SIGNED_BINS):
                for column in range(columns):
                    histograms[direction, np.uint64(first + column)] = pooled[
                        np.uint64(direction * (columns + 1) + column)
                    ]
    return histograms


@kernel
def _block_factors(histograms: Array, stacked: int, rows: int, columns: int) -> Array:
    """Return (4, cells): the inverse root energy of each 2x2 block that holds a cell."""
    cells = histograms.shape[1]
    energy = np.zeros(cells, np.float32)
    for direction in range(UNSIGNED_BINS):
        forward, backward = histograms[direction], histograms[direction + UNSIGNED_BINS]
        for i in range(cells):
            energy[i] += (forward[i] + backward[i]) * (forward[i] + backward[i])
    pitch = columns + 2
    padded = np.empty((rows + 2) * pitch, np.float32)
    blocks = np.empty((rows + 1) * pitch, np.float32)
    beside, below, diagonal = padded[1:], padded[pitch:], padded[pitch + 1 :]
    factors = np.empty((4, cells), np.float32)
    for index in range(stacked):
        for row in range(rows + 2):
            source, target = energy[(index * rows + min(max(row - 1, 0), rows - 1)) * columns :], beside[row * pitch :]
            for column in range(columns):
                target[column] = source[column]
            padded[row * pitch], target[columns] = source[0], source[columns - 1]
        for i in range(len(blocks) - 1):
            blocks[i] = np.float32(1) / np.sqrt(padded[i] + beside[i] + below[i] + diagonal[i] + _ENERGY_FLOOR)
        for corner in range(4):
            for row in range(rows):
                source = blocks[(row + corner // 2) * pitch + corner % 2 :]
                target = factors[corner, (index * rows + row) * columns :]
                for column in range(columns):
                    target[column] = source[column]
    return factors


@kernel
def _normalise(forward: Array, backward: Array, weight: np.float32, factors: Array, out: Array) -> None:
    """Write half the clipped sum over the four blocks, of `forward + weight * backward`."""
    a, b, c, d = factors[0], factors[1], factors[2], factors[3]
    for i in range(len(out)):
        vote = forward[i] + weight * backward[i]
        out[i] = np.float32(0.5) * (
            min(vote * a[i], _CLIP) + min(vote * b[i], _CLIP) + min(vote * c[i], _CLIP) + min(vote * d[i], _CLIP)
        )


@kernel
def _brightness(plane: Array, out: Array) -> None:
    """Write the mean of each cell, from -0.5 for black to 0.5 for white."""
    columns = plane.shape[1] // CELL
    for row in range(plane.shape[0] // CELL):
        a, b, c, d = plane[4 * row], plane[4 * row + 1], plane[4 * row + 2], plane[4 * row + 3]
        target = out[row * columns :]
        for column in range(columns):
            total = np.float32(0)
            for i in range(4 * column, 4 * column + 4):
                total += a[np.uint64(i)] + b[np.uint64(i)] + c[np.uint64(i)] + d[np.uint64(i)]
            target[column] = total * np.float32(1 / (16 * 255)) - np.float32(0.5)


@kernel
def _describe(patch: Array, stacked: int, out: Array) -> None:
    depth, rows, columns = out.shape
    planes = out.reshape(depth, rows * columns)
    histograms = _histograms(patch, stacked)
    factors = _block_factors(histograms, stacked, rows // stacked, columns)
    for direction in range(UNSIGNED_BINS):
        opposite = histograms[direction + UNSIGNED_BINS]
        _normalise(histograms[direction], opposite, np.float32(1), factors, planes[direction])
    _brightness(patch[len(patch) // 2], planes[UNSIGNED_BINS])
    if depth == COMPACT_CHANNELS:
        return
    for corner in range(4):
        texture, factor = planes[COMPACT_CHANNELS + corner], factors[corner]
        for i in range(len(texture)):
            texture[i] = 0
        for direction in range(SIGNED_BINS):
            votes = histograms[direction]
            for i in range(len(texture)):
                texture[i] += np.float32(0.2357) * min(votes[i] * factor[i], _CLIP)
    for direction in range(SIGNED_BINS):
        votes = histograms[direction]
        _normalise(votes, votes, np.float32(0), factors, planes[CHANNELS - SIGNED_BINS + direction])
