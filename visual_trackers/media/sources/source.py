"""What every source of frames offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from visual_trackers.core.frame import Frame

NANOSECONDS = 10**9
DEFAULT_RATE = 30.0


class StampedFrame(NamedTuple):
    """A frame, its time in nanoseconds, and the camera's coordinate frame if that is known.

    `position` counts from 0, and passes over a damaged frame's, so that labels keep their frames.
    """

    position: int
    stamp: int
    frame: Frame
    frame_id: str = ''


class Source(ABC):
    """Frames that can be streamed any number of times, in constant memory.

    `count` is an estimate for progress bars. `recorded_stamps` is false where stamps start from zero.
    A `live` source never ends.
    """

    count: int | None = None
    rate: float = DEFAULT_RATE
    recorded_stamps = False
    live = False

    @abstractmethod
    def __iter__(self) -> Iterator[StampedFrame]:
        """Stream the frames from the start."""

    def stamp_of(self, index: int) -> int:
        """Return the time of a frame, counting from 0, at the nominal rate."""
        return round(index * NANOSECONDS / self.rate)
