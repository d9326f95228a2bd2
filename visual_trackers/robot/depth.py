"""The depth of the object in a box, despite holes, background and small things in front of it."""

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array

_CORE = 0.7
_SAMPLES_A_SIDE = 40
_LEAST_VALID_SHARE = 0.05
_SURFACE_THICKNESS = 1.12
_LEAST_SURFACE_SHARE = 0.35


def object_depth(depths: Array, box: Box) -> float | None:
    """Return the depth of the nearest large surface in the middle of a box, or None if there are too few readings.

    The result is in the unit of `depths` (rows, columns), where 0, NaN and infinity are holes.
    """
    x, y, width, height = box.scaled(_CORE, _CORE)
    rows = slice(max(int(y), 0), max(int(y + height) + 1, 0), int(height / _SAMPLES_A_SIDE) + 1)
    columns = slice(max(int(x), 0), max(int(x + width) + 1, 0), int(width / _SAMPLES_A_SIDE) + 1)
    samples = depths[rows, columns].astype(np.float64)
    valid = np.sort(samples[np.isfinite(samples) & (samples > 0)])
    if len(valid) <= _LEAST_VALID_SHARE * samples.size:
        return None
    counts = valid.searchsorted(valid * _SURFACE_THICKNESS, 'right') - np.arange(len(valid))
    nearest = int(np.argmax(counts >= _LEAST_SURFACE_SHARE * counts.max()))
    start = nearest + int(counts[nearest : nearest + counts[nearest]].argmax() if counts[nearest] > 1 else 0)
    return float(np.median(valid[start : start + counts[start]]))
