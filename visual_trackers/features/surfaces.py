"""The depth of the object in a box, despite holes, background and things in front of it.

The readings are grouped into surfaces. The target is the surface that stays within the box, is centred in it, and is
wide and tall enough to be what the box was drawn round. A wall, a pole or a table goes on to both sides of the box.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.depth import Depth, NoRangeError, is_reading
from visual_trackers.core.frame import Array, Size

# Samples along a side of the box, and across the strip beyond each side. A gap allows for a box that is too tight.
_SAMPLES, _STRIP, _GAP = 30, 4, 2
_OFFSETS = (np.r_[-_GAP - _STRIP : -_GAP, :_SAMPLES, _SAMPLES + _GAP : _SAMPLES + _GAP + _STRIP] + 0.5) / _SAMPLES
_INSIDE, _CORE = slice(_STRIP, -_STRIP), slice(_STRIP + _SAMPLES // 4, -_STRIP - _SAMPLES // 4)
_THICKNESS = 1.12  # The ratio of a surface's farthest reading to its nearest.
_APART = 1.35  # The ratio of depths beyond which two surfaces are two objects.
_MOST_SURFACES = 6
# Shares of the box.
_LEAST_READINGS = 0.07
_LEAST_EXCESS = 0.1
_LEAST_SPAN = 0.24
_TOO_CLOSE = 0.2
_SILHOUETTE = 0.25


class _Surface(NamedTuple):
    """`excess` is its share of the box less its share of the surround. `span` is its narrower extent in the box."""

    depth: float
    excess: float
    span: float
    centred: bool


def range_of(depth: Depth, box: Box, size: Size) -> float:
    """Return z in metres of the object in a box of an image of this size."""
    return object_depth(depth.readings, depth.place(box, size), depth.metres)


def object_depth(readings: Array, box: Box, metres: float = 1.0) -> float:
    """Return z in metres of the object in a box of (rows, columns) readings, whose unit is `metres`."""
    if box.share_inside(*readings.shape[::-1]) < _SILHOUETTE:
        raise NoRangeError('the box is off the depth image')
    depths = _samples(readings, box) * metres
    if np.isneginf(depths[_INSIDE, _INSIDE]).mean() > _TOO_CLOSE:
        raise NoRangeError('the target is too close for the depth camera to measure')
    valid = is_reading(depths)
    if valid[_INSIDE, _INSIDE].mean() < _LEAST_READINGS:
        raise NoRangeError('the box holds no depth readings')
    depths = np.where(valid, depths, np.nan)
    surfaces = _confined_surfaces(depths, valid)
    fitting = [one for one in surfaces if one.centred and one.span >= _LEAST_SPAN]
    if fitting:
        best = max(fitting, key=lambda one: one.excess * one.span)
        # The nearer of two may be hiding the target.
        if not any(one.depth > _APART * best.depth and one.span >= _LEAST_SPAN for one in surfaces):
            return best.depth
    elif valid[_CORE, _CORE].mean() < max(_sides(valid).mean() - _SILHOUETTE, _LEAST_READINGS):
        raise NoRangeError('the target returns no depth readings, only its surroundings do')
    else:
        # Nothing stands out from its surround: the target is flat on a wall or the ground, or is part of a group.
        core = depths[_CORE, _CORE][valid[_CORE, _CORE]]
        depth = float(np.median(core))
        if _alike(core, depth).mean() > 0.5 and all(_alike(one.depth, depth) for one in surfaces):
            return depth
    raise NoRangeError('the box holds surfaces at several depths, and it is unclear which is the target')


def _samples(readings: Array, box: Box) -> Array:
    """Return a grid of readings over the part of the box that is on the image, and the strips round it."""
    indices = []
    for start, length, limit in zip(box[1::-1], box[:1:-1], readings.shape):
        low, high = max(start, 0), min(start + length, limit)
        indices.append((low + _OFFSETS * (high - low)).clip(0, limit - 1).astype(np.intp))
    return np.asarray(readings[indices[0][:, None], indices[1]], np.float64)


def _sides(mask: Array) -> Array:
    """Return the share of a mask in the strips to the left, right, top and bottom."""
    strips = (mask[_INSIDE, :_STRIP], mask[_INSIDE, -_STRIP:], mask[:_STRIP, _INSIDE], mask[-_STRIP:, _INSIDE])
    return np.array([np.count_nonzero(strip) for strip in strips]) / (_STRIP * _SAMPLES)


def _alike(depths: Array | float, depth: float) -> Array:
    return np.logical_and(depths < _APART * depth, depths > depth / _APART)


def _confined_surfaces(depths: Array, valid: Array) -> list[_Surface]:
    """Peel off the box's densest layers of depth, and describe those that do not run on through it."""
    left = np.sort(depths[_INSIDE, _INSIDE][valid[_INSIDE, _INSIDE]])
    total, readable, surfaces = len(left), _sides(valid).clip(_SILHOUETTE), []
    for _ in range(_MOST_SURFACES):
        counts = left.searchsorted(left * _THICKNESS, 'right') - np.arange(len(left))
        if counts.max(initial=0) < _LEAST_READINGS * _SAMPLES**2:
            break
        start = int(counts.argmax())
        layer = left[start : start + counts[start]]
        left = np.concatenate([left[:start], left[start + len(layer) :]])
        mask = (depths >= layer[0]) & (depths <= layer[-1])
        share, sides = len(layer) / total, _sides(mask) / readable
        runs_through = max(sides[:2].min(), sides[2:].min()) > share / 2
        if not runs_through and share - sides.mean() > _LEAST_EXCESS:
            extents = [_extent(mask[_INSIDE, _INSIDE].sum(axis)) for axis in (0, 1)]
            span = min(end - begin for begin, end in extents)
            centred = all(begin < 0.5 < end for begin, end in extents)
            surfaces.append(_Surface(float(layer[len(layer) // 2]), share - sides.mean(), span, centred))
    return surfaces


def _extent(counts: Array) -> tuple[float, float]:
    """Return where a surface begins and ends along a side, in shares of it, passing over stray readings."""
    filled = np.flatnonzero(counts > counts.max() / 5)
    return filled[0] / _SAMPLES, (filled[-1] + 1) / _SAMPLES
