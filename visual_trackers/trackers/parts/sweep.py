"""The order in which a frame is searched for a lost target."""

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame

_MOST_PLACES_A_SIDE = 64


class Sweep:
    """Cycles through boxes that tile the frame, nearest to the last sighting first."""

    def __init__(self, frame: Frame, last_seen: Box) -> None:
        x, y = np.meshgrid(_centres(frame.width, last_seen.width), _centres(frame.height, last_seen.height))
        distances = np.hypot(x - last_seen.centre[0], y - last_seen.centre[1])
        self._places = np.column_stack([x.ravel(), y.ravel()])[np.argsort(distances, axis=None, kind='stable')]
        self._size = (last_seen.width, last_seen.height)
        self._visits = 0

    def next_place(self) -> Box:
        """Return the next box near which to look."""
        x, y = self._places[self._visits % len(self._places)].tolist()
        self._visits += 1
        return Box.around(x, y, *self._size)


def _centres(length: int, pitch: float) -> list[float]:
    count = min(max(round(length / pitch), 1), _MOST_PLACES_A_SIDE)
    return [(index + 0.5) * length / count for index in range(count)]
