"""From the scores of all windows to one box per object."""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.features.overlap import overlaps

_MOST_WINDOWS = 3000
_MOST_PEAKS = 200
_SAME_OBJECT = 0.3
_COVERED = 0.7
_VOTING_OVERLAP = 0.45
_VOTING_SOFTNESS = 0.2


class Peaks(NamedTuple):
    """Each box is a mean of the good windows on an object, and its score and index are those of the best."""

    boxes: Array
    scores: Array
    indices: Array


def nms(all_boxes: Array, all_scores: Array, least: float) -> Peaks:
    """Return the peaks above a score, best first."""
    order = np.flatnonzero(all_scores > least)
    order = order[np.argsort(-all_scores[order], kind='stable')[:_MOST_WINDOWS]]
    boxes, scores = all_boxes[order], all_scores[order]
    peaks: list[Array] = []
    indices = []
    while len(boxes) and len(peaks) < _MOST_PEAKS:
        overlap, areas = overlaps(boxes, boxes[0]), boxes[:, 2] * boxes[:, 3]
        weights = (overlap > _VOTING_OVERLAP) * np.exp(_VOTING_SOFTNESS * (scores - scores[0]))
        peaks.append(weights @ boxes / weights.sum())
        indices.append(order[0])
        shared = overlap * (areas + areas[0]) / (1 + overlap)
        apart = (overlap < _SAME_OBJECT) & (shared < _COVERED * np.minimum(areas, areas[0]))
        boxes, scores, order = boxes[apart], scores[apart], order[apart]
    return Peaks(np.array(peaks).reshape(-1, 4), all_scores[indices].astype(float), np.array(indices, int))
