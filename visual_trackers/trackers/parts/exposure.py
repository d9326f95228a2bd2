"""Undoing changes of exposure and white balance, so that the target keeps the colours that were learned."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.preview import BLOCK, COLUMNS, ROWS, Thumbnail
from visual_trackers.trackers.parts.camera_motion import SAME_SCENE, CameraMotion

# Logarithms of gains.
_LEAST_CHANGE, _LEAST_GAIN, _MOST_GAIN = 0.008, 0.02, 2.1
_RETURN = 0.004  # A frame: slowly enough for the models to follow, so that a wrong gain does not last.
_LEAST_UNSEEN_CHANGE, _AGREEMENT = 0.45, 0.3
_BRIGHTEST = math.log(170)
_DARK, _CLIPPED = 4, 235  # Grey levels at which a block says nothing about the gain.
Gains = tuple[float, float, float]
_NONE = (0.0, 0.0, 0.0)


class Exposure(NamedTuple):
    """The logarithms of the gains that restore the first frame's blue, green and red.

    Errors add up while no target bears the gains out. So the gains and the light of the last frame with a target are
    kept, and the change `since` then counts only while it is large and the picture's brightness agrees with it.
    """

    light: float
    logs: Gains = _NONE
    kept: Gains = _NONE
    kept_light: float = 0.0
    since: Gains = _NONE

    def next(self, change: Gains, light: float, lost: bool) -> Exposure:
        """Take a frame's change of light and the logarithm of its brightness, and whether the one before was `lost`."""
        if not lost:
            return Exposure(light, _undoing(self.logs, change, light), self.logs, self.light, change)
        (blue, green, red), kept, kept_light = self.since, self.kept, self.kept_light
        since = (blue + change[0], green + change[1], red + change[2])
        real = max(map(abs, since)) > _LEAST_UNSEEN_CHANGE and abs(light - kept_light - since[1]) < _AGREEMENT
        return Exposure(light, _undoing(kept, since, light) if real else kept, kept, kept_light, since)

    def applied(self, frame: Frame) -> Frame:
        """Return a frame in the first one's light."""
        blue, green, red = self.logs
        if max(abs(blue), abs(green), abs(red)) < _LEAST_GAIN:
            return frame
        return frame.lit((math.exp(blue), math.exp(green), math.exp(red)))


def _undoing(logs: Gains, change: Gains, light: float) -> Gains:
    if not any(change) and not any(logs):
        return logs
    most = min(max(_BRIGHTEST - light, 0.0) + 0.4, _MOST_GAIN)
    blue, green, red = (min(max(old * (1 - _RETURN) - new, -_MOST_GAIN), most) for old, new in zip(logs, change))
    return blue, green, red


def light_change(before: Thumbnail, after: Thumbnail, camera: CameraMotion) -> Gains:
    """Return the logarithm of the factor by which each colour has changed, if it did so all over the picture."""
    dx, dy = camera.dx / after.size[0] * COLUMNS / BLOCK, camera.dy / after.size[1] * ROWS / BLOCK
    return _change(before.blocks, after.blocks, round(dx), round(dy), camera.continuity > SAME_SCENE)


@kernel
def _change(before: Array, after: Array, dx: int, dy: int, same_scene: bool) -> Gains:
    _, rows, columns = before.shape
    ratios, changes = np.empty(rows * columns, np.float32), np.zeros(3)
    for channel in range(3):
        count = rising = falling = 0
        for y in range(max(-dy, 0), min(rows - dy, rows)):
            for x in range(max(-dx, 0), min(columns - dx, columns)):
                old, new = before[channel, y, x], after[channel, y + dy, x + dx]
                if min(old, new) > _DARK and max(old, new) < _CLIPPED:
                    ratios[count] = new / old
                    rising += ratios[count] > 1 + _LEAST_CHANGE
                    falling += ratios[count] < 1 - _LEAST_CHANGE
                    count += 1
        if count < len(ratios) // 10 or max(rising, falling) < 0.6 * count:
            continue
        # Another scene, or a finger, is darker or brighter too, but not by one factor.
        low, middle, high = _quartiles(ratios[:count])
        if math.log(high / low) < (0.2 if same_scene else 0.03) + 0.3 * abs(math.log(middle)):
            changes[channel] = math.log(middle)
    return changes[0], changes[1], changes[2]


@kernel
def _quartiles(values: Array) -> tuple[float, float, float]:
    """Find them by counting, which for so few values is quick, and compiles far sooner than a sort."""
    low = middle = high = 0.0
    for value in values:
        below = 0
        for i in range(len(values)):
            below += values[i] < value
        low = max(low, value * (4 * below <= len(values)))
        middle = max(middle, value * (2 * below <= len(values)))
        high = max(high, value * (4 * below <= 3 * len(values)))
    return low, middle, high
