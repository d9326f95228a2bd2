"""The scene as the camera moves over it, and whether it is still the one in which the target was last seen."""

from __future__ import annotations

import math
from typing import NamedTuple

from visual_trackers.core.frame import Frame
from visual_trackers.core.observation import Observation
from visual_trackers.trackers.parts.camera_motion import CameraMotion, Thumbnail, camera_motion, thumbnail_of

_RECOGNISED, _UNRELATED = 0.19, 0.13  # Peaks of phase correlation.
_USUAL_RATE = 0.2
_PERIOD_RATE = 0.2
_MOST_STEPS = 8


class Scene(NamedTuple):
    """A frame's thumbnail, the camera's motion to it, and how many of the camera's periods that took.

    `familiar` is its likeness to the `reference`, the last frame that surely showed the target, and `travel` the
    shift since then. `light` is the usual brightness.
    """

    thumbnail: Thumbnail
    reference: Thumbnail | None
    light: float
    camera: CameraMotion = CameraMotion(0.0, 0.0, 1.0)
    travel: tuple[float, float] = (0.0, 0.0)
    familiar: float = 1.0
    stamp: float | None = None
    period: float = 0.0
    steps: int = 1
    usual_continuity: float = 0.5

    @classmethod
    def first(cls, frame: Frame) -> Scene:
        """Start on the frame of the first box."""
        thumbnail = thumbnail_of(frame)
        return cls(thumbnail, thumbnail, thumbnail.light)

    @property
    def light_change(self) -> float:
        """How much brighter or darker the frame is than usual, as a logarithm."""
        return min(abs(self.thumbnail.light - self.light), 1.0) if self.reference else 0.0

    @property
    def cut(self) -> bool:
        """Whether the frame has nothing in common with the one before."""
        return self.camera.continuity < _UNRELATED

    @property
    def strange(self) -> float:
        """From 0 to 1: how surely this is another scene. A camera whose frames never match can tell nothing."""
        telling = (self.usual_continuity - _RECOGNISED) / _RECOGNISED
        return min(max((_RECOGNISED - self.familiar) / (_RECOGNISED - _UNRELATED), 0), 1) * min(max(telling, 0), 1)

    def next(self, observation: Observation, lost: bool) -> Scene:
        """Move on to a frame. When the camera turns back to a lost target, the reference undoes the drift."""
        frame, stamp = observation.frame, observation.stamp
        thumbnail = observation.once(Thumbnail, lambda: thumbnail_of(frame))

        def motion_from(before: Thumbnail) -> CameraMotion:
            # The entry holds `before`, so that its id stays its own.
            return observation.once(id(before), lambda: (camera_motion(before, thumbnail, frame), before))[0]

        dx, dy, familiar = camera = motion_from(self.thumbnail)
        x, y = self.travel
        if self.reference is not self.thumbnail:
            whole_x, whole_y, familiar = motion_from(self.reference) if self.reference else (0.0, 0.0, 0.0)
            if lost and familiar > _RECOGNISED:
                # Phase correlation cannot tell shifts that are a whole image apart.
                dx += math.remainder(whole_x - x - dx, frame.width)
                dy += math.remainder(whole_y - y - dy, frame.height)
        elapsed = 0.0 if stamp is None or self.stamp is None else max(stamp - self.stamp, 0.0)
        steps = min(max(round(elapsed / self.period), 1), _MOST_STEPS) if self.period else 1
        period = self.period or elapsed
        if elapsed:  # A long step is taken as dropped frames, and hardly changes the period.
            period += _PERIOD_RATE * (min(elapsed, 1.5 * period) - period)
        camera = CameraMotion(dx, dy, camera.continuity)
        moved = (camera, (x + dx, y + dy), familiar, stamp, period, steps)
        return Scene(thumbnail, self.reference, self.light, *moved, self.usual_continuity)

    def with_target(self) -> Scene:
        """Make this frame the reference."""
        light = self.light + (_USUAL_RATE if self.reference else 1) * (self.thumbnail.light - self.light)
        usual = self.usual_continuity + _USUAL_RATE * (self.camera.continuity - self.usual_continuity)
        return self._replace(reference=self.thumbnail, light=light, travel=(0.0, 0.0), usual_continuity=usual)
