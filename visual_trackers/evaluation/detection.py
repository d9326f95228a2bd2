"""Scores of detections against labels of every object, by PASCAL VOC's rules."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.detection import Detection
from visual_trackers.core.frame import Array
from visual_trackers.features.overlap import best_overlaps, overlaps
from visual_trackers.media.labels.mot import Objects

_UNBROKEN = 0.8
_FEW_OBJECTS = 2


class Ranking(NamedTuple):
    """Whether each detection is right, by falling score; and the objects and frames that there were."""

    right: Array
    objects: int
    frames: int

    @property
    def recall(self) -> Array:
        """The recall at each rank."""
        return np.asarray(self.right.cumsum() / max(self.objects, 1))

    @property
    def precision(self) -> Array:
        """The precision at each rank."""
        return np.asarray(self.right.cumsum() / np.arange(1, len(self.right) + 1))

    @property
    def false_positives(self) -> Array:
        """The false positives down to each rank."""
        return np.asarray((~self.right).cumsum())

    @property
    def curves(self) -> tuple[Array, Array, Array]:
        """Recall, precision and false positives a frame, at each rank."""
        return self.recall, self.precision, self.false_positives / max(self.frames, 1)

    def false_positives_at(self, recall: float) -> float:
        """Return the false positives that it takes to reach a recall, or NaN if that is never reached."""
        rank = self.recall.searchsorted(recall)
        return float(self.false_positives[rank]) if rank < len(self.right) else np.nan

    @property
    def average_precision(self) -> float:
        """The area under the precision-recall curve, each precision raised to the best at that recall or beyond."""
        return float(np.maximum.accumulate(self.precision[::-1])[::-1] @ self.right / max(self.objects, 1))


def rank(frames: Iterable[tuple[Array, Array, Array, Array]], iou: float = 0.5) -> Ranking:
    """Match each frame's (boxes, scores, true boxes, ignored boxes). A detection on an ignored box does not count."""
    judged: list[tuple[float, bool]] = []
    objects = count = 0
    for boxes, scores, truth, ignored in frames:
        objects, count = objects + len(truth), count + 1
        unclaimed, excused = np.ones(len(truth), bool), best_overlaps(boxes, ignored) > iou
        for index in np.argsort(-scores, kind='stable'):
            overlap = overlaps(truth, boxes[index])
            if len(truth) and overlap[best := overlap.argmax()] > iou:
                judged.append((scores[index], unclaimed[best]))
                unclaimed[best] = False
            elif not excused[index]:
                judged.append((scores[index], False))
    # Among equal scores the mistakes come first, so that the order of a file gains nothing.
    return Ranking(
        np.array([right for _, right in sorted(judged, key=lambda one: (-one[0], one[1]))], bool), objects, count
    )


def rank_detections(
    found: Mapping[int, Sequence[Detection]],
    labels: Mapping[int, Sequence[Detection]],
    frames: Iterable[int],
    iou: float = 0.5,
) -> Ranking:
    """Rank the detections in these frames, whatever their classes. A label with a score of 0 is ignored."""

    def boxes(objects: Iterable[Detection]) -> Array:
        return np.array([one.box for one in objects]).reshape(-1, 4)

    def arrays(index: int) -> tuple[Array, Array, Array, Array]:
        mine, truth = found.get(index, ()), labels.get(index, ())
        scores = np.array([one.score for one in mine])
        return (
            boxes(mine),
            scores,
            boxes(one for one in truth if one.score),
            boxes(one for one in truth if not one.score),
        )

    return rank(map(arrays, frames), iou)


def scored_frames(labels: Objects) -> Array:
    """Return the frames about which labels say something: those with a row, and the pauses in unbroken labelling.

    A pause is a gap before and after which the scene is all but empty, and which no id spans.
    """
    order = np.argsort(labels.frames, kind='stable')
    frames, starts = np.unique(labels.frames[order], return_index=True)
    steps = np.diff(frames)
    if len(frames) < 2 or np.mean(steps == 1) < _UNBROKEN:
        return np.asarray(frames)
    ids, found = np.split(labels.ids[order], starts[1:]), [frames]
    for at in np.flatnonzero((steps > 1) & (steps <= len(frames))):
        before, after = ids[at], ids[at + 1]
        if max(len(before), len(after)) <= _FEW_OBJECTS and not (set(before) & set(after)) - {-1}:
            found.append(np.arange(frames[at] + 1, frames[at + 1]))
    return np.sort(np.concatenate(found))
