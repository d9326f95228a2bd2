"""A small network that gives log odds, and that rises or falls with the inputs of which that is known."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.learning.adam import Adam

_BATCH = 512
_RATE = 0.01
# Standardised inputs are cut off here, so that one wild value cannot outvote the rest.
_CLIP = 4.0


class Network(NamedTuple):
    """z = clip((x - mean) / deviation), and then output . softsign(z hidden + offsets) + direct . z + bias."""

    mean: Array
    deviation: Array
    hidden: Array
    offsets: Array
    output: Array
    direct: Array
    bias: Array

    def __call__(self, inputs: Array) -> Array:
        """Return the log odds of each float64 row."""
        return _log_odds(inputs, *self)


@kernel
def _log_odds(
    inputs: Array,
    mean: Array,
    deviation: Array,
    hidden: Array,
    offsets: Array,
    output: Array,
    direct: Array,
    bias: Array,
) -> Array:
    odds, sums = np.empty(len(inputs)), np.empty(len(offsets))
    for row in range(len(inputs)):
        total = bias[0]
        for unit in range(len(sums)):
            sums[unit] = offsets[unit]
        for i in range(len(mean)):
            value, weights = min(max((inputs[row, i] - mean[i]) / deviation[i], -_CLIP), _CLIP), hidden[i]
            total += value * direct[i]
            for unit in range(len(sums)):
                sums[unit] += value * weights[unit]
        for unit in range(len(sums)):
            total += output[unit] * sums[unit] / (1 + abs(sums[unit]))
        odds[row] = total
    return odds


def new_network(inputs: Array, signs: Array, units: int, random: np.random.Generator) -> Network:
    """Return an untrained network for inputs like these."""
    hidden = random.normal(0, 0.15, (len(signs), units))
    hidden = np.where(signs[:, None], np.abs(hidden) * signs[:, None] / 2, hidden)
    rest = (random.normal(0, 1, units), np.full(units, 0.3), np.zeros(len(signs)), np.zeros(1))
    return Network(inputs.mean(axis=0), inputs.std(axis=0) + 1e-3, hidden, *rest)


def train(
    start: Network,
    inputs: Array,
    labels: Array,
    shares: Array,
    signs: Array,
    steps: int,
    penalty: float,
    anchored: bool,
    noise: float = 0.0,
) -> Network:
    """Minimise the log loss by Adam, on rows drawn in proportion to `shares`.

    An input whose sign is 1 or -1 may only raise or lower the odds. The penalty draws the weights to zero, or to
    those of `start` if it is `anchored`. A share of labels, `noise`, is taken to be wrong, so that they do not
    flatten the odds of the clear cases.
    """
    values = ((inputs - start.mean) / start.deviation).clip(-_CLIP, _CLIP)
    weights = [one.copy() for one in start[2:]]
    hidden, offsets, output, direct, bias = weights
    adam = Adam(weights, _RATE, steps)
    draws = np.random.default_rng(0).choice(len(values), (steps, _BATCH), p=shares / shares.sum())
    for rows in draws:
        batch = values[rows]
        sums = batch @ hidden + offsets
        gains = 1 / (1 + np.abs(sums))
        odds = (sums * gains) @ output + batch @ direct + bias
        errors = 0.5 + 0.5 * np.tanh(odds / 2) - labels[rows]
        right = (1 - 2 * noise) * (1 - np.abs(errors))
        errors *= right / (right + noise + 1e-12) / _BATCH
        back = errors[:, None] * output * gains**2
        gradients = (batch.T @ back, back.sum(axis=0), errors @ (sums * gains), errors @ batch, errors.sum())
        pulls = (
            penalty * (one - first * anchored) * (one is not offsets and one is not bias)
            for one, first in zip(weights, start[2:])
        )
        adam.step([gradient + pull for gradient, pull in zip(gradients, pulls)])
        hidden[hidden * signs[:, None] < 0] = direct[direct * signs < 0] = output[output < 0] = 0
    return Network(start.mean, start.deviation, *weights)
