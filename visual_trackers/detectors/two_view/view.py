"""One of the two views while it is trained: its samples, its cascade and its confidence thresholds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.detectors.footage import Labelled
from visual_trackers.detectors.two_view.cascade import REJECTED, Cascade
from visual_trackers.detectors.two_view.peaks import nms
from visual_trackers.detectors.two_view.windows import Windows, channel_sums
from visual_trackers.features.overlap import best_overlaps
from visual_trackers.learning.cotraining import confidence_thresholds

BACKGROUND_OVERLAP = 0.35
_COPIES = 10
_JITTER = 0.06
_RANDOM_NEGATIVES = 1200
_MINED_NEGATIVES = 600
_MINING_ROUNDS = 2


class Scanned(NamedTuple):
    """A picture's integrals in one view, and the score of every window."""

    sums: Array
    scores: Array


class View:
    """`plane` turns a picture into the uint8 image that this view sees."""

    cascade: Cascade

    def __init__(self, plane: Callable[[Array], Array], windows: Windows, stumps: int, seed: int) -> None:
        self.positives: list[Array] = []
        self.negatives: list[Array] = []
        self.sure_no = self.sure_yes = 0.0
        self._plane, self._windows, self._stumps = plane, windows, stumps
        self._random = np.random.default_rng(seed)

    def scan(self, picture: Array) -> Scanned:
        """Score every window."""
        sums = channel_sums(self._plane(picture))
        return Scanned(sums, self.cascade.scores(self._windows.lattices(sums)))

    def add(self, sums: Array, boxes: Array | Sequence[Box], positive: bool) -> None:
        """Keep windows of a picture as samples."""
        (self.positives if positive else self.negatives).extend(self._windows.sample(sums, box) for box in boxes)

    def add_objects(self, sums: Array, objects: Array, copies: int) -> None:
        """Keep slightly shifted copies of the window on each object as positives."""
        for box in (self._windows.fit(Box(*values)) for values in objects.tolist()):
            jitters = self._random.uniform(-_JITTER, _JITTER, (copies, 3)).tolist()
            shifted = [box.moved(x * box.width, y * box.height).scaled(1 + z, 1 + z) for x, y, z in jitters]
            self.add(sums, shifted, True)

    def train(self) -> None:
        """Boost afresh on all samples."""
        self.cascade = Cascade.trained(
            self._windows, self.positives, self.negatives, self._stumps, int(self._random.integers(2**31))
        )

    def learn_labels(self, labelled: Sequence[Labelled]) -> None:
        """Train on shifted copies of each label and on windows that are on none, then on the worst mistakes."""
        boxes, clear = self._windows.boxes, []
        for picture, objects, _, ignored in labelled:
            sums, overlap = channel_sums(self._plane(picture)), best_overlaps(boxes, np.vstack([objects, ignored]))
            self.add_objects(sums, objects, _COPIES)
            clear.append(overlap < BACKGROUND_OVERLAP)
            for kind in (clear[-1], clear[-1] & (overlap > 0.1)):
                chosen = self._random.permutation(np.flatnonzero(kind))[: _RANDOM_NEGATIVES // 2 // len(labelled) + 1]
                self.add(sums, boxes[chosen], False)
        self.train()
        for _ in range(_MINING_ROUNDS):
            for one, allowed in zip(labelled, clear):
                sums, scores = self.scan(one.picture)
                chosen = highest(scores, allowed & (scores > REJECTED), _MINED_NEGATIVES // len(labelled) + 1)
                self.add(sums, boxes[chosen], False)
            self.train()

    def validate(self, validation: Sequence[Labelled]) -> list[tuple[Array, Array]]:
        """Set the thresholds from labelled pictures that were not trained on, and return what is found in them."""
        found, on_objects, on_nothing = [], [], [REJECTED]
        for picture, objects, _, ignored in validation:
            scores = self.scan(picture).scores
            peaks, heights, _ = nms(self._windows.boxes, scores, REJECTED)
            found.append((peaks, heights))
            on_nothing += heights[best_overlaps(peaks, np.vstack([objects, ignored])) < BACKGROUND_OVERLAP].tolist()
            on_objects += [
                scores[best_overlaps(self._windows.boxes, box[None]) > 0.5].max(initial=REJECTED) for box in objects
            ]
        positive = np.arange(len(on_objects) + len(on_nothing)) < len(on_objects)
        self.sure_no, self.sure_yes = map(float, confidence_thresholds(np.array(on_objects + on_nothing), positive))
        return found


def highest(scores: Array, allowed: Array, count: int) -> Array:
    """Return the indices of the highest few allowed scores."""
    indices = np.flatnonzero(allowed)
    return np.asarray(indices[np.argpartition(-scores[indices], count)[:count]] if len(indices) > count else indices)
