"""A box that may be turned in the image plane."""

from __future__ import annotations

import math
from typing import NamedTuple

from visual_trackers.core.box import Box

# Radians. Upright sampling is quicker, and so small a turn changes no feature.
_LEAST_TURN = 0.04


class Pose(NamedTuple):
    """The target's own sides about its centre, and their anticlockwise angle in radians."""

    box: Box
    angle: float = 0.0

    @property
    def bounds(self) -> Box:
        """The upright box that is reported."""
        return self.box.turned(self.angle)

    @property
    def sampled(self) -> Pose:
        """The pose at which pixels are taken."""
        angle = math.remainder(self.angle, math.tau)
        return self if angle == self.angle and (not angle or abs(angle) > _LEAST_TURN) else self._rounded(angle)

    def moved(self, across: float, down: float) -> Pose:
        """Return the pose shifted along its own axes, in pixels."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return Pose(self.box.moved(across * cos + down * sin, down * cos - across * sin), self.angle)

    def offset_of(self, box: Box) -> tuple[float, float]:
        """Return where another box's centre lies along this pose's axes."""
        (x, y), (own_x, own_y), cos, sin = box.centre, self.box.centre, math.cos(self.angle), math.sin(self.angle)
        return (x - own_x) * cos - (y - own_y) * sin, (x - own_x) * sin + (y - own_y) * cos

    def _rounded(self, angle: float) -> Pose:
        return Pose(self.box, angle if abs(angle) > _LEAST_TURN else 0.0)
