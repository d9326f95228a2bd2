"""LogAdaBoost on threshold stumps (Collins, Schapire, Singer: Machine Learning 2002).

A sample's weight never passes 1, so one that is wrongly labelled cannot take over.
"""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

_BINS = 32
_FEATURES_A_ROUND = 300
_SHRINKAGE = 0.5
_SMOOTHING = 0.01
_SAFE_MARGIN = 50.0  # Weights must not all vanish where the classes separate.


class Stumps(NamedTuple):
    """Stump i votes `votes[i, 1]` where feature `features[i]` is above `thresholds[i]`, and else `votes[i, 0]`."""

    features: Array
    thresholds: Array
    votes: Array

    def running_scores(self, values: Array) -> Array:
        """Return (stumps, samples): the sum of the votes so far, for (features, samples) values."""
        above = values[self.features] > self.thresholds[:, None]
        return np.asarray(np.where(above, self.votes[:, 1:], self.votes[:, :1]).cumsum(axis=0))


def boost(values: Array, positive: Array, rounds: int, random: np.random.Generator) -> Stumps:
    """Fit stumps to float32 (features, samples), with the two classes weighing the same at first."""
    some = np.sort(values[:, random.integers(values.shape[1], size=8 * _BINS)], axis=1)
    edges = np.ascontiguousarray(some[:, 8::8])
    bins = _quantise(values, edges)
    signs = np.where(positive, 1.0, -1.0)
    shares = np.where(positive, len(signs) / positive.sum(), len(signs) / (~positive).sum())
    scores, chosen = np.zeros(len(signs)), []
    for _ in range(rounds):
        weights = shares / (1 + np.exp(np.minimum(signs * scores, _SAFE_MARGIN)))
        offered = random.integers(len(values), size=_FEATURES_A_ROUND)
        feature, cut, below, above = _best_stump(bins, offered, positive, weights / weights.sum())
        scores += np.where(bins[feature] > cut, above, below)
        chosen.append((feature, edges[feature, cut], (below, above)))
    features, thresholds, votes = zip(*chosen)
    return Stumps(np.array(features), np.array(thresholds, np.float32), np.array(votes, np.float32))


@kernel
def _quantise(values: Array, edges: Array) -> Array:
    bins = np.zeros(values.shape, np.uint8)
    for feature in range(len(values)):
        row, counts = values[feature], bins[feature]
        for edge in edges[feature]:
            for i in range(len(row)):
                counts[i] += row[i] > edge
    return bins


@kernel
def _best_stump(bins: Array, offered: Array, positive: Array, weights: Array) -> tuple[int, int, float, float]:
    """Return the feature and cut that best part the weighted classes, and the vote of each side."""
    total_yes = 0.0
    for i in range(len(weights)):
        total_yes += weights[i] * positive[i]
    least, best = np.inf, (0, 0, 0.0, 0.0)
    for feature in offered:
        row, sums = bins[feature], np.zeros(2 * _BINS)
        for i in range(len(row)):
            sums[np.uint64(2 * row[i] + positive[i])] += weights[i]
        no = yes = 0.0
        for cut in range(_BINS - 1):
            no, yes = no + sums[2 * cut], yes + sums[2 * cut + 1]
            other_no, other_yes = max(1 - total_yes - no, 0.0), max(total_yes - yes, 0.0)
            loss = np.sqrt(no * yes) + np.sqrt(other_no * other_yes)
            if loss < least:
                below = _SHRINKAGE * np.log((yes + _SMOOTHING) / (no + _SMOOTHING))
                above = _SHRINKAGE * np.log((other_yes + _SMOOTHING) / (other_no + _SMOOTHING))
                least, best = loss, (feature, cut, below, above)
    return best
