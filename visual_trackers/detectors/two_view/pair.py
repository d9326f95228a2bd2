"""The two views of one class of object, and how they teach each other."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array
from visual_trackers.detectors.footage import Footage
from visual_trackers.detectors.silhouettes import Silhouette
from visual_trackers.detectors.two_view.cascade import REJECTED
from visual_trackers.detectors.two_view.peaks import nms
from visual_trackers.detectors.two_view.view import BACKGROUND_OVERLAP, Scanned, View, highest
from visual_trackers.detectors.two_view.windows import Windows
from visual_trackers.features.overlap import best_overlaps

VIEWS = ('difference', 'grey')
LEAST_SCORE = -12.0
_NEGATIVES_A_PICTURE = 8
_MOST_POSITIVES_A_PICTURE = 12
_MISPLACED_A_PICTURE, _MISPLACED_OVERLAP = 16, 0.48
_COPIES = 2
_LEAST_WINDOWS = 100


def grey(picture: Array) -> Array:
    """Return what the grey view sees."""
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY))


class Pair:
    """Starts trained on the labels. Objects of other classes are background to it.

    `regions` are the moving regions of the unlabelled pictures, or none to teach without constraints.
    """

    def __init__(self, footage: Footage, label: int, regions: Mapping[int, Array], stumps: int, seed: int) -> None:
        training, self._validation = (
            [one.only(label) for one in part] for part in (footage.training, footage.validation)
        )
        boxes = np.vstack([one.boxes for one in training + self._validation])
        self.windows = Windows.fitted(boxes, footage.background.size)
        if len(self.windows.boxes) < _LEAST_WINDOWS:
            raise InputError(f'class {footage.classes[label]} is too small, or too large for the image, to scan for')
        silhouette = Silhouette.fitted(footage.background, training + self._validation) if regions else None
        self._lone = silhouette.lone_objects(regions, footage.background.size)[1] if silhouette else {}
        self._unlabelled = footage.unlabelled
        self.views = [
            View(footage.background.difference, self.windows, stumps, seed),
            View(grey, self.windows, stumps, seed + 1),
        ]
        for view in self.views:
            view.learn_labels(training)

    def validate(self) -> list[list[tuple[Array, Array]]]:
        """Set the thresholds afresh, and return each view's boxes and scores in each validation picture."""
        return [view.validate(self._validation) for view in self.views]

    def teach(self, frames: Iterable[int], each_other: bool) -> dict[int, Array]:
        """Run one round on some of the unlabelled pictures, and return the boxes that were taught as objects."""
        taught = {index: self._hand_over(index, each_other) for index in frames}
        for view in self.views:
            view.train()
        return taught

    def finish(self) -> None:
        """Learn from the validation labels too, which are no longer needed for thresholds."""
        for view in self.views:
            view.learn_labels(self._validation)

    def _hand_over(self, frame: int, each_other: bool) -> Array:
        boxes, scans = self.windows.boxes, [view.scan(self._unlabelled[frame]) for view in self.views]
        # What the views find together is better placed than either's own peak, and is never taught as background.
        together = np.sum([np.maximum(scan.scores, LEAST_SCORE) for scan in scans], axis=0)
        plausible, taught = nms(boxes, together, LEAST_SCORE).boxes, []
        for index, (teacher, scan) in enumerate(zip(self.views, scans)):
            pupil, pupils = self.views[other := 1 - index if each_other else index], scans[other]
            peaks = nms(boxes, scan.scores, teacher.sure_yes).boxes[:_MOST_POSITIVES_A_PICTURE]
            # The P-constraint: a lone object needs only the teacher's assent, and its region gives it its place.
            lone = self._lone.get(frame, np.empty((0, 4)))
            lone = lone[best_overlaps(lone, boxes[scan.scores > REJECTED]) > 0.5][:_MOST_POSITIVES_A_PICTURE]
            others = plausible[best_overlaps(plausible, lone) < 0.1]
            taught.append(np.vstack([lone, others[best_overlaps(others, peaks) > 0.5]]))
            pupil.add_objects(pupils.sums, taught[-1], _COPIES)
            pupil.add(pupils.sums, self._misplaced(pupils, lone, others), False)
            # The negatives nearest the threshold, and those that the pupil is most wrong about.
            for ranking in (scan.scores, pupils.scores):
                chosen = boxes[highest(ranking, scan.scores <= teacher.sure_no, 20 * _NEGATIVES_A_PICTURE)]
                chosen = chosen[best_overlaps(chosen, np.vstack([plausible, peaks, lone])) < BACKGROUND_OVERLAP]
                pupil.add(pupils.sums, chosen[:: len(chosen) // _NEGATIVES_A_PICTURE + 1], False)
        return np.vstack(taught)

    def _misplaced(self, scan: Scanned, lone: Array, others: Array) -> Array:
        """The N-constraint: an object is in one place, so return a view's best windows that are only half on one."""
        alive = np.flatnonzero(scan.scores > REJECTED)
        boxes = self.windows.boxes[alive[np.argsort(-scan.scores[alive], kind='stable')]]
        overlap = best_overlaps(boxes, lone)
        boxes = boxes[(overlap > 0.02) & (overlap < _MISPLACED_OVERLAP) & (best_overlaps(boxes, others) < 0.2)]
        return np.asarray(boxes[::5][:_MISPLACED_A_PICTURE])  # Adjacent ranks are nearly the same window.
