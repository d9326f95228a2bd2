"""The long-term memory: descriptors of the target and of its distractors, learned under P-N constraints."""

import math

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.descriptors import LENGTH, descriptors
from visual_trackers.learning.pn import PnLearner
from visual_trackers.learning.templates import NearestNeighbour

_KNOWN_TARGET = 0.8
_KNOWN_DISTRACTOR = 0.26
_TARGET_SUPPORT = 3.0
_DISTRACTOR_DOUBT = 3.1
_RECENT_SUPPORT = 4.9
_SURPRISE_DOUBT = 0.7
_SURPRISE_FLOOR = 0.07
_RECENT_RATE = 0.41
_DOUBTFUL_RECENT_RATE = 0.088
_USUAL_CHANGE_RATE = 0.047
_ON_TRACK = np.array([True, False])


class Memory:
    """Judges a descriptor against all that it has stored, and against the running mean of the last few frames."""

    def __init__(self, frame: Frame, box: Box, capacity: int) -> None:
        self.templates = NearestNeighbour(LENGTH, capacity, _KNOWN_TARGET, 0.0, _KNOWN_DISTRACTOR)
        # What is on the trajectory is the target; and it is in one place only, so the runner-up is not.
        self._learner = PnLearner(self.templates, lambda on_track, _: on_track, lambda on_track, _: ~on_track)
        around = [box.moved(x * box.width, y * box.height) for x in (-1, 0, 1) for y in (-1, 0, 1) if x or y]
        first, *others = descriptors(frame, np.array([box, *around]))
        self.templates.positives.add(first)
        for other in others:
            self.templates.negatives.add(other)
        self._recent = first.copy()
        self._usual_change = 0.2

    def support(self, pictures: Array) -> list[float]:
        """Return the memory's part of the evidence that each descriptor is of the target."""
        targets, _, distractors = self.templates.correlations(pictures).tolist()
        return [
            _TARGET_SUPPORT * target
            - _DISTRACTOR_DOUBT * distractor
            + _RECENT_SUPPORT * (1 - change)
            - _SURPRISE_DOUBT * max(math.log((change + _SURPRISE_FLOOR) / (self._usual_change + _SURPRISE_FLOOR)), 0.0)
            for target, distractor, change in zip(targets, distractors, self._changes(pictures))
        ]

    def follow(self, pictures: Array, sure: bool) -> None:
        """Keep up with the look of a held target, which is the first of the descriptors."""
        self._usual_change += _USUAL_CHANGE_RATE * (self._changes(pictures)[0] - self._usual_change)
        self._recent += np.float32(_RECENT_RATE if sure else _DOUBTFUL_RECENT_RATE) * (pictures[0] - self._recent)

    def learn(self, pictures: Array) -> None:
        """Store whichever of the target's and the runner-up's descriptors would not have been recognised."""
        self._learner.correct(pictures, _ON_TRACK)

    def state_dict(self) -> dict[str, Array]:
        """Return the descriptors."""
        return {'recent': self._recent, 'usual_change': np.array(self._usual_change), **self.templates.state_dict()}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        archive.fill('recent', self._recent, (-1, 1))
        self._usual_change = float(archive.take('usual_change', (), float, (0, 3)))
        self.templates.load_state_dict(archive)

    def _changes(self, pictures: Array) -> list[float]:
        length = math.sqrt(self._recent @ self._recent) + 1e-4
        return [max(1 - product / length, 0.0) for product in (pictures @ self._recent).tolist()]
