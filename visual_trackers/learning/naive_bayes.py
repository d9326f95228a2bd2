"""A Gaussian naive Bayes classifier of two classes that learns incrementally."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel


class NaiveBayes:
    """Samples are the columns of float32 (features, n). Row 0 of the statistics is the negative class."""

    def __init__(self, features: int, least_deviation: float, outlier_deviations: float) -> None:
        self.means = np.zeros((2, features))
        self.variances = np.zeros((2, features))
        self._floor = least_deviation**2
        self._worst = outlier_deviations**2

    def learn(self, samples: Array, positives: int, rate: float) -> None:
        """Blend in a batch whose first `positives` columns are positive. A rate of 1 replaces the model."""
        _blend(samples, 0, positives, rate, self.means[1], self.variances[1])
        _blend(samples, positives, samples.shape[1], rate, self.means[0], self.variances[0])

    def log_ratios(self, samples: Array) -> Array:
        """Return each sample's log likelihood ratio, as a mean over features. An outlier's cost is limited."""
        return _log_ratios(samples, self.means, self.variances, self._floor, self._worst)


@kernel
def _blend(samples: Array, start: int, stop: int, rate: float, means: Array, variances: Array) -> None:
    """Apply the update of Zhang et al., which gives the moments of the mixture of old and new."""
    for feature in range(len(samples)):
        values, total, squares = samples[feature, start:stop], np.float32(0), np.float32(0)
        for i in range(len(values)):
            total += values[i] - values[0]
            squares += (values[i] - values[0]) ** 2
        offset = total / len(values)
        gap = values[0] + offset - means[feature]
        variance = max(float(squares / len(values) - offset * offset), 0.0)
        variances[feature] = (1 - rate) * (variances[feature] + rate * gap * gap) + rate * variance
        means[feature] += rate * gap


@kernel
def _log_ratios(samples: Array, means: Array, variances: Array, floor: float, worst: float) -> Array:
    features, count = samples.shape
    ratios, limit, share = np.zeros(count, np.float32), np.float32(worst), np.float32(0.5 / features)
    for feature in range(features):
        negative, positive = np.float32(means[0, feature]), np.float32(means[1, feature])
        loose, tight = np.float32(1 / (variances[0, feature] + floor)), np.float32(1 / (variances[1, feature] + floor))
        values, bias = samples[feature], np.log(tight / loose)
        for i in range(count):
            against, towards = values[i] - negative, values[i] - positive
            ratios[i] += share * (bias + min(against * against * loose, limit) - min(towards * towards * tight, limit))
    return ratios
