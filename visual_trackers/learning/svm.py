"""A linear SVM on a bounded buffer, kept near its optimum by warm-started dual coordinate descent."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.learning.templates import LabelledStore

_BIAS_FEATURE = np.float32(0.5)


class OnlineSvm:
    """`cost` is the SVM's C. A sample that leaves the buffer takes its share of the weights with it."""

    def __init__(self, length: int, positives: int, negatives: int, cost: float) -> None:
        self.samples = LabelledStore(length, positives, negatives)
        self.weights = np.zeros(length + 1, np.float32)
        self._duals = np.zeros(positives + negatives, np.float32)
        self._cost = cost

    def scores(self, samples: Array) -> Array:
        """Return the decision value of each row."""
        return np.asarray(samples @ self.weights[:-1] + self.weights[-1] * _BIAS_FEATURE)

    def add(self, sample: Array, positive: bool) -> None:
        """Buffer a sample, to be learned by the next `solve`."""
        row = self.samples.next_row(positive)
        _push(self.weights, self.samples.vectors[row], -float(self._duals[row]))
        self._duals[row] = 0
        self.samples.add(sample, positive)

    def solve(self, passes: int) -> None:
        """Improve the weights by passes over the buffer."""
        _descend(self.samples.vectors, self.samples.labels, self._cost, passes, self._duals, self.weights)


@kernel
def _push(weights: Array, vector: Array, amount: float) -> None:
    for i in range(len(vector)):
        weights[i] += np.float32(amount) * vector[i]
    weights[-1] += amount * _BIAS_FEATURE


@kernel
def _descend(vectors: Array, labels: Array, cost: float, passes: int, duals: Array, weights: Array) -> None:
    """Apply the update of Hsieh et al. (ICML 2008). Duals carry their label's sign, and label 0 marks an empty row."""
    for _ in range(passes):
        for turn in range(len(vectors)):
            row = turn * 7919 % len(vectors)  # A prime stride mixes the classes.
            if labels[row] == 0:
                continue
            vector, score, energy = vectors[row], weights[-1] * _BIAS_FEATURE, _BIAS_FEATURE**2
            for i in range(len(vector)):
                score += weights[i] * vector[i]
                energy += vector[i] * vector[i]
            dual = labels[row] * min(max(labels[row] * (duals[row] + (labels[row] - score) / energy), 0.0), cost)
            if dual != duals[row]:
                _push(weights, vector, dual - duals[row])
                duals[row] = dual
