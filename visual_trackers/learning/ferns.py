"""Randomised ferns over precomputed leaf indices."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

_MARGIN = 0.11


class Ferns:
    """Each leaf holds counts and the posterior p / (p + n), which is 0 while it is empty.

    A sample is a uint16 row with one leaf per fern, and is accepted if its mean posterior passes `threshold`.
    """

    def __init__(self, ferns: int, leaves: int, threshold: float) -> None:
        self.threshold = threshold
        self.counts = np.zeros((ferns, leaves, 2), np.int32)
        self.posteriors = np.zeros((ferns, leaves), np.float32)

    def votes(self, leaves_by_fern: Array) -> Array:
        """Return the mean posterior of each column of (ferns, n) leaves."""
        return _votes(leaves_by_fern, self.posteriors)

    def classify(self, samples: Array) -> Array:
        """Return 1 for samples well above the threshold, -1 for those well below, and 0 between."""
        votes = self.votes(np.ascontiguousarray(samples.T))
        return np.asarray((votes > self.threshold + _MARGIN).astype(int) - (votes < self.threshold - _MARGIN))

    def load_state_dict(self, counts: Array) -> None:
        """Take over stored counts."""
        self.counts[...] = counts
        self.posteriors[...] = counts[:, :, 1] / np.maximum(counts.sum(axis=2), 1)

    def train(self, samples: Array, labels: Array) -> None:
        """Count the samples that are still misclassified when their turn comes, so that negatives cannot swamp."""
        _train(np.ascontiguousarray(samples), labels, self.threshold, _MARGIN, self.counts, self.posteriors)


@kernel
def _votes(leaves: Array, posteriors: Array) -> Array:
    votes, share = np.zeros(leaves.shape[1], np.float32), np.float32(1 / len(leaves))
    for fern in range(len(leaves)):
        table, indices = posteriors[fern], leaves[fern]
        for i in range(len(votes)):
            votes[i] += share * table[indices[i]]
    return votes


@kernel
def _train(samples: Array, labels: Array, threshold: float, margin: float, counts: Array, posteriors: Array) -> None:
    ferns = samples.shape[1]
    for _ in range(2):
        for i in range(len(samples)):
            vote = 0.0
            for fern in range(ferns):
                vote += posteriors[fern, samples[i, fern]] / ferns
            if (vote - threshold if labels[i] else threshold - vote) > margin:
                continue
            for fern in range(ferns):
                count = counts[fern, samples[i, fern]]
                count[1 if labels[i] else 0] += 1
                posteriors[fern, samples[i, fern]] = count[1] / (count[0] + count[1])
