"""Where to look for a target that is in doubt, and how much more evidence a far place needs."""

import math
from collections import deque

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.trackers.fusion.window import Layout
from visual_trackers.trackers.parts.sweep import Sweep

_OTHER_ZOOMS = (1.35, 0.74, 1.8, 1.35, 0.74, 0.55)
_WINDOW_OVERLAP = 0.73
_FAR_TOLL = 4.4
_NEAR_SQUARED = 1.6
_SPREAD_A_FRAME = 0.37
_ZOOM_TOLL = 0.77


class Search:
    """Spreads from the last sighting to the whole frame. Every third window is at another size."""

    def __init__(self, frame: Frame, layout: Layout, last_seen: Box) -> None:
        self._last_seen = last_seen
        pitch = (
            max(layout.columns / layout.width - _WINDOW_OVERLAP, 0.5),
            max(layout.rows / layout.height - _WINDOW_OVERLAP, 0.5),
        )
        same, other = (Sweep((frame.width, frame.height), last_seen, pitch, zooms) for zooms in ((1,), _OTHER_ZOOMS))
        self._sweeps = deque((same, same, other))

    def next_place(self) -> Box:
        """Return the next box round which to look."""
        self._sweeps.rotate(-1)
        return next(self._sweeps[-1])

    def toll(self, box: Box, frames_lost: int) -> float:
        """Return the evidence that a box must have to spare, for its distance and its change of size."""
        squared = (math.dist(box.centre, self._last_seen.centre) / self._last_seen.side) ** 2
        near = _NEAR_SQUARED * (1 + _SPREAD_A_FRAME * frames_lost)
        return _FAR_TOLL * squared / (squared + near) + _ZOOM_TOLL * abs(math.log(box.side / self._last_seen.side))
