"""Depth as a cue: the target is where its range has got to, what is nearer hides it, and its size follows range.

There is no labelled footage with depth to fit this on, so its evidence is set by hand and added to the network's.
It only ever counts against a box, since a stranger may be at the target's range too.
"""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.depth import NoRangeError, is_reading
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.observation import Observation
from visual_trackers.features.standing import standing_objects
from visual_trackers.features.surfaces import range_of
from visual_trackers.trackers.fusion.pose import Pose

_ACROSS, _DOWN = np.linspace(0.1, 0.9, 9), np.linspace(0.08, 0.85, 9)  # Shares of a box, short of the floor.
# A body and its noise reach this many metres, and this share of its range, to either side of that range.
_THICKNESS, _NOISE = 0.1, 0.07
_SPEED = 1.5  # Metres a second by which a range may leave its prediction.
# Seconds.
_FRESH, _STALE, _BARRIER_LIFE = 0.4, 4.0, 2.5
_RATE_TIME = 0.3
# Log odds.
_ABSENT, _MISSIZED = 8.0, 5.0
_SIZE_TOLERANCE = 0.25  # As a logarithm.
_HIDING = 0.15  # The share of a box, beyond the usual, that something nearer must take.
_LEARNING_RATE, _SIZE_GAIN = 0.03, 0.3


class Reading(NamedTuple):
    """A box's range, which is 0 if unknown, the shares of it that are at that range and nearer, and their evidence."""

    range: float = 0.0
    fill: float = 0.0
    nearer: float = 0.0
    evidence: float = 0.0


class Ranging(NamedTuple):
    """The target's last `range` and its `rate`, `unseen` seconds ago. `size` is its side in pixels at one metre.

    `fill` and `nearer` are the usual ones. Nothing up to the `barrier` is the target, for `barrier_left` more seconds.
    """

    range: float = 0.0
    rate: float = 0.0
    unseen: float = 0.0
    size: float = 0.0
    fill: float = 1.0
    nearer: float = 0.0
    barrier: float = 0.0
    barrier_left: float = 0.0

    @classmethod
    def first(cls, frame: Frame, pose: Pose) -> Ranging:
        """Start on a box that surely holds the target. The range stays unknown if depth leaves it open."""
        if depth := frame.depth:
            with suppress(NoRangeError):
                found = range_of(depth, pose.bounds, (frame.width, frame.height))
                started = cls(found, size=found * pose.box.side)
                _, fill, nearer, _ = started.read(frame, pose)
                return started._replace(fill=fill, nearer=nearer) if fill else cls()
        return cls()

    def predicted(self, seconds: float) -> Ranging:
        """Move on in time."""
        if not self.range:
            return self
        return self._replace(unseen=self.unseen + seconds, barrier_left=self.barrier_left - seconds)

    def read(self, frame: Frame, pose: Pose) -> Reading:
        """Look for the target's surface in a box. A hole may be the target, so it never counts against it."""
        if not (frame.depth and self.range):
            return Reading()
        inside, (low, high) = np.sort(_samples(frame, pose.bounds), axis=None), self._band()
        start, end, readable = inside.searchsorted((low, high, math.inf)).tolist()
        # The target stands before its background, so it is among the nearer of the possible readings.
        own = inside.item(start + (end - start) // 4) if end > start else 0.0
        reach, count = _reach(own), len(inside)
        first, last = inside.searchsorted((own - reach, own + reach)).tolist() if own else (start, start)
        fill = (last - first) / count
        support = (fill + 1 - readable / count) / self.fill
        evidence = -_ABSENT * min(max((0.5 - support) / 0.3, 0), 1)
        if fill < 0.3 * self.fill:
            return Reading(0.0, fill, first / count, evidence)
        own = inside.item((first + last) // 2)
        evidence -= _MISSIZED * min(max(abs(math.log(own * pose.box.side / self.size)) - _SIZE_TOLERANCE, 0) * 2, 1)
        return Reading(own, fill, first / count, evidence)

    def places(self, observation: Observation, shape: Box) -> list[Box]:
        """Return where to search: the objects that are about as tall as the target, at the size that it would have."""
        if not (observation.frame.depth and self.range):
            return []
        boxes = []
        for box, metres in observation.once(standing_objects, lambda: standing_objects(observation.frame)):
            zoom = self.size / metres / shape.side
            if abs(math.log(box.height / zoom / shape.height)) < 2 * _SIZE_TOLERANCE:
                boxes.append(Box.around(box.centre[0], box.y + zoom * shape.height / 2, *shape.scaled(zoom, zoom)[2:]))
        return boxes

    def hides(self, reading: Reading) -> bool:
        """Say whether something stands before the target."""
        return reading.nearer > self.nearer + _HIDING

    def sized(self, box: Box, reading: Reading) -> Box:
        """Draw a box towards the size that its range implies, and all the way if it is partly hidden."""
        if not reading.range:
            return box
        zoom = (self.size / reading.range / box.side) ** (1 if self.hides(reading) else _SIZE_GAIN)
        return box.scaled(zoom, zoom)

    def held(self, frame: Frame, pose: Pose, reading: Reading, learning: bool) -> Ranging:
        """Take a frame on which the target is held."""
        if not reading.range:
            return self.first(frame, pose) if learning and (not self.range or self.unseen > _STALE) else self
        step = (reading.range - self.range) / max(self.unseen, 1e-3)
        rate = self.rate - math.expm1(-self.unseen / _RATE_TIME) * (step - self.rate) if self.unseen < _FRESH else 0.0
        share = _LEARNING_RATE * learning
        return Ranging(
            reading.range,
            rate,
            0.0,
            self.size + share * (reading.range * pose.box.side - self.size),
            self.fill + share * (reading.fill - self.fill),
            self.nearer + share * (reading.nearer - self.nearer),
        )

    def lost(self, frame: Frame, expected: Box) -> Ranging:
        """Note what stands before the expected box. That stays ruled out while the possible ranges widen."""
        if not (frame.depth and self.range) or self.unseen > _STALE:
            return self
        inside = _samples(frame, expected)
        nearer = inside[inside < self.range - 2 * _reach(self.range)]
        if len(nearer) < (self.nearer + _HIDING) * inside.size:
            return self
        return self._replace(barrier=(float(np.median(nearer)) + self.range) / 2, barrier_left=_BARRIER_LIFE)

    def _band(self) -> tuple[float, float]:
        """Return the nearest and the farthest that the target can be."""
        expected = self.range + self.rate * min(self.unseen, _FRESH)
        reach = _reach(expected) + _SPEED * self.unseen
        return max(expected - reach, self.barrier * (self.barrier_left > 0)), expected + reach


def _reach(metres: float) -> float:
    return _THICKNESS + _NOISE * metres


def _samples(frame: Frame, box: Box) -> Array:
    """Return a grid of metres over a box, with NaN where there is no reading."""
    assert frame.depth
    readings, (x, y, width, height) = frame.depth.readings, frame.depth.place(box, (frame.width, frame.height))
    rows, columns = y + height * _DOWN, x + width * _ACROSS
    on_rows, on_columns = (rows >= 0) & (rows < readings.shape[0]), (columns >= 0) & (columns < readings.shape[1])
    grid = (
        readings[(rows * on_rows).astype(int)[:, None], (columns * on_columns).astype(int)].astype(float)
        * frame.depth.metres
    )
    return np.where(is_reading(grid) & on_rows[:, None] & on_columns, grid, np.nan)
