"""Compressive Tracking (Zhang, Zhang, Yang: ECCV 2012; coarse-to-fine search from PAMI 2014)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.rectangles import RectangleFeatures, integral_image
from visual_trackers.learning.fourier import vertex
from visual_trackers.learning.naive_bayes import NaiveBayes
from visual_trackers.trackers.parts.additions import NO_ADDITIONS, Adapted, Aligned
from visual_trackers.trackers.parts.geometry import grid_shape
from visual_trackers.trackers.parts.local import NEVER_LOST, LocalConfig, LocalTrack
from visual_trackers.trackers.parts.refiner import Refiner

_SIDE, _LARGEST_SIDE = 28, 200  # Of the target in the resampled region: ours, and at most as published.
_SCORE_SLOPE = 1.3
_SCALE_STEP = 1.14
_SCALE_RATE = 0.03
_SCALE_GAIN = 1.4


class Sampling(NamedTuple):
    """Lengths in pixels of the resampled region, and the limits on a feature's deviation and on an outlier's cost."""

    coarse_step: int
    positive_radius: float
    negative_radius: float
    negatives: int
    least_deviation: float
    outlier_deviations: float


_OURS, _PUBLISHED = Sampling(3, 1.3, 3.7, 40, 2.6, 3.4), Sampling(1, 3.9, 8, 50, 0.01, 8.5)
_PUBLISHED_RADIUS, _PUBLISHED_MARGIN = 20, 30


@dataclass(frozen=True)
class CtConfig(Adapted, Aligned, LocalConfig):
    """The measurement matrix, the search and the classifier."""

    PAPER = NEVER_LOST | NO_ADDITIONS | {'as_published': True, 'features': 50, 'learning_rate': 0.15}

    features: int = parameter(100, 'Rows of the measurement matrix.', (10, 1000))
    search_radius: float = parameter(0.6, 'How far the target may move in a frame, in target sizes.', (0.3, 2))
    scale_gap: int = parameter(4, 'Frames between estimates of the scale.', (1, 1000), live=True)
    learning_rate: float = parameter(0.074, "Weight of each new frame: 1 minus the paper's lambda.", (0, 1), live=True)
    found_threshold: float = 0.7


def measurement_matrix(
    features: int, rows: int, columns: int, random: np.random.Generator, as_published: bool = False
) -> RectangleFeatures:
    """Draw the very sparse matrix: each row weighs two to four rectangles.

    As published, they are sums of any size. Ours are small means, whose weights sum to zero to ignore brightness.
    """
    shape, window = (features, 4, 2), np.array([columns, rows])
    if as_published:
        corners = random.integers(0, window - 2, shape)
        sizes = random.integers(1, window - corners)
    else:
        sizes = random.integers(2, np.maximum(window // 3, 2) + 1, shape)
        corners = random.integers(0, window - sizes + 1)
    counts = random.integers(2, 5, (features, 1))
    used, rectangles = np.arange(4) < counts, np.concatenate([corners, sizes], axis=2)
    signs = random.choice((-1.0, 1.0), (features, 4)) * used
    if as_published:
        return RectangleFeatures(rectangles, signs / np.sqrt(counts) / window.prod())
    signs[:, 1] = -signs[:, 0]
    weights = (signs - signs.sum(axis=1, keepdims=True) / counts) * used / np.sqrt(counts)
    return RectangleFeatures(rectangles, weights / sizes.prod(axis=2))


class CtTrack(LocalTrack[CtConfig]):
    """Classifies windows of the search region, which is resampled so that the target keeps one size."""

    def __init__(self, config: CtConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box, float(config.likeness_check))
        random, published = np.random.default_rng(config.seed), config.as_published
        sampling = _PUBLISHED if published else _OURS
        rows, columns = grid_shape(
            box.width, box.height, (min(box.side, _LARGEST_SIDE) if published else _SIDE) ** 2, 8
        )
        self._projection = measurement_matrix(config.features, rows, columns, random, published)
        self._classifier = NaiveBayes(config.features, sampling.least_deviation, sampling.outlier_deviations)
        radius, step = _PUBLISHED_RADIUS if published else config.search_radius * _SIDE, sampling.coarse_step
        self._margin = margin = _PUBLISHED_MARGIN if published else math.ceil(radius) + step
        self._patch = np.empty((1, rows + 2 * margin, columns + 2 * margin), np.float32)
        self._stretch = (1 + 2 * margin / columns, 1 + 2 * margin / rows)
        self._coarse = _ring(0, radius / step) * step + margin
        self._fine = np.array([(x, y) for y in range(-2, 3) for x in range(-2, 3)])
        self._positives = _ring(0, sampling.positive_radius) + margin
        self._negatives = random.permutation(_ring(sampling.negative_radius, margin)) + margin
        self._batch = sampling.negatives
        self._refiner = Refiner(config, frame, box, _SCALE_STEP, _SCALE_RATE, _SCALE_GAIN)
        self._ratio = 0.0
        self._train(frame, box, 1.0)
        self.expect_score(0.6 * self.locate(frame, box)[1])

    def locate(self, frame: Frame, near: Box) -> tuple[Box, float]:
        """Search a coarse grid, then every pixel round its winner."""
        integral = self._integral(frame, near)
        corners = self._coarse[self._scores(integral, self._coarse).argmax()] + self._fine
        scores = self._scores(integral, corners)
        best = int(scores.argmax())
        (row, column), (x, y), values = divmod(best, 5), corners[best].tolist(), scores.tolist()
        if not self.config.as_published:
            x += _between(*values[best - 1 : best + 2]) if 0 < column < 4 else 0
            y += _between(*values[best - 5 : best + 6 : 5]) if 0 < row < 4 else 0
        self._ratio = values[best]
        _, rows, columns = self._patch.shape
        across, down = near.width * self._stretch[0] / columns, near.height * self._stretch[1] / rows
        score = 0.5 + 0.5 * math.tanh(_SCORE_SLOPE * self._ratio / 2)
        return near.moved((x - self._margin) * across, (y - self._margin) * down), score

    def refine(self, frame: Frame, box: Box) -> Box:
        """Align the box to its pixels, and estimate the scale every few frames."""
        return self._refiner.refine(frame, box, self.updates % self.config.scale_gap == 0)

    def learn(self, frame: Frame, box: Box) -> None:
        """Take windows on the box as positives, and some from a ring round it as negatives."""
        self._train(frame, box, self.config.learning_rate)

    def model_statistics(self) -> tuple[int, int, Mapping[str, float]]:
        """Report the size of a training batch: the model keeps only its moments."""
        return len(self._positives), self._batch, {'log_ratio': self._ratio}

    def _train(self, frame: Frame, box: Box, rate: float) -> None:
        start = self.updates * self._batch % (len(self._negatives) - self._batch)
        corners = np.concatenate([self._positives, self._negatives[start : start + self._batch]])
        samples = self._projection.measure(self._integral(frame, box), corners)
        self._classifier.learn(samples, len(self._positives), rate)

    def _integral(self, frame: Frame, box: Box) -> Array:
        return integral_image(sample_patch(frame, box.scaled(*self._stretch), self._patch)[0])

    def _scores(self, integral: Array, corners: Array) -> Array:
        return self._classifier.log_ratios(self._projection.measure(integral, corners))


def _ring(inner: float, outer: float) -> Array:
    """Return the whole (x, y) offsets between two radii, nearest first so that ties favour staying put."""
    reach = range(-int(outer), int(outer) + 1)
    offsets = np.array([(x, y) for y in reach for x in reach if inner**2 <= x * x + y * y <= outer**2])
    return offsets[np.argsort((offsets**2).sum(axis=1), kind='stable')]


def _between(before: float, middle: float, after: float) -> float:
    return vertex(math.exp(before - middle), 1.0, math.exp(after - middle))[0]
