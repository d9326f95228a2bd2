"""A proportional controller that keeps a target in the middle of the image, at a steady distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Size, same_shape
from visual_trackers.core.parameters import Settings, parameter

_EDGE = 0.03  # The share of the image within which a box touches its border.
_FIRST_STEP, _LONGEST_STEP = 1 / 30, 0.2  # Seconds.
_HIDDEN_TIME = 3.0
_YAW_RATE = 0.15  # A frame.


@dataclass(frozen=True)
class SteeringSettings(Settings):
    """Gains and limits."""

    turn_gain: float = parameter(3.0, 'Radians a second for a target one image width off centre.', (0, 50), live=True)
    tilt: bool = parameter(False, 'A pan-tilt head: also command `angular.y`, and do not drive.', live=True)
    drive_while_tilting: bool = parameter(False, 'With `tilt`, drive too: the head is on a base.', live=True)
    distance: float = parameter(
        0.0, 'Metres to keep from a target that has a range. 0: as when it was first seen.', (0, 1000), live=True
    )
    drive_gain: float = parameter(
        1.0,
        'Metres a second per metre too far, or without a range per unit of log size ratio. 0 only turns.',
        (0, 20),
        live=True,
    )
    max_turn_rate: float = parameter(1.0, 'Limit on turning and tilting, in radians a second.', (0, 20), live=True)
    max_speed: float = parameter(0.3, 'Limit on driving, in metres a second.', (0, 10), live=True)
    max_acceleration: float = parameter(1.0, 'Limit on changes of speed, in m/s^2.', (0.01, 1000), live=True)
    max_turn_acceleration: float = parameter(10.0, 'Limit on changes of turning, in rad/s^2.', (0.01, 1000), live=True)
    search_time: float = parameter(
        1.0, 'Seconds for which to turn after a target that has left the picture. 0: stop.', (0, 30), live=True
    )
    scan_rate: float = parameter(
        0.0,
        'Radians a second at which to look round for a lost target until it is found. 0: wait.',
        (0, 20),
        live=True,
    )


class Command(NamedTuple):
    """Velocities in ROS's body frame: a positive `yaw` turns left, and a positive `pitch` looks down."""

    forward: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0


class Steering:
    """Steers after one target. Times are in seconds."""

    def __init__(self) -> None:
        self._view, self._size = Box(0.5, 0.5, 0, 0), (0, 0)
        self._wanted_height = self._first_range = self._usual_yaw = 0.0
        self._seen_at = -math.inf
        self.stop()

    def stop(self) -> None:
        """Note that the robot has been told to stop, so that it gathers speed anew."""
        self._last, self._last_at = Command(), math.inf

    def follow(
        self, time: float, box: Box, size: Size, sure: bool, metres: float | None, settings: SteeringSettings
    ) -> Command:
        """Return the command for a box on an image of some size, and its range if that is known."""
        view = box.zoomed(1 / size[0], 1 / size[1])
        if not self._wanted_height:
            self._wanted_height = view.height
        elif not same_shape(size, self._size):  # A crop changes the target's share of the image, but not its distance.
            self._wanted_height *= view.height / self._view.height
        self._view, self._size, self._seen_at = view, size, time
        too_far = math.log(self._wanted_height / view.height)
        if metres and sure:
            self._first_range = self._first_range or metres * view.height / self._wanted_height
            wanted = settings.distance or self._first_range
            # Should the range fail, the box's height holds the same distance.
            too_far, self._wanted_height = metres - wanted, view.height * metres / wanted
        # An uncertain box may be part of the target or something else, so it is only turned to.
        drives = sure and (settings.drive_while_tilting or not settings.tilt)
        wanted_command = self._towards(settings.drive_gain * too_far * drives, *view.centre, settings)
        command = self._eased(time, wanted_command, settings)
        self._usual_yaw += _YAW_RATE * (command.yaw - self._usual_yaw)
        return command

    def search(self, time: float, settings: SteeringSettings) -> Command | None:
        """Return a turn towards the edge by which a lost target has just left, or else a scan, or nothing."""
        x, y, width, height = self._view
        left, right, top, bottom = (gap < _EDGE for gap in (x, 1 - x - width, y, 1 - y - height))
        across, down = right - left, (bottom - top) * settings.tilt
        away = time - self._seen_at
        if 0 <= away < settings.search_time and (across or down):
            wanted = self._towards(0.0, 0.5 + across / 2, 0.5 + down / 2, settings)
        elif not (settings.scan_rate and 0 <= away < math.inf):
            return None
        elif across or away > _HIDDEN_TIME:
            wanted = Command(yaw=math.copysign(settings.scan_rate, -across or self._usual_yaw))
        else:  # A hidden target mostly comes out where it was heading.
            wanted = Command(yaw=self._usual_yaw * (1 - away / _HIDDEN_TIME))
        self._last = self._last._replace(forward=0.0)
        return self._eased(time, wanted, settings)

    def _towards(self, forward: float, x: float, y: float, settings: SteeringSettings) -> Command:
        """Turn to a place in shares of the image."""
        down = (y - 0.5) * self._size[1] / self._size[0] * settings.tilt
        return Command(forward, settings.turn_gain * down, settings.turn_gain * (0.5 - x))

    def _eased(self, time: float, wanted: Command, settings: SteeringSettings) -> Command:
        """Keep a command within the limits on speed and acceleration."""
        step = min(time - self._last_at, _LONGEST_STEP) if time >= self._last_at else _FIRST_STEP
        turning = (settings.max_turn_rate, settings.max_turn_acceleration)
        limits = ((settings.max_speed, settings.max_acceleration), turning, turning)
        speeds = [
            _limited(last + _limited(speed - last, change * step), most)
            for last, speed, (most, change) in zip(self._last, wanted, limits)
        ]
        self._last, self._last_at = Command(*speeds), time
        return self._last


def _limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
