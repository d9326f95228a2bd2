"""Templates: descriptors of the target and of its distractors, learned under P-N constraints."""

import math

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.features.descriptors import LENGTH
from visual_trackers.learning.pn import PnLearner
from visual_trackers.learning.templates import NearestNeighbour

_KNOWN_TARGET = 0.8
_KNOWN_DISTRACTOR = 0.26
_SURPRISE_FLOOR = 0.07
_RECENT_RATE = 0.41
_UNCERTAIN_RECENT_RATE = 0.088
_SETTLED_RATE, _ROLL_BACK_SHARE = 0.2, 0.7
_USUAL_CHANGE_RATE = 0.047
_DETAIL_RATE, _MOST_DETAIL = 0.01, 0.2
_ON_TRACK = np.array([True, False])


class Templates:
    """Judges a descriptor against all that it has stored, and against the running mean of the last few frames."""

    def __init__(self, descriptors: Array, contrast: float, capacity: int) -> None:
        self.store = NearestNeighbour(LENGTH, capacity, _KNOWN_TARGET, 0.0, _KNOWN_DISTRACTOR)
        # What is on the trajectory is the target; and it is in one place only, so the second peak is not.
        self._learner = PnLearner(self.store, lambda on_track, _: on_track, lambda on_track, _: ~on_track)
        first, *others = descriptors
        self.store.positives.add(first)
        for other in others:
            self.store.negatives.add(other)
        self.recent, self._settled = first.copy(), first.copy()
        self._usual_change = 0.2
        self._usual_contrast = contrast

    def cues(self, descriptors: Array) -> list[tuple[float, ...]]:
        """Return each descriptor's cues from `template` to `change`."""
        usual = self._usual_change + _SURPRISE_FLOOR
        return [
            (target, early, target - distractor, 1 - change, math.log((change + _SURPRISE_FLOOR) / usual))
            for target, early, distractor, change in zip(
                *self.store.correlations(descriptors).tolist(), self._changes(descriptors)
            )
        ]

    def likeness(self, descriptors: Array) -> list[float]:
        """Return each descriptor's correlation with the target's recent look."""
        length = math.sqrt(self.recent @ self.recent) + 1e-4
        return [product / length for product in (descriptors @ self.recent).tolist()]

    def detail(self, contrast: float) -> float:
        """Return the cue `detail`: a finger or a wall has far less contrast than the target usually has."""
        return min(contrast - self._usual_contrast, _MOST_DETAIL)

    def settle(self, descriptor: Array) -> None:
        """Take a sure frame's descriptor."""
        self._settled += np.float32(_SETTLED_RATE) * (descriptor - self._settled)

    def roll_back(self) -> None:
        """Return most of the way to the look of the last sure frames: later ones often show an occluder."""
        self.recent += np.float32(_ROLL_BACK_SHARE) * (self._settled - self.recent)

    def expect_detail(self, detail: float, sure: bool) -> None:
        """Get used, slowly, to a held target's detail."""
        self._usual_contrast += _DETAIL_RATE * detail * sure

    def follow(self, descriptors: Array, sure: bool) -> None:
        """Keep up with the look of a held target, which is the first of the descriptors."""
        self._usual_change += _USUAL_CHANGE_RATE * (self._changes(descriptors)[0] - self._usual_change)
        self.recent += np.float32(_RECENT_RATE if sure else _UNCERTAIN_RECENT_RATE) * (descriptors[0] - self.recent)

    def learn(self, descriptors: Array) -> None:
        """Store whichever of the target's and the second peak's descriptors would not have been recognised."""
        self._learner.correct(descriptors, _ON_TRACK)

    def state_dict(self) -> dict[str, Array]:
        """Return the descriptors."""
        usual = {'usual_change': np.array(self._usual_change), 'usual_detail': np.array(self._usual_contrast)}
        return {'recent': self.recent, **usual, **self.store.state_dict()}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        archive.fill('recent', self.recent, (-1, 1))
        self._settled = self.recent.copy()
        self._usual_change = float(archive.take('usual_change', (), float, (0, 3)))
        self.store.load_state_dict(archive)
        if 'usual_detail' in archive:
            self._usual_contrast = float(archive.take('usual_detail', (), float, (-9, 9)))

    def _changes(self, descriptors: Array) -> list[float]:
        return [max(1 - likeness, 0.0) for likeness in self.likeness(descriptors)]
