"""Descriptions of boxes whose dot product is a normalised correlation of edges, shading and hue."""

import numpy as np

from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.cells import DEPTH, describe_cells
from visual_trackers.features.hog import CELL, UNSIGNED_BINS
from visual_trackers.features.patches import sample_boxes

_CELLS = 6
SIDE = _CELLS * CELL
LENGTH = DEPTH * _CELLS**2
_WEIGHTS = np.outer(*[np.sin(np.pi * (np.arange(_CELLS) + 0.5) / _CELLS) ** 0.35] * 2).astype(np.float32).ravel()
_SHADING = 0.3
_HUE = 1.2
_HUE_CENTRING = 0.6


def descriptors(frame: Frame, boxes: Array) -> Array:
    """Return a row of LENGTH, of unit length unless the pixels are flat, for each of the float64 (n, 4) boxes."""
    return describe_patches(descriptor_patches(frame, boxes)) if len(boxes) else np.empty((0, LENGTH), np.float32)


def descriptor_patches(frame: Frame, boxes: Array) -> Array:
    """Return the boxes' BGR pixels at SIDE a side, one below the other."""
    return sample_boxes(frame, boxes, np.empty((3, len(boxes) * SIDE, SIDE), np.float32))


def describe_patches(patches: Array) -> Array:
    """Return the descriptors of such patches."""
    count = patches.shape[1] // SIDE
    rows = np.empty((count, LENGTH), np.float32)
    _gather(describe_cells(patches, count).reshape(DEPTH, count, _CELLS**2), _WEIGHTS, UNSIGNED_BINS, rows)
    return rows


@kernel
def _gather(maps: Array, weights: Array, directions: int, rows: Array) -> None:
    """Remove what all pictures share: most of each channel's mean, and the contrast of the shading."""
    depth, count, cells = maps.shape
    for index in range(count):
        row, edges = rows[index], np.float32(0)
        for channel in range(directions):
            for i in range(cells):
                edges += maps[channel, index, i]
        for channel in range(depth):
            values, total, squares = maps[channel, index], np.float32(0), np.float32(0)
            for i in range(cells):
                total += values[i]
                squares += values[i] * values[i]
            mean, gain = total / cells, 1.0
            if channel < directions:
                mean = 0.5 * (mean + edges / (directions * cells))
            elif channel == directions:
                gain = _SHADING / (np.sqrt(max(float(squares / cells - mean * mean), 0.0)) + 0.01)
            else:
                mean, gain = mean * _HUE_CENTRING, _HUE
            for i in range(cells):
                row[channel * cells + i] = (values[i] - np.float32(mean)) * np.float32(gain) * weights[i]
        energy = np.float32(1e-2)
        for i in range(len(row)):
            energy += row[i] * row[i]
        for i in range(len(row)):
            row[i] /= np.sqrt(energy)
