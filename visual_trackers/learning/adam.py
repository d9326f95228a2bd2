"""Adam (Kingma and Ba, ICLR 2015), with a rate that rises briefly and then falls evenly to nothing."""

from collections.abc import Sequence

import numpy as np

from visual_trackers.core.frame import Array

_WARMING_STEPS = 100


class Adam:
    """Changes `arrays` in place, over a known number of steps."""

    def __init__(self, arrays: Sequence[Array], rate: float, steps: int) -> None:
        self._arrays, self._rate, self._steps, self._taken = arrays, rate, steps, 0
        self._moments = [np.zeros((2, *one.shape), one.dtype) for one in arrays]

    def step(self, gradients: Sequence[Array]) -> float:
        """Go down the gradients, and return the rate of this step."""
        step = self._taken = self._taken + 1
        rate = self._rate * min(step / _WARMING_STEPS, 1 - step / (self._steps + 1))
        pace = float(rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step))
        for array, gradient, (mean, square) in zip(self._arrays, gradients, self._moments):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 + 1e-20 - square)
            array -= pace * mean / (np.sqrt(square) + 1e-8)
        return rate
