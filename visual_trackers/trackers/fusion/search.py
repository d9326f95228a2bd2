"""The re-detector: which windows of the frame to look in next."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.blobs import blobs
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.rectangles import integral_image
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.short_term import ShortTerm
from visual_trackers.trackers.fusion.window import Layout
from visual_trackers.trackers.parts.sweep import Sweep

# The filter bears a sixth more or less, so these cover a third to three times the size.
_ZOOMS = (1.0, 1.33, 0.75, 1.77, 2.35, 3.0, 0.56, 0.43, 0.34)
_WINDOW_OVERLAP = 0.73
_BLOBS, _BLOB_SIDE, _MOST_PIXELS = 4, 9, 160 * 120
_SCOUTED = 3
_IN_VIEW = 0.3


class Place(NamedTuple):
    """A box round which to look, at every angle if it is `turning`."""

    box: Box
    turning: bool = False


class Search:
    """Sweeps the frame from the last sighting outwards.

    A `wide` search shares its windows among that sweep, one at other sizes and angles, the blobs of the target's
    colours, and the anchors: where the target is expected, and where in the image it was last held.
    """

    def __init__(self, frame: Frame, layout: Layout, last_seen: Box, likelihood: Callable[[Array], Array]) -> None:
        pitch = (
            max(layout.columns / layout.width - _WINDOW_OVERLAP, 0.5),
            max(layout.rows / layout.height - _WINDOW_OVERLAP, 0.5),
        )
        self._same, self._other = (Sweep((frame.width, frame.height), last_seen, pitch, one) for one in ((1,), _ZOOMS))
        self._likelihood = likelihood
        self._blobs: list[Box] = []
        self._offered = self._windows = self._visits = 0

    def places(
        self, frame: Frame, hints: Sequence[Box], anchors: Sequence[Box], focus: Box, count: int, wide: bool
    ) -> list[Place]:
        """Return this frame's windows: hints, such as detections, first, nearest first. Others wait their turn."""
        expected = anchors[0]
        # The focus may have gone with a wrong estimate of the camera's motion, or after a weak match.
        missed = [] if wide else [one for one in anchors if math.dist(one.centre, focus.centre) > one.side]
        ordered = sorted([*hints, *missed], key=lambda one: math.dist(one.centre, expected.centre))
        start, self._offered = self._offered % max(len(ordered), 1), self._offered + count
        places = [Place(_like(expected, one), wide) for one in (ordered[start:] + ordered[:start])[:count]]
        return places + [self._next(frame, anchors, wide) for _ in range(count - len(places))]

    def _next(self, frame: Frame, anchors: Sequence[Box], wide: bool) -> Place:
        (lap, turn), self._windows = divmod(self._windows, 5), self._windows + wide
        if not wide or turn % 2:
            return Place(next(self._same))
        if turn == 0:
            return Place(self._at_anchor(frame, anchors), True)
        if turn == 2 and lap % _BLOBS == 0:
            self._blobs = _colour_blobs(frame, anchors[0], self._likelihood)
        return Place(self._blobs.pop(0) if turn == 2 and self._blobs else next(self._other), True)

    def _at_anchor(self, frame: Frame, anchors: Sequence[Box]) -> Box:
        """Visit those in view by turns: at their own size, and then at the next of the others."""
        in_view = [one for one in anchors if one.share_inside(frame.width, frame.height) > _IN_VIEW] or anchors
        self._visits += 1
        lap, which = divmod(self._visits, len(in_view))
        zoom = _ZOOMS[lap // 2 % len(_ZOOMS)] if lap % 2 else 1.0
        return in_view[which].scaled(zoom, zoom)


def scout(frame: Frame, target: Pose, short_term: ShortTerm) -> list[Pose]:
    """Return what else in the frame has a held target's colours, so that it is known before the target is lost."""
    own = target.bounds.scaled(1.2, 1.2)
    found = _colour_blobs(frame, target.box, short_term.colours.likelihood)
    poses = [Pose(box, target.angle) for box in found if not box.intersection(own)][:_SCOUTED]
    centred = [short_term.sweep(frame, pose, False).pose for pose in poses[:1]]
    return poses + [pose for pose in centred if not pose.bounds.intersection(own)]


def _colour_blobs(frame: Frame, expected: Box, likelihood: Callable[[Array], Array]) -> list[Box]:
    """Return boxes of the target's shape on the strongest blobs of its colours, at any size."""
    pixel = max(expected.side / _BLOB_SIDE, math.sqrt(frame.width * frame.height / _MOST_PIXELS))
    rows, columns = max(round(frame.height / pixel), 2), max(round(frame.width / pixel), 2)
    picture = sample_patch(frame, Box(0, 0, frame.width, frame.height), np.empty((3, rows, columns), np.float32))
    found = blobs(integral_image(likelihood(picture)), np.array(_ZOOMS) * expected.side / pixel, _BLOBS)
    across, down = frame.width / columns, frame.height / rows
    return [_like(expected, Box.around(x * across, y * down, *[side * pixel] * 2)) for x, y, side in found.tolist()]


def _like(shape: Box, other: Box) -> Box:
    """Return a box of one shape, with another's centre and area."""
    zoom = other.side / shape.side
    return Box.around(*other.centre, zoom * shape.width, zoom * shape.height)
