"""SRML: matching in a learned metric whose order is found, not set (after Jiang, Liu, Wu: CVPR 2012)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.features.cells import describe_cells
from visual_trackers.learning.metric import OBJECTIVES, SparseMetric, squared_distances
from visual_trackers.learning.templates import LabelledStore
from visual_trackers.trackers.parts.sliding import SlidingConfig, SlidingTrack

_FIRST_NEGATIVES = 16
_FIRST_STEPS = 8
_START_LENGTH = 1.0
_FULL_START_LENGTH = 0.5
_STEP_SIZE = 0.32
_OFFER_GAP = 4
_OFFER_LENGTH = 0.32
_DISTRACTOR_WEIGHT = 0.46
_DISTANCE_PENALTY = 0.27
_SCORE_OFFSET = 0.62


@dataclass(frozen=True)
class SrmlConfig(SlidingConfig):
    """The metric and its regulariser."""

    metric: str = parameter(
        'sparse',
        '`sparse` finds its order. To compare: `fixed` keeps `order` rows, `full` all, and `euclidean` learns nothing.',
        choices=('sparse', 'fixed', 'full', 'euclidean'),
    )
    objective: str = parameter('nca', 'What the metric maximises.', choices=tuple(OBJECTIVES))
    order: int = parameter(8, 'Rows of the projection at the start, and at most.', (1, 64))
    sparsity: float = parameter(0.063, 'Cost of a row.', (0.001, 10))
    learn_threshold: float = 0.35
    lost_threshold: float = 0.33
    found_threshold: float = 0.48


class SrmlTrack(SlidingTrack[SrmlConfig]):
    """Takes one warm-started step of the solver per frame."""

    def __init__(self, config: SrmlConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box)
        vectors = self._describe(frame, box)
        length, target = vectors.shape[1], vectors[self.grid.centre]
        self._store = LabelledStore(length, config.positives, config.negatives)
        nearness = -squared_distances(vectors, target[None])[:, 0]
        distractors = vectors[self.grid.distractors(nearness, _FIRST_NEGATIVES)]
        self._remember([target] * 2, distractors)  # The objectives need two of each class.
        if config.metric in ('full', 'euclidean'):
            start = np.eye(length, dtype=np.float32) * _FULL_START_LENGTH
        else:
            start = (
                np.resize(np.linalg.svd(target - distractors, full_matrices=False)[2], (config.order, length))
                * _START_LENGTH
            )
        self._metric = SparseMetric(start, config.objective, config.sparsity * (config.metric == 'sparse'))
        self._margin = 0.0
        for _ in range(_FIRST_STEPS):
            self._relearn()
        self.expect_score(0.6 * self.locate(frame, box)[1])

    def locate(self, frame: Frame, near: Box) -> tuple[Box, float]:
        """Choose the candidate that is nearest to the target's samples, beside its distance from the distractors."""
        to_target, to_each = self._distances(self._describe(frame, near))
        to_distractors = to_each.mean(axis=1)
        margins = np.sqrt(to_distractors) * _DISTRACTOR_WEIGHT - np.sqrt(to_target)
        index, box = self.grid.best(margins, _DISTANCE_PENALTY * self._gap, near)
        self._margin = float(to_each[index].min() ** 0.5 - to_target[index] ** 0.5)
        return box, max(float(to_distractors[index] ** 0.5 - to_target[index] ** 0.5) / self._gap + _SCORE_OFFSET, 0.0)

    def learn(self, frame: Frame, box: Box) -> None:
        """Store the target and the windows that the metric most confuses with it, and improve the metric."""
        vectors = self._describe(frame, box)
        target = vectors[self.grid.centre]
        distractors = vectors[self.grid.distractors(-self._distances(vectors)[0], self.config.distractors)]
        self._remember([target] * self.wants_positive, distractors)
        if self.config.metric == 'sparse' and self._metric.order < self.config.order and self.updates % _OFFER_GAP == 0:
            row = target - distractors[0]
            self._metric.offer_row(row * (_OFFER_LENGTH / (np.linalg.norm(row) + 1e-6)))
        self._relearn()

    def model_statistics(self) -> tuple[int, int, Mapping[str, float]]:
        """Report the order, the objective's value, and the match's margin over the nearest distractor."""
        return *self._store.counts, {
            'order': self._metric.order,
            'objective': self._metric.value,
            'margin': self._margin,
        }

    def _describe(self, frame: Frame, box: Box) -> Array:
        return self.grid.vectors(describe_cells(self.grid.pixels(frame, box)))

    def _remember(self, targets: list[Array], distractors: Array) -> None:
        for target in targets:
            self._store.add(target, True)
        for distractor in distractors:
            self._store.add(distractor, False)

    def _relearn(self) -> None:
        held = self._store.labels != 0
        samples, labels = self._store.vectors[held], self._store.labels[held]
        if self.config.metric != 'euclidean':
            self._metric.step(samples, labels, _STEP_SIZE)
        points = self._project(samples)
        self._target, self._distractors = points[labels > 0].mean(axis=0, keepdims=True), points[labels < 0]
        self._gap = float(np.sqrt(squared_distances(self._target, self._distractors).mean())) + 1e-3

    def _project(self, vectors: Array) -> Array:
        if self.config.metric == 'euclidean':
            return vectors * np.float32(_FULL_START_LENGTH)
        return np.asarray(vectors @ self._metric.projection.T)

    def _distances(self, vectors: Array) -> tuple[Array, Array]:
        points = self._project(vectors)
        return squared_distances(points, self._target)[:, 0], squared_distances(points, self._distractors)
