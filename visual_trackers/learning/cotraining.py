"""The rules of co-training: when a classifier may be trusted, and when its label is passed on."""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array


class Thresholds(NamedTuple):
    """No validation sample is wrong above `sure_yes` or below `sure_no`."""

    sure_no: Array
    sure_yes: Array


def confidence_thresholds(scores: Array, positive: Array) -> Thresholds:
    """Return thresholds over the first axis of validation `scores`, against which `positive` is broadcast.

    Where the classes separate, the gap between them is left to neither.
    """
    best_negative, worst_positive = (
        np.where(positive, -np.inf, scores).max(axis=0),
        np.where(positive, scores, np.inf).min(axis=0),
    )
    return Thresholds(np.minimum(best_negative, worst_positive), np.maximum(best_negative, worst_positive))


def agreed_labels(confident: Array, quorum: int) -> Array:
    """Return each sample's class from boolean (samples, teachers, classes), or -1 unless exactly one has a quorum."""
    reached = confident.sum(axis=1) >= quorum
    return np.asarray(np.where(reached.sum(axis=1) == 1, reached.argmax(axis=1), -1))
