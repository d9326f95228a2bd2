"""A teacher that knows nothing of appearance: an object persists and gets somewhere, and noise does neither."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.detectors.regions import centres, continuations, sides
from visual_trackers.features.overlap import best_overlaps

OBJECT, UNKNOWN, NOISE = 1, 0, -1
_LEAST_AGE, _RESTING_AGE = 4, 8  # Frames.
_LEAST_TRAVEL, _RESTING_TRAVEL = 0.12, 0.04  # The box's sides.
_LEAST_STRAIGHTNESS = 0.7
_SAME_PLACE = 0.3
_SIDE_RATE, _MOST_NOISE = 0.1, 0.6


class Tracklets:
    """Links each frame's boxes to those of the frame before. A row of `_paths` is an origin, a length and an age."""

    def __init__(self) -> None:
        self._usual_side = 0.0
        self.interrupt()

    def interrupt(self) -> None:
        """End every tracklet, because the next frame does not follow the last."""
        self._boxes, self._paths = np.empty((0, 4)), np.empty((0, 4))
        self._sudden, self._started = np.empty(0, bool), False

    def advance(self, boxes: Array) -> Array:
        """Take the next frame's boxes, and return a verdict on each box of the frame before."""
        before, (lengths, ages) = self._boxes, self._paths[:, 2:].T
        travel = np.linalg.norm(centres(before) - self._paths[:, :2], axis=1)
        steady = (ages >= _LEAST_AGE) & (
            travel > np.maximum(_LEAST_TRAVEL * sides(before), _LEAST_STRAIGHTNESS * lengths)
        )
        verdicts = np.where(steady & (continuations(before, boxes) >= 0), OBJECT, UNKNOWN)
        for side in sides(before[verdicts == OBJECT]).tolist():
            self._usual_side += _SIDE_RATE * (side - self._usual_side)
        flickers = self._sudden & (best_overlaps(before, boxes) < _SAME_PLACE)
        rests = (ages == _RESTING_AGE) & (travel < _RESTING_TRAVEL * sides(before))
        # An object may stand still too, and on a slow camera it jumps, so only what is smaller counts as noise.
        verdicts[(flickers | rests) & (sides(before) < _MOST_NOISE * self._usual_side)] = NOISE

        earlier, paths = continuations(boxes, before), np.pad(centres(boxes), ((0, 0), (0, 2)))
        linked = earlier >= 0
        paths[linked] = self._paths[earlier[linked]] + (0, 0, 0, 1)
        paths[linked, 2] += np.linalg.norm(centres(boxes[linked]) - centres(before[earlier[linked]]), axis=1)
        self._sudden = self._started & ~linked & (best_overlaps(boxes, before) < _SAME_PLACE)
        self._boxes, self._paths, self._started = boxes, paths, True
        return np.asarray(verdicts)
