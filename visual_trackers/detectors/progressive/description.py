"""The vectors that describe moving regions."""

import numpy as np

from visual_trackers.core.frame import Array, as_frame
from visual_trackers.features.patches import sample_boxes

_SIDE = 30
MEASURES = 5
LENGTH = MEASURES + (_SIDE // 2) ** 2
_CONTEXT = 1.25


def describe_regions(difference: Array, boxes: Array) -> Array:
    """Return a row of LENGTH for each box: MEASURES of size and contrast, then a square's normalised gradients."""
    if not len(boxes):
        return np.empty((0, LENGTH))
    sides = _CONTEXT * boxes[:, 2:].max(axis=1, keepdims=True)
    squares = np.hstack([boxes[:, :2] + (boxes[:, 2:] - sides) / 2, sides, sides])
    patches = sample_boxes(as_frame(difference), squares, np.empty((1, len(boxes) * _SIDE, _SIDE), np.float32)).reshape(
        -1, _SIDE, _SIDE
    )
    magnitudes = np.hypot(*np.gradient(np.sqrt(patches + 4), axis=(1, 2)))
    vectors = magnitudes.reshape(-1, _SIDE // 2, 2, _SIDE // 2, 2).sum(axis=(2, 4), dtype=float).reshape(len(boxes), -1)
    strengths, (widths, heights) = np.linalg.norm(vectors, axis=1) + 1e-3, boxes[:, 2:].T
    measures = np.log([widths, heights, widths * heights, widths / heights, strengths])
    return np.hstack([measures.T, vectors / strengths[:, None]])
