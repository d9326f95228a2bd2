"""How far a box's object is: from depth, from a known height, or from where it meets the ground."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.depth import Depth, NoRangeError
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array, Size
from visual_trackers.core.parameters import Settings, parameter
from visual_trackers.features.surfaces import range_of
from visual_trackers.robot.optics import Lens

# Beyond about 85 degrees from the axis, z says little about range.
_LEAST_FORWARD = 0.1
# A stereo camera's deviation: metres, and metres per square metre of range.
_DEPTH_NOISE, _DEPTH_GROWTH = 0.02, 0.003
_EDGE_NOISE = 0.06  # The deviation of a box's edge, as a share of its side.
_PITCH_NOISE, _LEAST_DIP = 0.01, 0.03  # Radians.
_BORDER = 1.0  # Pixels.


@dataclass(frozen=True)
class LocatingSettings(Settings):
    """Where the range comes from, and how the target may move."""

    object_height: float = parameter(
        0.0,
        'Metres from top to bottom of the target, used where depth gives nothing. 0: unknown.',
        (0, 1000),
        live=True,
    )
    on_ground: bool = parameter(
        False, 'The target stands on the plane z = 0 of `target_frame`, which gives a range without depth.', live=True
    )
    camera_height: float = parameter(
        0.0, 'Metres from the camera down to the ground that the target stands on. 0: unknown.', (0, 1000), live=True
    )
    camera_pitch: float = parameter(
        0.0, 'Radians by which the camera looks down, used without `target_frame`.', (-1.6, 1.6), live=True
    )
    object_radius: float = parameter(
        0.0, "Metres from the surface that depth sees to the target's centre. A person's is 0.1.", (0, 100), live=True
    )
    max_speed: float = parameter(3.0, 'Metres a second that the target can reach.', (0.1, 1000), live=True)
    bridge_time: float = parameter(0.5, 'Seconds for which bearings alone carry the position on.', (0, 10), live=True)

    @property
    def needs_depth(self) -> bool:
        """Whether depth is the only source of range."""
        return not (self.object_height or self.on_ground or self.camera_height)


class Placement(NamedTuple):
    """The optical frame in another: a point p there is at `rotation @ p + translation`."""

    rotation: Array
    translation: Array


class Sighting(NamedTuple):
    """A box on an image of some size, with the unit rays to its centre and the middles of its left and bottom edges."""

    box: Box
    size: Size
    lens: Lens
    ray: Array
    left: Array
    foot: Array

    @classmethod
    def of(cls, box: Box, size: Size, lens: Lens) -> Sighting:
        """Look along a box. Its edges are taken no further than the image's, where the lens is calibrated."""
        x, y = box.centre
        return cls(
            box, size, lens, *lens.rays([(x, y), (max(box.x, 0), y), (x, min(box.y + box.height, size[1]))], size)
        )

    @property
    def angles(self) -> tuple[float, float]:
        """About the box's width and height in radians."""
        return 2 * math.dist(self.ray, self.left), 2 * math.dist(self.ray, self.foot)


class Range(NamedTuple):
    """Metres along the ray, the deviation that changes from frame to frame, and the one that stays."""

    metres: float
    noise: float
    bias: float


def measure_range(
    sighting: Sighting, depth: Callable[[], Depth], camera: Placement | None, settings: LocatingSettings
) -> Range:
    """Return the range from depth, or else the surer of the others. The error gives each source's reason."""
    try:
        return _from_depth(sighting, depth(), settings.object_radius)
    except InputError as error:
        causes = [str(error)]
    if settings.needs_depth:
        causes.append('and neither `object_height` nor `camera_height` is set')
    ranges = []
    for wanted, measure in (
        (settings.object_height, lambda: _from_height(sighting, settings.object_height)),
        (settings.on_ground or settings.camera_height, lambda: _from_ground(sighting, camera, settings)),
    ):
        try:
            ranges += [measure()] if wanted else []
        except NoRangeError as error:
            causes.append(str(error))
    if not ranges:
        raise NoRangeError('; '.join(causes))
    return min(ranges, key=lambda one: one.bias / one.metres)


def _from_depth(sighting: Sighting, depth: Depth, radius: float) -> Range:
    if (forward := sighting.ray.item(2)) < _LEAST_FORWARD:
        raise NoRangeError('the target is too far to the side for a depth image, which measures forwards')
    metres = range_of(depth, sighting.box, sighting.size) / forward
    noise = _DEPTH_NOISE + _DEPTH_GROWTH * metres**2
    return Range(metres + radius, noise, math.hypot(noise, radius / 4))


def _from_height(sighting: Sighting, height: float) -> Range:
    (x, y, across, down), (width, rows) = sighting[:2]
    if min(x, y, width - x - across, rows - y - down) < _BORDER:
        raise NoRangeError("the image's edge cuts the box, so its height gives no range")
    metres = sighting.lens.range_from_height(sighting.box, sighting.size, height)
    return Range(metres, _EDGE_NOISE * metres / 2, math.sqrt(2) * _EDGE_NOISE * metres)


def _from_ground(sighting: Sighting, camera: Placement | None, settings: LocatingSettings) -> Range:
    pitch = settings.camera_pitch
    up = camera.rotation[2] if camera else np.array([0, -math.cos(pitch), -math.sin(pitch)])
    height = settings.camera_height or (camera.translation.item(2) if camera else 0.0)
    if height <= 0:
        raise NoRangeError(
            'the ground plane needs `camera_height`, or a `target_frame` whose origin is below the camera'
        )
    if sighting.box.y + sighting.box.height > sighting.size[1] - _BORDER:
        raise NoRangeError("the image's edge cuts off the target's feet, so the ground gives no range")
    dip, slope = (math.asin(min(max(-float(up @ ray), -1), 1)) for ray in (sighting.foot, sighting.ray))
    if not _LEAST_DIP < dip < math.pi / 2 - _LEAST_DIP:
        raise NoRangeError(
            "the target's feet are at the horizon, above it or right below, so the ground gives no range"
        )
    metres = height / math.tan(dip) / math.cos(slope)
    bias = metres * 2 / math.sin(2 * dip) * math.hypot(_EDGE_NOISE * sighting.angles[1], _PITCH_NOISE)
    return Range(metres, bias / 3, bias)
