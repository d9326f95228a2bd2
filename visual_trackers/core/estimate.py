"""What a tracker says about one frame."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from visual_trackers.core.box import Box


class State(IntEnum):
    """Whether the target is held. The values are those of the `TrackedObject` message."""

    LOST = 0
    UNCERTAIN = 1
    TRACKING = 2


class Learning(NamedTuple):
    """The model's progress: whether it learned on this frame, how often so far, and what it holds."""

    learning: bool
    updates: int
    positives: int
    negatives: int
    details: Mapping[str, float]


class Estimate(NamedTuple):
    """The result for one frame. `box` is None exactly when `state` is LOST."""

    box: Box | None
    confidence: float
    state: State
    learning: Learning

    @property
    def angle(self) -> float:
        """How far the target has turned since the first box: radians, anticlockwise, from -pi to pi.

        The box stays upright, and bounds the turned target. A method that does not follow turns gives 0.
        """
        return self.learning.details.get('angle', 0.0)
