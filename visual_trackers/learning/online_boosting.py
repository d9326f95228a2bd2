"""One Bayes classifier per coefficient, combined by boosting that goes on online (Oza, Russell: AISTATS 2001)."""

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

_LEAST_VARIANCE = 0.01
_MOST_WEIGHT = 1.2
_MEMORY = 200.0


class BoostedBayes:
    """Each class of each coefficient is a Gaussian. Samples are rows of coefficients of about unit variance."""

    def __init__(self, coefficients: int, classes: int) -> None:
        self._moments = np.zeros((coefficients, classes, 3))  # Weight, mean and variance.
        self._tallies = np.ones((coefficients, 2))  # Weight classified rightly and wrongly.

    def train(self, samples: Array, labels: Array, weights: Array) -> None:
        """Pass each sample down the classifiers, raising its weight after each one that gets it wrong."""
        _train(samples, labels, weights, _MOST_WEIGHT, _MEMORY, self._moments, self._tallies)

    def posteriors(self, samples: Array) -> Array:
        """Return (samples, coefficients, classes): each base classifier's log posteriors, for equal priors."""
        means, variances = self._moments[:, :, 1], self._moments[:, :, 2] + _LEAST_VARIANCE
        logs = -0.5 * ((samples[:, :, None] - means) ** 2 / variances + np.log(variances))
        return np.asarray(logs - np.logaddexp.reduce(logs, axis=2, keepdims=True))

    def decide(self, posteriors: Array) -> Array:
        """Return (samples, classes): the ensemble's probabilities, from votes weighted as in SAMME."""
        classes = posteriors.shape[2]
        weights = np.maximum(np.log(self._tallies[:, 0] / self._tallies[:, 1] * (classes - 1)), 0)
        votes = np.einsum('sqc,q->sc', np.exp(posteriors), weights)
        return np.asarray(np.exp(votes - np.logaddexp.reduce(votes, axis=1, keepdims=True)))

    def state_dict(self) -> dict[str, Array]:
        """Return the densities and the running totals."""
        return {'moments': self._moments, 'tallies': self._tallies}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        archive.fill('moments', self._moments)
        archive.fill('tallies', self._tallies, (1e-300, 1e12))
        self._moments[:, :, ::2] = np.abs(self._moments[:, :, ::2])


@kernel
def _train(
    samples: Array, labels: Array, weights: Array, most_weight: float, memory: float, moments: Array, tallies: Array
) -> None:
    classes = moments.shape[1]
    for index in range(len(samples)):
        label, weight = labels[index], weights[index]
        for q in range(len(moments)):
            value, own = samples[index, q], moments[q, label]
            own[0] = min(own[0] + weight, max(memory, weight))
            rate, gap = weight / own[0], value - own[1]
            own[1], own[2] = own[1] + rate * gap, (1 - rate) * (own[2] + rate * gap * gap)
            best, least = 0, np.inf
            for other in range(classes):
                variance = moments[q, other, 2] + _LEAST_VARIANCE
                cost = (value - moments[q, other, 1]) ** 2 / variance + np.log(variance)
                if cost < least:
                    best, least = other, cost
            tallies[q, int(best != label)] += weight
            error = tallies[q, 1] / (tallies[q, 0] + tallies[q, 1])
            if error < 1 - 1 / classes:
                weight *= 1 / (classes * (1 - error)) if best == label else (classes - 1) / (classes * error)
                weight = min(max(weight, weights[index] / most_weight), weights[index] * most_weight)
