"""A target's position and velocity from its bearings and ranges: a Kalman filter with constant velocity."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.depth import NoRangeError
from visual_trackers.core.frame import Array
from visual_trackers.robot.locating import LocatingSettings, Placement, Range, Sighting

OPTICAL = Placement(np.eye(3), np.zeros(3))
# The deviation of a box's centre, in shares of its side: from frame to frame, and what stays.
_CENTRE_NOISE, _CENTRE_BIAS = 0.06, 0.05
_LEAST_ANGLE = 0.002  # Radians.
_AGILITY = 0.2  # The share of its top speed by which a target's velocity wanders in a second.
_GATE, _LEAST_GATE = 4.0, 0.25  # Deviations, and metres.
_UNMEASURED = 1e3  # Metres.
_LONGEST_STEP = 1.0  # Seconds.
_EYE, _SHIFT = np.eye(6), np.eye(6, k=3)
_BLOCKS = np.array([np.kron(block, np.eye(3)) for block in ([[1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 1]])])


class Located(NamedTuple):
    """Position and velocity, their 6x6 covariance, and where the camera is."""

    position: Array
    velocity: Array
    covariance: Array
    camera: Array

    @property
    def range(self) -> float:
        """Metres from the camera."""
        return math.dist(self.position, self.camera)


class PositionFilter:
    """Filters one target. A box's errors last, so the covariance includes a part that never averages out."""

    def __init__(self) -> None:
        self._state, self._covariance = np.zeros(6), _EYE
        self._time = self._ranged_at = -math.inf
        self._ranged, self._bias = np.zeros(3), 0.0

    def update(
        self, time: float, sighting: Sighting, found: Range | None, camera: Placement, settings: LocatingSettings
    ) -> Located:
        """Take a sighting at a time in seconds. Raise a `NoRangeError` if there is no position to give."""
        if time < self._time - _LONGEST_STEP / 5:
            self._time = self._ranged_at = -math.inf
        origin, ray = camera.rotation @ sighting.lens.origin + camera.translation, camera.rotation @ sighting.ray
        step, gap = max(time - self._time, 0), max(time - self._ranged_at, 0)
        running = step < _LONGEST_STEP and gap <= max(settings.bridge_time, step)
        if running:
            state, covariance = self._predicted(step, settings.max_speed)
            expected = float(ray @ (state[:3] - origin))
            spread = math.sqrt(ray @ covariance[:3, :3] @ ray + (found.noise**2 + self._bias**2 if found else 0))
            found = found if found and abs(found.metres - expected) < max(_GATE * spread, _LEAST_GATE) else None
            if not found and (gap > settings.bridge_time or expected <= 0):
                raise NoRangeError('the range has jumped, or is missing')
        elif not found:
            raise NoRangeError('there has been no range for longer than `bridge_time`')
        metres = found.metres if found else expected
        point = origin + metres * ray
        axes, sides = _axes(ray, camera), metres * np.maximum(sighting.angles, _LEAST_ANGLE / _CENTRE_NOISE)
        noise = _covariance(axes, *_CENTRE_NOISE * sides, found.noise if found else _UNMEASURED)
        if running:
            gain = np.linalg.solve(covariance[:3, :3] + noise, covariance[:3]).T
            state, covariance = state + gain @ (point - state[:3]), covariance - gain @ covariance[:3]
        else:
            self._check_reach(point, gap, _GATE * self._bias, settings.max_speed)
            state, covariance = np.append(point, (0, 0, 0)), _EYE * (settings.max_speed / 2) ** 2
            covariance[:3, :3] = noise
        self._state, self._covariance, self._time = state, (covariance + covariance.T) / 2, max(time, self._time)
        if found:
            self._ranged, self._ranged_at, self._bias = state[:3], self._time, found.bias
        stated = self._covariance.copy()
        stated[:3, :3] += _covariance(axes, *_CENTRE_BIAS * sides, self._bias)
        return Located(state[:3], state[3:], stated, origin)

    def _predicted(self, step: float, max_speed: float) -> tuple[Array, Array]:
        motion = _EYE + step * _SHIFT
        noise = (_AGILITY * max_speed) ** 2 * (step**3 / 3 * _BLOCKS[0] + step**2 / 2 * _BLOCKS[1] + step * _BLOCKS[2])
        return motion @ self._state, motion @ self._covariance @ motion.T + noise

    def _check_reach(self, point: Array, gap: float, slack: float, max_speed: float) -> None:
        if (distance := math.dist(point, self._ranged)) > max_speed * gap + slack:
            raise NoRangeError(
                f'the target cannot have moved {distance:.1f} m in {gap:.1f} s: `max_speed` is {max_speed:g} m/s'
            )


def _axes(ray: Array, camera: Placement) -> Array:
    """Return unit vectors across the ray, down it in the image, and along it, as rows."""
    across = camera.rotation[:, 0] - ray * (ray @ camera.rotation[:, 0])
    (a, b, c), (x, y, z) = (across / max(math.hypot(*across), 1e-9)).tolist(), ray.tolist()
    return np.array([(a, b, c), (y * c - z * b, z * a - x * c, x * b - y * a), (x, y, z)])


def _covariance(axes: Array, *deviations: float) -> Array:
    return np.asarray(axes.T * np.square(deviations) @ axes)
