"""Colour histograms of a box's horizontal stripes, which tell people apart by their clothes whatever their pose."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

STRIPES = 6
_LEVELS, _HUES = 6, 5
_BINS = _LEVELS * _HUES**2
SIGNATURE_LENGTH = STRIPES * _BINS
# The chroma at which half of the hue bins are used up, as a share of brightness. Clothes are mostly near grey.
_KNEE = np.float32(0.06)
_DARK = np.float32(120)


@kernel
def stripe_histograms(patches: Array, count: int) -> Array:
    """Return a unit row for each of `count` stacked float32 BGR patches: square roots of soft colour counts.

    The middle columns count most, since the sides of a box show background.
    """
    rows, columns = patches.shape[1] // count, patches.shape[2]
    signatures, one = np.zeros((count, STRIPES * _BINS), np.float32), np.float32(1)
    weights = np.exp(-8 * (np.linspace(-0.5, 0.5, columns) * 1.25) ** 2).astype(np.float32)
    weights /= weights.sum() * rows
    places = np.empty((3, columns), np.float32)
    for row in range(count * rows):
        blue, green, red = patches[0, row], patches[1, row], patches[2, row]
        for x in range(columns):
            total = blue[x] + green[x] + red[x]
            knee = _KNEE * (total + _DARK)
            u, v = red[x] - green[x], np.float32(0.5) * (red[x] + green[x]) - blue[x]
            places[0, x] = np.sqrt(total / np.float32(766)) * np.float32(_LEVELS - 1)
            places[1, x] = (u / (abs(u) + knee) + one) * np.float32((_HUES - 1) / 2)
            places[2, x] = (v / (abs(v) + knee) + one) * np.float32((_HUES - 1) / 2)
        counts = signatures[row // rows, row % rows * STRIPES // rows * _BINS :]
        for x in range(columns):
            level, first, second = np.int32(places[0, x]), np.int32(places[1, x]), np.int32(places[2, x])
            a, b, c = (
                places[0, x] - np.float32(level),
                places[1, x] - np.float32(first),
                places[2, x] - np.float32(second),
            )
            for step in range(2):
                at = np.uint64(((level + step) * _HUES + first) * _HUES + second)
                weight = weights[x] * (a if step else one - a)
                counts[at] += weight * (one - b) * (one - c)
                counts[at + np.uint64(1)] += weight * (one - b) * c
                counts[at + np.uint64(_HUES)] += weight * b * (one - c)
                counts[at + np.uint64(_HUES + 1)] += weight * b * c
    flat = signatures.reshape(signatures.size)
    for i in range(len(flat)):
        flat[i] = np.sqrt(flat[i])
    return signatures


def pooled(signatures: Array, weights: Array | None = None) -> Array:
    """Return signatures whose stripes all hold the whole box's colours. With `weights`, mix the rows into one."""
    counts = (signatures**2).reshape(len(signatures), STRIPES, _BINS).mean(axis=1)
    if weights is not None:
        counts = np.average(counts, axis=0, weights=weights)[None]
    return np.tile(np.sqrt(counts), STRIPES).astype(np.float32)
