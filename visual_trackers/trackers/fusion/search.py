"""The re-detector: which windows of the frame to look in next."""

import math
from collections import deque
from collections.abc import Sequence

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.trackers.fusion.window import Layout
from visual_trackers.trackers.parts.sweep import Sweep

_OTHER_ZOOMS = (1.35, 0.74, 1.8, 1.35, 0.74, 0.55)
_WINDOW_OVERLAP = 0.73


class Search:
    """Spreads from the last sighting to the whole frame. Every third window is at another size."""

    def __init__(self, frame: Frame, layout: Layout, last_seen: Box) -> None:
        pitch = (
            max(layout.columns / layout.width - _WINDOW_OVERLAP, 0.5),
            max(layout.rows / layout.height - _WINDOW_OVERLAP, 0.5),
        )
        same, other = (Sweep((frame.width, frame.height), last_seen, pitch, zooms) for zooms in ((1,), _OTHER_ZOOMS))
        self._offered = 0
        self._sweeps = deque((same, same, other))

    def next_place(self) -> Box:
        """Return the next box round which to look."""
        self._sweeps.rotate(-1)
        return next(self._sweeps[-1])

    def among(self, detections: Sequence[Box], expected: Box, most: int) -> list[Box]:
        """Return boxes of the target's shape on a detector's, nearest first. Any others get their turn later."""
        ordered = sorted(detections, key=lambda one: math.dist(one.centre, expected.centre))
        start, self._offered = self._offered % max(len(ordered), 1), self._offered + most
        chosen = (ordered[start:] + ordered[:start])[:most]
        return [Box.around(*one.centre, *expected.scaled(*[one.side / expected.side] * 2)[2:]) for one in chosen]
