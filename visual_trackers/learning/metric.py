"""Metric learning whose order is found by a sparsity regulariser (after Jiang, Liu, Wu: CVPR 2012).

The equations are reconstructed from the paper's description: see docs/methods/srml.md.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

# From squared distances (n, n) and integer labels to a value to maximise, and its derivative in each distance.
Objective = Callable[[Array, Array], tuple[float, Array]]
_HALF_ALIVE = 1.0


def squared_distances(first: Array, second: Array) -> Array:
    """Return the squared distance from each row of `first` to each row of `second`."""
    lengths = np.einsum('ij,ij->i', first, first)[:, None] + np.einsum('ij,ij->i', second, second)
    return np.asarray(np.maximum(lengths - 2 * first @ second.T, 0))


def neighbourhood_objective(distances: Array, labels: Array) -> tuple[float, Array]:
    """NCA: the mean log probability that a sample's soft nearest neighbour is of its own class."""
    gaps = distances.copy()
    np.fill_diagonal(gaps, np.inf)
    shares = np.exp(np.maximum(gaps.min(axis=1, keepdims=True) - gaps, -40))
    return _neighbourhood_slopes(shares, labels), shares


@kernel
def _neighbourhood_slopes(shares: Array, labels: Array) -> float:
    """Turn unnormalised neighbour probabilities into derivatives, in place, and return the objective."""
    count, value = len(labels), 0.0
    for i in range(count):
        row, total, own = shares[i], 0.0, 1e-30
        row[i] = 0
        for j in range(count):
            total += row[j]
            own += row[j] * (labels[j] == labels[i])
        value += np.log(own / total) / count
        for j in range(count):
            row[j] *= (1 / total - (labels[j] == labels[i]) / own) / count
    return value


@kernel
def margin_objective(distances: Array, labels: Array) -> tuple[float, Array]:
    """Minus a smooth hinge loss, on how much nearer each sample's nearest friend is than its nearest stranger."""
    count, value, slopes = len(labels), 0.0, np.zeros_like(distances)
    for i in range(count):
        friend = stranger = -1
        for j in range(count):
            if labels[j] != labels[i]:
                stranger = j if stranger < 0 or distances[i, j] < distances[i, stranger] else stranger
            elif j != i:
                friend = j if friend < 0 or distances[i, j] < distances[i, friend] else friend
        if min(friend, stranger) >= 0:
            shortfall = max(2 + distances[i, friend] - distances[i, stranger], 0.0)
            slope = min(shortfall / 2, 1.0)
            value -= slope * (shortfall - slope) / count
            slopes[i, friend], slopes[i, stranger] = -slope / count, slope / count
    return value, slopes


OBJECTIVES: dict[str, Objective] = {'nca': neighbourhood_objective, 'margin': margin_objective}


def data_term(projection: Array, samples: Array, labels: Array, objective: Objective) -> tuple[float, Array]:
    """Return an objective's value for the projected rows of `samples`, and its gradient in the projection."""
    points = samples @ projection.T
    value, slopes = objective(squared_distances(points, points), labels)
    slopes = slopes + slopes.T
    return value, 2 * (slopes.sum(axis=1)[:, None] * points - slopes @ points).T @ samples


def order_bound(lengths: Array) -> tuple[float, Array]:
    """Return a smooth lower bound on the number of non-zero row lengths, and its derivative in each."""
    return float(np.sum(lengths / (lengths + _HALF_ALIVE))), _HALF_ALIVE / (lengths + _HALF_ALIVE) ** 2


class SparseMetric:
    """Maximises an objective less `sparsity` times the order bound, one proximal gradient step at a time."""

    def __init__(self, projection: Array, objective: str, sparsity: float) -> None:
        self.projection = projection
        self.value = 0.0
        self._objective = OBJECTIVES[objective]
        self._sparsity = sparsity

    @property
    def order(self) -> int:
        """The number of rows that are alive."""
        return len(self.projection)

    def step(self, samples: Array, labels: Array, rate: float) -> None:
        """Climb the data term, then shorten every row, dropping those that reach zero. One always stays."""
        self.value, gradient = data_term(self.projection, samples, labels, self._objective)
        moved = self.projection + gradient * (rate / max(float(np.linalg.norm(gradient)), 1.0))
        if not self._sparsity:
            self.projection = moved
            return
        # Mixing rows leaves distances alone, and the orthogonal mix is the sparsest.
        energies, mix = np.linalg.eigh(moved @ moved.T)
        lengths = np.sqrt(np.maximum(energies, 1e-12))
        shortened = lengths - rate * self._sparsity * order_bound(lengths)[1]
        shortened[-1] = max(shortened[-1], lengths[-1] / 2, 1e-3)
        alive = shortened > 0
        self.projection = (mix[:, alive] * (shortened / lengths)[alive]).T @ moved

    def offer_row(self, row: Array) -> None:
        """Add a row, which lasts only if it pays: a dropped row has no gradient by which to come back."""
        self.projection = np.vstack([row.astype(self.projection.dtype), self.projection])


def learn_metric(
    samples: Array, labels: Array, objective: str = 'nca', sparsity: float = 0.05, steps: int = 100
) -> Array:
    """Return a projection of as few rows as the classes need, for samples whose features are standardised."""
    metric = SparseMetric(np.eye(samples.shape[1]) * 2 / np.sqrt(samples.shape[1]), objective, sparsity)
    for _ in range(steps):
        metric.step(samples, labels, 0.3)
    return metric.projection
