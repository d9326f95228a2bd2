"""The scene as the camera moves over it, and whether it is still the one in which the target was last seen."""

from __future__ import annotations

import math
from typing import NamedTuple

from visual_trackers.core.frame import Frame
from visual_trackers.core.observation import Observation
from visual_trackers.features.preview import Thumbnail, thumbnail_of
from visual_trackers.trackers.parts.camera_motion import SAME_SCENE, CameraMotion, camera_motion, camera_shift
from visual_trackers.trackers.parts.exposure import Exposure, Gains, light_change

# Peaks of phase correlation. Two portraits match a little, so less is asked of a cut where frames usually match well.
_UNRELATED, _DOUBTFUL, _UNRELATED_SHARE = 0.13, 0.06, 0.24
_CUT_PATH = 0.25  # Image widths by which the camera may have moved between frames that do not match.
_USUAL_RATE = 0.2
_FAR, _WIDEST_MATCH = 2.0, 0.7  # Image widths.
_PERIOD_RATE = 0.2
_MOST_STEPS = 8
_USUAL_PERIOD = 1 / 30


class Clock(NamedTuple):
    """A frame's stamp, the camera's period, and how many periods have passed since the frame before."""

    stamp: float | None = None
    period: float = 0.0
    steps: int = 1

    @property
    def elapsed(self) -> float:
        """Seconds since the frame before."""
        return self.steps * (self.period or _USUAL_PERIOD)

    def next(self, stamp: float | None) -> Clock:
        """Move on to a stamp. Without stamps, frames are evenly spaced."""
        elapsed = 0.0 if stamp is None or self.stamp is None else max(stamp - self.stamp, 0.0)
        steps = min(max(round(elapsed / self.period), 1), _MOST_STEPS) if self.period else 1
        period = self.period or elapsed
        if elapsed:  # A long step is taken as dropped frames, and hardly changes the period.
            period += _PERIOD_RATE * (min(elapsed, 1.5 * period) - period)
        return Clock(stamp, period, steps)


class Sighted(NamedTuple):
    """The last frame that surely showed the target, with the usual brightness and continuity up to then."""

    thumbnail: Thumbnail
    light: float
    continuity: float


class Scene(NamedTuple):
    """A frame's thumbnail, and the camera's motion to it. The camera has rolled by `upright` in all.

    `familiar` is its likeness to the frame that was `sighted`, and `travel` the shift since then. The scene is `broken`
    if some frame in between had nothing in common with the one before, and `severed` if that ended a held track.
    While the target is lost, the camera's path is `reckoned` in pixels from the last frame that was familiar.
    """

    thumbnail: Thumbnail
    sighted: Sighted | None
    exposure: Exposure
    camera: CameraMotion = CameraMotion()
    clock: Clock = Clock()
    upright: float = 0.0
    travel: tuple[float, float] = (0.0, 0.0)
    familiar: float = 1.0
    broken: bool = False
    severed: bool = False
    reckoned: float = 0.0

    @classmethod
    def first(cls, frame: Frame) -> Scene:
        """Start on the frame of the first box."""
        thumbnail = thumbnail_of(frame)
        return cls(thumbnail, Sighted(thumbnail, thumbnail.light, 0.5), Exposure(thumbnail.light))

    @property
    def light_change(self) -> float:
        """How much brighter or darker the frame is than usual, as a logarithm, beyond what exposure explains."""
        return min(abs(self._light - self.sighted.light), 1.0) if self.sighted else 0.0

    @property
    def noise(self) -> float:
        """The sensor's noise over the picture's brightness."""
        return self.thumbnail.noise / math.exp(self.thumbnail.light)

    @property
    def cut(self) -> bool:
        """Whether the frame has nothing in common with the one before."""
        return self.camera.continuity < self._unrelated

    @property
    def strange(self) -> float:
        """From 0 to 1: how surely this is another scene. A camera whose frames never match can tell nothing."""
        if not self.sighted:
            return 1.0
        telling = (self.sighted.continuity - SAME_SCENE) / SAME_SCENE * self.broken
        return min(max(1 - (self.familiar - self._unrelated) / _DOUBTFUL, 0), 1) * min(max(telling, 0), 1)

    @property
    def far(self) -> bool:
        """Whether the camera has turned so far since the target was sighted that it may as well be anywhere."""
        return bool(self.sighted) and abs(self.travel[0]) > _FAR * self.thumbnail.size[0]

    @property
    def elsewhere(self) -> float:
        """How `strange` a scene is that went with the target at a stroke. A turn away loses the target first."""
        return self.strange if self.severed or not self.sighted else 0.0

    @property
    def _unrelated(self) -> float:
        return max(_UNRELATED, _UNRELATED_SHARE * self.sighted.continuity if self.sighted else 0.0)

    @property
    def _light(self) -> float:
        return self.thumbnail.light + self.exposure.logs[1]

    def next(self, observation: Observation, lost: bool) -> Scene:
        """Move on to a frame. When the camera turns back to a lost target, the sighted frame undoes the drift."""
        frame, before, sighted = observation.frame, self.thumbnail, self.sighted
        thumbnail = observation.once(Thumbnail, lambda: thumbnail_of(frame))

        def compare() -> tuple[CameraMotion, Gains, Thumbnail]:
            camera = camera_motion(before, thumbnail)
            return camera, light_change(before, thumbnail, camera), before  # So that its id stays its own.

        camera, change, _ = observation.once(id(before), compare)
        (x, y), familiar = self.travel, camera.continuity if sighted else 0.0
        if sighted and sighted.thumbnail is not before:
            whole_x, whole_y, familiar, *_ = camera_shift(sighted.thumbnail, thumbnail)
            if lost and familiar > SAME_SCENE:
                camera = camera._replace(
                    dx=_unwrapped(whole_x, x + camera.dx, frame.width) - x,
                    dy=_unwrapped(whole_y, y + camera.dy, frame.height) - y,
                )
        cut, away = camera.continuity < self._unrelated, familiar < self._unrelated + _DOUBTFUL
        path = self.reckoned + math.hypot(camera.dx, camera.dy) + cut * _CUT_PATH * frame.width
        return Scene(
            thumbnail,
            sighted,
            self.exposure.next(change, thumbnail.light, lost),
            camera,
            self.clock.next(observation.stamp),
            self.upright + camera.roll * (not lost),
            (x + camera.dx, y + camera.dy),
            familiar,
            (self.broken and away) or cut,
            (self.severed and away) or (cut and not lost),
            path if lost and familiar <= SAME_SCENE else 0.0,
        )

    def with_target(self) -> Scene:
        """Note that this frame surely shows the target."""
        _, light, usual = self.sighted or (None, self._light, 0.5)
        light, usual = (
            light + _USUAL_RATE * (self._light - light),
            usual + _USUAL_RATE * (self.camera.continuity - usual),
        )
        return Scene(self.thumbnail, Sighted(self.thumbnail, light, usual), *self[2:6], (0.0, 0.0), self.familiar)


def _unwrapped(shift: float, reckoned: float, length: int) -> float:
    """Phase correlation cannot tell shifts that are a whole image apart, but pictures that match must overlap."""
    other = shift - math.copysign(length, shift)
    return other if abs(other) < _WIDEST_MATCH * length and abs(other - reckoned) < abs(shift - reckoned) else shift
