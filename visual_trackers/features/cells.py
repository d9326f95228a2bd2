"""The standard description of a colour patch: edge directions, brightness and hue for each cell."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.features.colour import CHROMA_CHANNELS, cell_means, chroma
from visual_trackers.features.hog import CELL, COMPACT_CHANNELS, hog

DEPTH = COMPACT_CHANNELS + CHROMA_CHANNELS
_HUE_GAIN = 0.48
_HUE_KNEE = 0.039


def describe_cells(patch: Array, stacked: int = 1) -> Array:
    """Return (DEPTH, rows, columns) for a float32 BGR patch, or for `stacked` ones. Green stands for grey."""
    maps = np.empty((DEPTH, patch.shape[1] // CELL, patch.shape[2] // CELL), np.float32)
    hog(patch[1:2], maps[:COMPACT_CHANNELS], stacked)
    chroma(cell_means(patch, CELL), _HUE_GAIN, _HUE_KNEE, maps[COMPACT_CHANNELS:])
    return maps
