"""Overlaps among arrays of boxes."""

import numpy as np
from numpy.typing import ArrayLike

from visual_trackers.core.frame import Array


def overlaps(first: ArrayLike, second: ArrayLike) -> Array:
    """Return the IoU of (..., 4) boxes, broadcast against each other. It is 0 where a box is NaN."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    width = np.minimum(a[..., 0] + a[..., 2], b[..., 0] + b[..., 2]) - np.maximum(a[..., 0], b[..., 0])
    height = np.minimum(a[..., 1] + a[..., 3], b[..., 1] + b[..., 3]) - np.maximum(a[..., 1], b[..., 1])
    shared = np.fmax(width, 0) * np.fmax(height, 0)
    union = np.fmax(a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared, 1e-12)
    return np.asarray(np.minimum(shared / union, 1))


def best_overlaps(boxes: Array, others: Array) -> Array:
    """Return each of (n, 4) boxes' highest IoU with any of (m, 4) others, or 0 if there are none."""
    return np.asarray(overlaps(boxes, others[:, None]).max(axis=0, initial=0))
