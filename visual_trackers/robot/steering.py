"""A proportional controller that keeps a box in the middle of the image, at the size it first had."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from visual_trackers.core.box import Box
from visual_trackers.core.parameters import Settings, parameter


@dataclass(frozen=True)
class SteeringSettings(Settings):
    """Gains and limits."""

    turn_gain: float = parameter(3.0, 'Radians a second for a target one image width off centre.', (0, 50), live=True)
    tilt: bool = parameter(False, 'A pan-tilt head: also command `angular.y`, and do not drive.', live=True)
    drive_while_tilting: bool = parameter(False, 'With `tilt`, drive too: the head is on a base.', live=True)
    drive_gain: float = parameter(1.0, 'Metres a second per unit of log size ratio. 0 only turns.', (0, 20), live=True)
    max_turn_rate: float = parameter(1.0, 'Limit on turning and tilting, in radians a second.', (0, 20), live=True)
    max_speed: float = parameter(0.3, 'Limit on driving, in metres a second.', (0, 10), live=True)


class Command(NamedTuple):
    """Velocities in ROS's body frame: a positive `yaw` turns left, and a positive `pitch` looks down."""

    forward: float = 0.0
    pitch: float = 0.0
    yaw: float = 0.0


def steer(view: Box, aspect: float, wanted_height: float | None, settings: SteeringSettings) -> Command:
    """Return the command for a box given in shares of the image, whose height is `aspect` times its width.

    Without a wanted height it only turns.
    """
    x, y = view.centre
    has_wheels = settings.drive_while_tilting or not settings.tilt
    too_far = math.log(wanted_height / view.height) if wanted_height and has_wheels else 0.0
    return Command(
        _limited(settings.drive_gain * too_far, settings.max_speed),
        _limited(settings.turn_gain * (y - 0.5) * aspect * settings.tilt, settings.max_turn_rate),
        _limited(settings.turn_gain * (0.5 - x), settings.max_turn_rate),
    )


def _limited(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
