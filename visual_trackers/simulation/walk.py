"""The tracker, the locator and the follower in a closed loop with the world, without ROS, and how that went."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.depth import Depth, NoRangeError
from visual_trackers.core.estimate import Estimate, State
from visual_trackers.core.frame import Array, Frame, as_frame
from visual_trackers.robot.locating import LocatingSettings, Sighting, measure_range
from visual_trackers.robot.optics import Lens
from visual_trackers.robot.position_filter import Located, PositionFilter
from visual_trackers.robot.steering import Command, Steering, SteeringSettings
from visual_trackers.simulation.room import DURATION, PEOPLE
from visual_trackers.simulation.setup import LOCATING, RATE, STEERING
from visual_trackers.simulation.world import World
from visual_trackers.trackers import create_tracker

_LAST_SECONDS, _BEHIND, _MEASURED_RANGE = 2, 4.0, 5.0
_ON_PERSON_IOU, _MOVING = 0.25, 0.05


class Walk(NamedTuple):
    """Whether it ended behind the right person, and the longest drive after a stranger in seconds.

    `held` is the share of frames with the box on the right person. `errors` has a row for each position within 5 m:
    its error on the floor in metres, and the square of that in stated deviations.
    """

    right: bool
    astray: float
    held: float
    errors: Array


class Pursuit:
    """What the three nodes do with each image, starting on the person's true box."""

    def __init__(self, world: World, method: str, with_depth: bool, seed: int = 0) -> None:
        self._world, self._with_depth, self._time = world, with_depth, 0.0
        self._tracker, self._lens = create_tracker(method, seed=seed), Lens(world.calibration, rectified=False)
        self._filter, self._locating = PositionFilter(), LocatingSettings.from_values(LOCATING)
        self._steering, self._gains = Steering(), SteeringSettings.from_values(STEERING)
        self._tracker.init(self._look(), world.box_of(0) or ())

    def step(self) -> tuple[Frame, Estimate, Located | None, Command]:
        """Look, locate and steer."""
        frame, self._time = self._look(), self._time + 1 / RATE
        estimate, size = self._tracker.update(frame, self._time), self._world.size
        if not estimate.box:
            if not (command := self._steering.search(self._time, self._gains)):
                self._steering.stop()
            return frame, estimate, None, command or Command()
        located, sure = self._locate(frame, estimate.box), estimate.state is State.TRACKING
        metres = located.range if located else None
        return (
            frame,
            estimate,
            located,
            self._steering.follow(self._time, estimate.box, size, sure, metres, self._gains),
        )

    def _look(self) -> Frame:
        image, millimetres = self._world.see()
        return as_frame(image).with_depth(Depth.whole(millimetres, 0.001)) if self._with_depth else as_frame(image)

    def _locate(self, frame: Frame, box: Box) -> Located | None:
        sighting, camera, found = Sighting.of(box, self._world.size, self._lens), self._world.camera, None
        with suppress(NoRangeError):
            found = measure_range(sighting, partial(_depth_of, frame), camera, self._locating)
        with suppress(NoRangeError):
            return self._filter.update(self._time, sighting, found, camera, self._locating)
        return None


def run_walk(
    seed: int,
    method: str,
    with_depth: bool,
    seconds: float = DURATION,
    twin: bool = False,
    watch: Callable[[World, Frame, Estimate], None] = lambda *_: None,
) -> Walk:
    """Follow the first person of a seed's room. A command takes effect on the next frame."""
    with closing(World(seed, twin=twin)) as world:
        pursuit, command = Pursuit(world, method, with_depth, seed), Command()
        followed, errors, astray, longest = [], [], 0, 0
        for _ in range(round(seconds * RATE)):
            world.step(1 / RATE, command)
            frame, estimate, located, command = pursuit.step()
            watch(world, frame, estimate)
            followed.append(person := _person_in(world, estimate.box))
            # A stop pauses a drive after a stranger, and only the right person ends it.
            astray = 0 if person == 0 else astray + (bool(person) and max(map(abs, command)) > _MOVING)
            longest, distance = max(longest, astray), math.dist(world.robot[:2], world.people[0])
            if located and distance < _MEASURED_RANGE:
                error = located.position[:2] - world.people[0]
                errors.append((math.hypot(*error), error @ np.linalg.solve(located.covariance[:2, :2], error)))
    last = [person for person in followed[-_LAST_SECONDS * RATE :] if person is not None]
    right = last[-1:] == [0] and distance < _BEHIND
    return Walk(right, longest / RATE, followed.count(0) / len(followed), np.reshape(errors, (-1, 2)))


def _depth_of(frame: Frame) -> Depth:
    if not frame.depth:
        raise NoRangeError('there is no depth')
    return frame.depth


def _person_in(world: World, box: Box | None) -> int | None:
    """Return whom a box fits best, if anybody."""
    overlaps = [box.iou(true) if box and (true := world.box_of(person)) else 0.0 for person in range(PEOPLE)]
    return overlaps.index(max(overlaps)) if max(overlaps) > _ON_PERSON_IOU else None
