"""Counting the objects that cross a line."""

import math
from collections.abc import Hashable, Mapping

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError

_CLEARANCE = 0.15
_LONGEST_STEP = 2.0


class LineCounter:
    """Counts centres that pass between two points. `forward` is left to right, looking from first to second.

    A box must clear the line by part of its size, so that one that wavers on it counts once.
    """

    def __init__(self, x1: float, y1: float, x2: float, y2: float) -> None:
        self._length = math.hypot(x2 - x1, y2 - y1)
        if not 1 <= self._length < math.inf:
            raise InputError('the two ends of the line must be finite, and at least a pixel apart')
        self._start = (x1, y1)
        self._direction = ((x2 - x1) / self._length, (y2 - y1) / self._length)
        self._last_clear: dict[Hashable, tuple[float, float]] = {}
        self._last_boxes: dict[Hashable, Box | None] = {}
        self.forward = self.backward = 0

    def update(self, boxes: Mapping[Hashable, Box | None]) -> None:
        """Take one frame's boxes by id. None is an object that is lost, and an id that is left out is forgotten."""
        self._last_clear = {identity: place for identity, place in self._last_clear.items() if identity in boxes}
        old_boxes = self._last_boxes
        self._last_boxes = {identity: box or old_boxes.get(identity) for identity, box in boxes.items()}
        for identity, box in boxes.items():
            old = old_boxes.get(identity)
            if box and old and math.dist(box.centre, old.centre) > _LONGEST_STEP * max(box.width, box.height):
                self._last_clear.pop(identity, None)  # The tracker has jumped, most likely to a look-alike.
            if box and abs((place := self._place(box))[1]) >= _CLEARANCE * box.side:
                before, self._last_clear[identity] = self._last_clear.get(identity, place), place
                if self._crosses(before, place):
                    self.forward += place[1] > 0
                    self.backward += place[1] < 0

    def _place(self, box: Box) -> tuple[float, float]:
        """Return how far a centre is along the line, and beside it."""
        x, y, (across, down) = box.centre[0] - self._start[0], box.centre[1] - self._start[1], self._direction
        return x * across + y * down, y * across - x * down

    def _crosses(self, before: tuple[float, float], after: tuple[float, float]) -> bool:
        if before[1] * after[1] >= 0:
            return False
        return 0 <= before[0] + (after[0] - before[0]) * before[1] / (before[1] - after[1]) <= self._length
