"""The order in which a frame is searched for a lost target."""

import math
from collections.abc import Sequence

import numpy as np

from visual_trackers.core.box import Box

_MOST_PLACES_A_SIDE = 128
_SMALLEST_SIDE = 8


class Sweep:
    """Cycles through boxes that tile a frame `pitch` sizes apart, from the last sighting outwards, at each zoom."""

    def __init__(
        self, size: tuple[int, int], last_seen: Box, pitch: tuple[float, float] = (1, 1), zooms: Sequence[float] = (1,)
    ) -> None:
        boxes = [last_seen.scaled(zoom, zoom) for zoom in zooms]
        fitting = [box for box in boxes if box.width <= size[0] and box.height <= size[1]]
        self._boxes = [box for box in fitting if box.side >= _SMALLEST_SIDE] or [last_seen]
        self._size, self._pitch = size, pitch
        self._zoom = -1
        self._order: list[int] = []

    def __next__(self) -> Box:
        if not self._order:
            self._zoom = (self._zoom + 1) % len(self._boxes)
            box = self._boxes[self._zoom]
            self._across, self._down = map(_centres, self._size, box[2:], self._pitch)
            distances = np.hypot(np.array(self._across) - box.centre[0], np.array(self._down)[:, None] - box.centre[1])
            self._order = np.argsort(distances, axis=None)[::-1].tolist()
        row, column = divmod(self._order.pop(), len(self._across))
        return Box.around(self._across[column], self._down[row], *self._boxes[self._zoom][2:])


def _centres(length: int, side: float, pitch: float) -> list[float]:
    count = min(max(math.ceil((length - side / 2) / (side * pitch)), 1), _MOST_PLACES_A_SIDE)
    return [(index + 0.5) * length / count for index in range(count)]
