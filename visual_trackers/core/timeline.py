"""A camera's stamps, with their jitter, jumps and gaps, as a time that never runs backwards."""

from typing import NamedTuple

# Nanoseconds. Drivers' stamps step back, or stand still, for less than this without anything having happened.
_JITTER = 200_000_000
# A looping bag is back this near its start, even if the first frames of the new pass were dropped.
_NEAR_START = 500_000_000


class Moment(NamedTuple):
    """A frame's time in nanoseconds; whether its stamp jumped back; and whether that was to the first frame's."""

    time: int
    jumped: bool = False
    rewound: bool = False


class Timeline:
    """Time passes as the stamps say. Where they are zero, stuck or jump back, it passes as the frames arrive."""

    def __init__(self) -> None:
        self._first: int | None = None
        self._newest = self._time = self._arrival = self._advanced_at = 0

    def place(self, stamp: int, arrival: int) -> Moment:
        """Take the next frame's stamp, and its time of arrival on a steady clock."""
        waited, self._arrival = arrival - self._arrival, arrival
        if self._first is None:
            self._first = self._newest = self._time = stamp
            self._advanced_at = arrival
            return Moment(stamp)
        # Zero is a real time only on a clock that started there, as a simulator's does.
        unstamped = stamp == 0 and (self._first > _NEAR_START or self._newest == 0)
        jumped = not unstamped and stamp < self._newest - _JITTER
        if stamp > self._newest:
            self._time += stamp - self._newest
        elif unstamped or jumped or arrival - self._advanced_at > _JITTER:
            self._time += waited
        if jumped or stamp > self._newest:
            self._newest, self._advanced_at = stamp, arrival
        return Moment(self._time, jumped, jumped and stamp <= self._first + _NEAR_START)
