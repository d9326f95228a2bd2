"""The two views of one class of object, and how they teach each other."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array
from visual_trackers.detectors.footage import Footage, Labelled
from visual_trackers.detectors.two_view.peaks import nms
from visual_trackers.detectors.two_view.view import BACKGROUND_OVERLAP, View, highest
from visual_trackers.detectors.two_view.windows import Windows
from visual_trackers.features.overlap import best_overlaps

VIEWS = ('difference', 'grey')
LEAST_SCORE = -12.0
_NEGATIVES_A_PICTURE = 8
_MOST_POSITIVES_A_PICTURE = 12
_COPIES = 2
_LEAST_WINDOWS = 100


def grey(picture: Array) -> Array:
    """Return what the grey view sees."""
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


class Pair:
    """Starts trained on the labels. Objects of other classes are background to it."""

    def __init__(self, footage: Footage, label: int, stumps: int, seed: int) -> None:
        training, self._validation = (_only(label, part) for part in (footage.training, footage.validation))
        boxes = np.vstack([one.boxes for one in training + self._validation])
        self.windows = Windows.fitted(boxes, footage.background.size)
        if len(self.windows.boxes) < _LEAST_WINDOWS:
            raise InputError(f'class {footage.classes[label]} is too small, or too large for the image, to scan for')
        self.views = [
            View(footage.background.difference, self.windows, stumps, seed),
            View(grey, self.windows, stumps, seed + 1),
        ]
        for view in self.views:
            view.learn_labels(training)

    def validate(self) -> list[list[tuple[Array, Array]]]:
        """Set the thresholds afresh, and return each view's boxes and scores in each validation picture."""
        return [view.validate(self._validation) for view in self.views]

    def teach(self, pictures: Iterable[Array], each_other: bool) -> None:
        """Run one round on unlabelled pictures."""
        for picture in pictures:
            self._hand_over(picture, each_other)
        for view in self.views:
            view.train()

    def finish(self) -> None:
        """Learn from the validation labels too, which are no longer needed for thresholds."""
        for view in self.views:
            view.learn_labels(self._validation)

    def _hand_over(self, picture: Array, each_other: bool) -> None:
        boxes, scans = self.windows.boxes, [view.scan(picture) for view in self.views]
        # What the views find together is better placed than either's own peak, and is never taught as background.
        together = np.sum([np.maximum(scan.scores, LEAST_SCORE) for scan in scans], axis=0)
        plausible = nms(boxes, together, LEAST_SCORE).boxes
        for index, (teacher, scan) in enumerate(zip(self.views, scans)):
            pupil = 1 - index if each_other else index
            sums, pupils_scores = scans[pupil]
            peaks = nms(boxes, scan.scores, teacher.sure_yes).boxes[:_MOST_POSITIVES_A_PICTURE]
            self.views[pupil].add_objects(sums, plausible[best_overlaps(plausible, peaks) > 0.5], _COPIES)
            # The negatives nearest the threshold, and those that the pupil is most wrong about.
            for ranking in (scan.scores, pupils_scores):
                chosen = boxes[highest(ranking, scan.scores <= teacher.sure_no, 20 * _NEGATIVES_A_PICTURE)]
                chosen = chosen[best_overlaps(chosen, np.vstack([plausible, peaks])) < BACKGROUND_OVERLAP]
                self.views[pupil].add(sums, chosen[:: len(chosen) // _NEGATIVES_A_PICTURE + 1], False)


def _only(label: int, labelled: list[Labelled]) -> list[Labelled]:
    return [one._replace(boxes=one.boxes[one.classes == label]) for one in labelled]
