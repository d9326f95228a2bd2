"""Ridge regression in its dual form, on a bounded store of samples that changes one row at a time."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

_SWEEPS = 12
_BIAS = np.float32(0.1)  # The square of a constant feature.


class OnlineRidge:
    """Fits 1 to the first `positives` rows and 0 to the others, with a bias. Empty rows take no part."""

    def __init__(self, length: int, positives: int, negatives: int, penalty: float) -> None:
        count = positives + negatives
        self.samples = np.zeros((count, length), np.float32)
        self.filled = np.zeros(count, bool)
        self.gram = np.zeros((count, count), np.float32)
        self._positives, self._penalty = positives, penalty
        self._duals = np.zeros(count, np.float32)

    def put(self, row: int, sample: Array) -> None:
        """Store a sample, and improve the fit from where it was."""
        self.samples[row], self.filled[row], self._duals[row] = sample, True, 0
        _refit(self.samples, self.filled, row, self._positives, self._penalty, self.gram, self._duals)

    def judge(self, samples: Array) -> Array:
        """Return (n, 4): the prediction, and the product with the first row, best positive and best negative."""
        return _judge(self.samples, self.filled, self._positives, self._duals, samples)


@kernel
def _products(stored: Array, filled: Array, sample: Array, out: Array) -> None:
    for row in range(len(stored)):
        vector, total = stored[row], np.float32(0)
        for i in range(len(sample) if filled[row] else 0):
            total += vector[i] * sample[i]
        out[row] = total


@kernel
def _refit(stored: Array, filled: Array, row: int, positives: int, penalty: float, gram: Array, duals: Array) -> None:
    """Update the Gram matrix, and take Gauss-Seidel sweeps towards (K + bias + penalty I) duals = labels."""
    _products(stored, filled, stored[row], gram[row])
    for other in range(len(stored)):
        gram[other, row] = gram[row, other]
    for _ in range(_SWEEPS):
        for i in range(len(stored)):
            if filled[i]:
                line, total = gram[i], np.float32(0)
                for j in range(len(line)):
                    total += (line[j] + _BIAS) * duals[j]
                duals[i] += ((i < positives) - total - penalty * duals[i]) / (line[i] + _BIAS + penalty)


@kernel
def _judge(stored: Array, filled: Array, positives: int, duals: Array, samples: Array) -> Array:
    verdicts, products = np.zeros((len(samples), 4), np.float32), np.empty(len(stored), np.float32)
    for index in range(len(samples)):
        _products(stored, filled, samples[index], products)
        verdict = verdicts[index]
        verdict[1] = products[0]
        for row in range(len(stored)):
            verdict[0] += (products[row] + _BIAS) * duals[row]
            kind = 2 if row < positives else 3
            verdict[kind] = max(verdict[kind], products[row])
    return verdicts
