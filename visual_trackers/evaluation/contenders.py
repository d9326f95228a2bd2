"""Whatever can be scored: one of our trackers, a peer's, or results in a bag or a file."""

from __future__ import annotations

import dataclasses
import logging
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from visual_trackers.core.box import Box
from visual_trackers.core.errors import FileError
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.target import Target
from visual_trackers.core.tracker import Tracker
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.media.labels.labels import Labels
from visual_trackers.media.labels.reading import read_labels
from visual_trackers.media.messages import estimate_of
from visual_trackers.media.sources.source import DEFAULT_RATE, StampedFrame
from visual_trackers.trackers import config_type, create_tracker, warm_up

_ROUNDING = 10**6  # Stamps taken from a label file may be out by a millisecond.
_log = logging.getLogger(__name__)


class Follower(ABC):
    """A contender at work on one sequence."""

    @abstractmethod
    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float] | None:
        """Return the estimate for the next frame and its seconds, or None while there is none to score."""

    def finish(self) -> None:  # noqa: B027
        """Raise if the results turn out not to fit the frames."""


class Contender(Protocol):
    """A recipe that can be sent to another process."""

    @property
    def name(self) -> str:
        """The name in tables and plots."""

    def describe(self) -> Mapping[str, Any]:
        """Return the resolved parameters."""

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Prepare for a sequence. `repeat` counts from 0, and varies the seed."""


class LiveFollower(Follower):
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
    """One of this package's trackers. One of several settings has a name such as `kcf:cells=20`."""

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def method(self) -> str:
        """The tracker's own name."""
        return self.name.partition(':')[0]

    def describe(self) -> Mapping[str, Any]:
        """Return every parameter's value."""
        return dataclasses.asdict(config_type(self.method).from_values(self.parameters))

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Create the tracker with its kernels ready, so that compiling is never timed."""
        warm_up(self.method)
        seed = self.parameters.get('seed', 0) + repeat
        return LiveFollower(create_tracker(self.method, **{**self.parameters, 'seed': seed}))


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
        from visual_trackers.media.labels.recorded import recorded_objects  # rosbags is slow to import.

        return _Replay(self.messages or recorded_objects(Path(sequence.footage), self.name))


class _Replay(Follower):
    """Gives each frame the latest result up to its stamp, as a consumer on the robot would have had it."""

    def __init__(self, messages: dict[int, Any]) -> None:
        self._messages = messages
        self._stamps = sorted(messages)

    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float] | None:
        if not (count := bisect_right(self._stamps, stamped.stamp + _ROUNDING)):
            return None
        message = self._messages[self._stamps[count - 1]]
        return estimate_of(message), message.processing_time * (stamped.stamp - self._stamps[count - 1] <= _ROUNDING)


@dataclass(frozen=True)
class ResultFile:
    """Any tracker's boxes, in a layout that labels may have. A folder holds SEQUENCE.csv or SEQUENCE.txt for each."""

    name: str
    path: Path

    def describe(self) -> Mapping[str, Any]:
        """Return the file's name, which is all that is known."""
        return {'file': self.name}

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Read the file."""
        path, name = self.path, sequence.name.partition('#')[0]
        if path.is_dir():
            files = [path / f'{stem}{suffix}' for stem in (sequence.name, name) for suffix in ('.csv', '.txt')]
            path = next(filter(Path.exists, files), files[0])
        if path.exists() and Path(sequence.labels.origin).exists() and path.samefile(sequence.labels.origin):
            raise FileError(f'{path} is given both as the labels and as the results')
        return _Reading(list(_read_results(path, path.exists() and path.stat().st_mtime_ns).values()), sequence)


@lru_cache(maxsize=4)
def _read_results(path: Path, _changed: int) -> dict[str, Labels]:
    """Read a file once for all the people of a crowd."""
    return read_labels(path, results=True)


class _Reading(Follower):
    """Follows the file's track that starts on the first box. A frame without a row counts as lost."""

    def __init__(self, tracks: list[Labels], sequence: LabelledSequence) -> None:
        self._tracks, self._sequence = tracks, sequence
        self._frames = self._missing = 0

    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float]:
        def overlap(track: Labels) -> float:
            box = None if (row := track.row_at(stamped, DEFAULT_RATE)) is None else track.box(row)
            return box.iou(first_box) if box else 0.0

        if not self._frames:
            self._track = max(self._tracks, key=overlap).fitted_to(len(self._sequence.labels.keys))
        row, confidences = self._track.row_at(stamped, DEFAULT_RATE), self._track.confidences
        self._frames, self._missing = self._frames + 1, self._missing + (row is None)
        box = None if row is None else self._track.box(row)
        confidence = float(box is not None) if row is None or confidences is None else float(confidences[row])
        return Estimate(box, confidence, State.TRACKING if box else State.LOST, Learning(False, 0, 0, 0, {})), 0.0

    def finish(self) -> None:
        origin, labels = self._track.origin, self._sequence.labels
        if self._missing == self._frames:
            raise FileError(f'no row of {origin} matches a frame of {self._sequence.footage}')
        if self._track.every_frame and labels.every_frame and len(self._track.keys) != len(labels.keys):
            raise FileError(f'{origin} has {len(self._track.keys)} rows, but there are {len(labels.keys)} frames')
        if self._missing and len(self._tracks) == 1:
            _log.warning('%s has no row for %d of %d frames, which count as lost', origin, self._missing, self._frames)
