"""Compressive Tracking (Zhang, Zhang, Yang: ECCV 2012; coarse-to-fine search from PAMI 2014)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.rectangles import RectangleFeatures, integral_image
from visual_trackers.learning.fourier import vertex
from visual_trackers.learning.naive_bayes import NaiveBayes
from visual_trackers.trackers.parts.aligner import Aligner
from visual_trackers.trackers.parts.geometry import grid_shape
from visual_trackers.trackers.parts.local import LocalConfig, LocalTrack
from visual_trackers.trackers.parts.size_filter import SizeFilter

# Lengths are in pixels of the resampled region, in which the target has this side.
_SIDE = 28
_COARSE_STEP = 3
_POSITIVE_RADIUS = 1.3
_NEGATIVE_RADIUS = 3.7
_NEGATIVES = 40
_LEAST_DEVIATION = 2.6
_OUTLIER_DEVIATIONS = 3.4
_SCORE_SLOPE = 1.3
_SCALE_STEP = 1.14
_SCALE_RATE = 0.03
_SCALE_GAIN = 1.4


@dataclass(frozen=True)
class CtConfig(LocalConfig):
    """The measurement matrix, the search and the classifier."""

    features: int = parameter(100, 'Rows of the measurement matrix.', (10, 1000))
    search_radius: float = parameter(0.6, 'How far the target may move in a frame, in target sizes.', (0.3, 2))
    scale_gap: int = parameter(4, 'Frames between estimates of the scale.', (1, 1000), live=True)
    learning_rate: float = parameter(0.074, "Weight of each new frame: 1 minus the paper's lambda.", (0, 1), live=True)
    found_threshold: float = 0.7


def measurement_matrix(features: int, rows: int, columns: int, random: np.random.Generator) -> RectangleFeatures:
    """Draw the very sparse matrix: each row weighs the means of two to four small rectangles.

    A row's weights sum to zero, so that a change of brightness leaves it alone.
    """
    shape, window = (features, 4, 2), np.array([columns, rows])
    sizes = random.integers(2, np.maximum(window // 3, 2) + 1, shape)
    corners = random.integers(0, window - sizes + 1)
    counts = random.integers(2, 5, (features, 1))
    used = np.arange(4) < counts
    signs = random.choice((-1.0, 1.0), (features, 4)) * used
    signs[:, 1] = -signs[:, 0]
    weights = (signs - signs.sum(axis=1, keepdims=True) / counts) * used / np.sqrt(counts)
    return RectangleFeatures(np.concatenate([corners, sizes], axis=2), weights / sizes.prod(axis=2))


class CtTrack(LocalTrack[CtConfig]):
    """Classifies windows of the search region, which is resampled so that the target keeps one size."""

    likeness_power = 1.0

    def __init__(self, config: CtConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box)
        random = np.random.default_rng(config.seed)
        rows, columns = grid_shape(box.width, box.height, _SIDE**2, 8)
        self._projection = measurement_matrix(config.features, rows, columns, random)
        self._classifier = NaiveBayes(config.features, _LEAST_DEVIATION, _OUTLIER_DEVIATIONS)
        radius = config.search_radius * _SIDE
        self._margin = margin = math.ceil(radius) + _COARSE_STEP
        self._patch = np.empty((1, rows + 2 * margin, columns + 2 * margin), np.float32)
        self._stretch = (1 + 2 * margin / columns, 1 + 2 * margin / rows)
        self._coarse = _ring(0, radius / _COARSE_STEP) * _COARSE_STEP + margin
        self._fine = np.array([(x, y) for y in range(-2, 3) for x in range(-2, 3)])
        self._positives = _ring(0, _POSITIVE_RADIUS) + margin
        self._negatives = random.permutation(_ring(_NEGATIVE_RADIUS, margin)) + margin
        self._aligner = Aligner(frame, box)
        self._scale = SizeFilter(frame, box, _SCALE_STEP)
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
        x += _between(*values[best - 1 : best + 2]) if 0 < column < 4 else 0
        y += _between(*values[best - 5 : best + 6 : 5]) if 0 < row < 4 else 0
        self._ratio = values[best]
        _, rows, columns = self._patch.shape
        across, down = near.width * self._stretch[0] / columns, near.height * self._stretch[1] / rows
        score = 1 / (1 + math.exp(-_SCORE_SLOPE * self._ratio))
        return near.moved((x - self._margin) * across, (y - self._margin) * down), score

    def refine(self, frame: Frame, box: Box) -> Box:
        """Align the box to its pixels, and estimate the scale every few frames."""
        box = self._aligner.align(frame, box)
        if self.updates % self.config.scale_gap == 0:
            box = self._scale.resize(frame, box, _SCALE_RATE, _SCALE_GAIN)
        self._aligner.learn(frame, box)
        return box

    def learn(self, frame: Frame, box: Box) -> None:
        """Take windows on the box as positives, and some from a ring round it as negatives."""
        self._train(frame, box, self.config.learning_rate)

    def model_statistics(self) -> tuple[int, int, Mapping[str, float]]:
        """Report the size of a training batch: the model keeps only its moments."""
        return len(self._positives), _NEGATIVES, {'log_ratio': self._ratio}

    def _train(self, frame: Frame, box: Box, rate: float) -> None:
        start = self.updates * _NEGATIVES % (len(self._negatives) - _NEGATIVES)
        corners = np.concatenate([self._positives, self._negatives[start : start + _NEGATIVES]])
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
