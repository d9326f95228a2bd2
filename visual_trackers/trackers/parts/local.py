"""The frame loop of trackers that search near the last box: locate, judge, then learn if sure."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Frame
from visual_trackers.core.parameters import Value, parameter
from visual_trackers.core.tracker import Track, TrackerConfig
from visual_trackers.trackers.parts.geometry import BoxBounds
from visual_trackers.trackers.parts.likeness import Likeness
from visual_trackers.trackers.parts.presence import Presence
from visual_trackers.trackers.parts.sweep import Sweep

_WEAK_FRAMES_TO_LOSS = 3
_FAR_MATCH_WEIGHT = 0.85
_USUAL_SCORE_RATES = {State.TRACKING: 0.11, State.UNCERTAIN: 0.012}


@dataclass(frozen=True)
class LocalConfig(TrackerConfig):
    """Thresholds on a match's score, as shares of its usual score while tracking."""

    learn_threshold: float = parameter(0.42, 'Below this share of the usual score, stop learning.', (0, 1), live=True)
    lost_threshold: float = parameter(0.38, 'Three frames below this share are a loss.', (0, 1), live=True)
    found_threshold: float = parameter(0.54, 'Share of the usual score that ends a loss.', (0, 2), live=True)


NEVER_LOST: dict[str, Value] = {'learn_threshold': 0.0, 'lost_threshold': 0.0}
LocalConfigT = TypeVar('LocalConfigT', bound=LocalConfig)


class LocalTrack(Track[LocalConfigT]):
    """Runs a method's `locate` and `learn`, and decides from its scores whether the target is there.

    While lost, it looks where the target was last seen and at one more place per frame.
    A `likeness_power` above 0 makes the pixels bear the method's score out.
    """

    def __init__(self, config: LocalConfigT, frame: Frame, box: Box, likeness_power: float = 0.0) -> None:
        super().__init__(config, frame, box)
        self.updates = 1
        self._bounds = BoxBounds(frame, box)
        self._usual_score = 0.0
        self._sweep: Sweep | None = None
        self._presence = Presence(_WEAK_FRAMES_TO_LOSS)
        self._likeness, self._likeness_power = Likeness(frame, box) if likeness_power else None, likeness_power
        self._last_credible = box

    @abstractmethod
    def locate(self, frame: Frame, near: Box) -> tuple[Box, float]:
        """Return the best match near a box, and a score that is about 0 for unrelated pictures."""

    @abstractmethod
    def learn(self, frame: Frame, box: Box) -> None:
        """Learn that the target is at this box, which is the latest match."""

    @abstractmethod
    def model_statistics(self) -> tuple[int, int, Mapping[str, float]]:
        """Return the positives and negatives that the model holds, and the method's own figures."""

    def refine(self, frame: Frame, box: Box) -> Box:
        """Improve a trusted match before it is learned, for instance its size."""
        return box

    def expect_score(self, score: float) -> None:
        """Set the score that a good match is expected to have, until real ones are seen."""
        self._usual_score = max(score, 0.02)

    def update(self, frame: Frame) -> Estimate:
        """Find the target in the next frame."""
        config = self.config
        box, score = self._match(frame, self.box)
        if self._sweep and score < config.found_threshold * self._usual_score:
            box, _ = self.locate(frame, next(self._sweep))
            box, score = self._match(frame, self._bounds.confine(box))
            score *= _FAR_MATCH_WEIGHT
        share = max(score / max(self._usual_score, 1e-6), 0.0)
        state = self._presence.step(
            weak=share < config.lost_threshold,
            learnable=share >= config.learn_threshold,
            matched=share >= config.found_threshold,
        )
        if state is State.LOST:
            self.box = self._last_credible
            self._sweep = self._sweep or Sweep((frame.width, frame.height), self.box)
        else:
            self._sweep = None
            self.box = self._bounds.confine(self.refine(frame, box) if state is State.TRACKING else box)
            self._last_credible = self._last_credible if self._presence.weak_frames else self.box
            self._usual_score += _USUAL_SCORE_RATES[state] * (score - self._usual_score)
        if state is State.TRACKING:
            self.learn(frame, self.box)
            if self._likeness:
                self._likeness.learn()
            self.updates += 1
        learning = Learning(state is State.TRACKING, self.updates, *self.model_statistics())
        confidence = 1 / (1 + math.exp(8 * (config.learn_threshold - share)))
        return Estimate(None if state is State.LOST else self.box, confidence, state, learning)

    def _match(self, frame: Frame, near: Box) -> tuple[Box, float]:
        box, score = self.locate(frame, near)
        if self._bounds.has_left(box):
            return box, 0.0
        return box, score * self._likeness.measure(frame, box) ** self._likeness_power if self._likeness else score
