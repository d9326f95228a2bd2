"""Whatever can be scored: one of our trackers, a peer's, or results recorded on a robot."""

from __future__ import annotations

import dataclasses
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.target import Target
from visual_trackers.core.tracker import Tracker
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.media.messages import estimate_of
from visual_trackers.media.sources.source import StampedFrame
from visual_trackers.trackers import config_type, create_tracker, warm_up

_ROUNDING = 10**6  # Stamps taken from a label file may be out by a millisecond.


class Follower(Protocol):
    """A contender at work on one sequence."""

    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float] | None:
        """Return the estimate for the next frame and its seconds, or None while there is none to score."""


class Contender(Protocol):
    """A recipe that can be sent to another process."""

    @property
    def name(self) -> str:
        """The name in tables and plots."""

    def describe(self) -> Mapping[str, Any]:
        """Return the resolved parameters."""

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Prepare for a sequence. `repeat` counts from 0, and varies the seed."""


class LiveFollower:
    """Runs a tracker from the first frame that it is given."""

    def __init__(self, tracker: Tracker) -> None:
        self._target = Target(tracker, '')

    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float]:
        """Start or update the tracker."""
        target = self._target
        if target.image_size[0]:
            target.follow(stamped.stamp, stamped.frame)
        else:
            target.start(stamped.stamp, stamped.frame, first_box)
        return target.estimate, target.seconds


@dataclass(frozen=True)
class Ours:
    """One of this package's trackers."""

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def describe(self) -> Mapping[str, Any]:
        """Return every parameter's value."""
        return dataclasses.asdict(config_type(self.name).from_values(self.parameters))

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Create the tracker with its kernels ready, so that compiling is never timed."""
        warm_up(self.name)
        seed = self.parameters.get('seed', 0) + repeat
        return LiveFollower(create_tracker(self.name, **{**self.parameters, 'seed': seed}))


@dataclass(frozen=True)
class Recorded:
    """A `TrackedObject` topic in the sequence's bag, or else its `messages` by stamp."""

    name: str
    messages: dict[int, Any] | None = None

    def describe(self) -> Mapping[str, Any]:
        """Return the topic, which is all that is known."""
        return {'topic': self.name}

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Read the topic."""
        from visual_trackers.media.outputs.bag_results import recorded_objects  # rosbags is slow to import.

        return _Replay(self.messages or recorded_objects(Path(sequence.footage), self.name))


class _Replay:
    """Gives each frame the latest result up to its stamp, as a consumer on the robot would have had it."""

    def __init__(self, messages: dict[int, Any]) -> None:
        self._messages = messages
        self._stamps = sorted(messages)

    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float] | None:
        if not (count := bisect_right(self._stamps, stamped.stamp + _ROUNDING)):
            return None
        message = self._messages[self._stamps[count - 1]]
        return estimate_of(message), message.processing_time * (stamped.stamp - self._stamps[count - 1] <= _ROUNDING)
