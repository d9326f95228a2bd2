"""Co-Tracking: a colour SVM and a HOG SVM that vote and teach each other (Tang, Brennan, Zhao, Tao: ICCV 2007)."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.features.colour import cell_means, colour_histograms
from visual_trackers.features.hog import CELL, COMPACT_CHANNELS, hog
from visual_trackers.learning.svm import OnlineSvm
from visual_trackers.trackers.parts.candidates import CandidateGrid
from visual_trackers.trackers.parts.sliding import SlidingConfig, SlidingTrack

_FIRST_NEGATIVES = 8
_DISTANCE_PENALTY = 0.34
_SCORE_OFFSET = 1.1
_ERROR_SLOPE = 1.7
_ERROR_RATE = 0.19
_FIXED_WEIGHTS = {'colour': 0.3, 'hog': 0.7}


@dataclass(frozen=True)
class CotrackConfig(SlidingConfig):
    """The views and how they teach."""

    PAPER = SlidingConfig.PAPER | {'teaching': 'co', 'weighting': 'errors'}

    views: str = parameter('both', 'Which views vote.', choices=('both', 'colour', 'hog'))
    teaching: str = parameter(
        'joint',
        "A view's negatives are the distractors of the fused map, of the other view (`co`, as published) or its own.",
        choices=('joint', 'co', 'self'),
    )
    weighting: str = parameter(
        'fixed',
        "The views' weights are `fixed`, or fall with their recent `errors` as in the paper.",
        choices=('fixed', 'errors'),
    )
    labelled_frames: int = parameter(5, 'First frames, in which every distractor teaches both views.', (1, 100))
    cost: float = parameter(0.16, "The SVMs' C.", (1e-4, 100))


def _colour_vectors(grid: CandidateGrid, patch: Array) -> Array:
    return grid.vectors(colour_histograms(cell_means(patch, CELL // 2)), 2)


def _hog_vectors(grid: CandidateGrid, patch: Array) -> Array:
    maps = np.empty((COMPACT_CHANNELS, patch.shape[1] // CELL, patch.shape[2] // CELL), np.float32)
    return grid.vectors(hog(patch[1:2], maps))


@dataclass
class _View:
    name: str
    describe: Callable[[CandidateGrid, Array], Array]
    svm: OnlineSvm
    error: float = 0.3
    weight: float = 0.5
    handed_over: int = 0


class CotrackTrack(SlidingTrack[CotrackConfig]):
    """Fuses the views' confidence maps by a weighted sum."""

    def __init__(self, config: CotrackConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box)
        patch = self.grid.pixels(frame, box)
        self._views = [
            _View(
                name,
                describe,
                OnlineSvm(describe(self.grid, patch).shape[1], config.positives, config.negatives, config.cost),
            )
            for name, describe in (('colour', _colour_vectors), ('hog', _hog_vectors))
            if config.views in ('both', name)
        ]
        for view in self._views:
            vectors = view.describe(self.grid, patch)
            for _ in range(3):
                view.svm.add(vectors[self.grid.centre], True)
                view.svm.solve(5)
                for index in self.grid.distractors(view.svm.scores(vectors), _FIRST_NEGATIVES):
                    view.svm.add(vectors[index], False)
                view.svm.solve(5)
        self.expect_score(0.6 * self.locate(frame, box)[1])

    def locate(self, frame: Frame, near: Box) -> tuple[Box, float]:
        """Take the peak of the fused confidence map."""
        patch = self.grid.pixels(frame, near)
        fused = self._fused([view.svm.scores(view.describe(self.grid, patch)) for view in self._views])
        index, box = self.grid.best(fused, _DISTANCE_PENALTY, near)
        return box, max(float(fused[index]) + _SCORE_OFFSET, 0.0)

    def learn(self, frame: Frame, box: Box) -> None:
        """Give each view the match as a positive, and distractors as negatives."""
        grid, views, config = self.grid, self._views, self.config
        patch = grid.pixels(frame, box)
        described = [view.describe(grid, patch) for view in views]
        maps = [view.svm.scores(vectors) for view, vectors in zip(views, described)]
        fooled = [grid.distractors(scores, config.distractors) for scores in maps]
        for view, scores, own in zip(views, maps, fooled):
            error = 1 / (1 + math.exp(min(_ERROR_SLOPE * float(scores[grid.centre] - scores[own[0]]), 30)))
            view.error += _ERROR_RATE * (error - view.error)
            view.handed_over += len(own) * (len(views) > 1 and config.teaching != 'self')
        if self.updates < config.labelled_frames:
            handed_over = [sorted({index for indices in fooled for index in indices})] * len(views)
        elif config.teaching == 'joint':
            handed_over = [grid.distractors(self._fused(maps), config.distractors)] * len(views)
        else:
            handed_over = fooled[::-1] if config.teaching == 'co' else fooled
        total = sum(view.error + 0.01 for view in views)
        for view, vectors, negatives in zip(views, described, handed_over):
            share = _FIXED_WEIGHTS[view.name] if config.weighting == 'fixed' else 1 - (view.error + 0.01) / total
            view.weight = share if len(views) > 1 else 1.0
            if self.wants_positive:
                view.svm.add(vectors[grid.centre], True)
            for index in negatives:
                view.svm.add(vectors[index], False)
            view.svm.solve(2)

    def model_statistics(self) -> tuple[int, int, Mapping[str, float]]:
        """Report each view's weight and error, and the negatives that it has handed to the other."""
        positives, negatives = map(sum, zip(*(view.svm.samples.counts for view in self._views)))
        figures = ('weight', 'error', 'handed_over')
        return (
            positives,
            negatives,
            {f'{view.name}_{name}': getattr(view, name) for view in self._views for name in figures},
        )

    def _fused(self, maps: list[Array]) -> Array:
        return np.asarray(np.sum([view.weight * scores for view, scores in zip(self._views, maps)], axis=0))
