"""Working resolutions, and the bounds within which a box may move and change size."""

import math

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame

_SMALLEST_SIDE = 4.0
_LEAST_INSIDE = 0.52


def grid_shape(width: float, height: float, cells: float, least: int) -> tuple[int, int]:
    """Return about `cells` square cells over a region, as (rows, columns), each at least `least`."""
    limit = max(cells / least**2, 1.0)
    aspect = min(max(width / height, 1 / limit), limit)
    return max(round(math.sqrt(cells / aspect)), least), max(round(math.sqrt(cells * aspect)), least)


class BoxBounds:
    """Keeps a box's centre on the frame and its size sane, never forbidding the first box."""

    def __init__(self, frame: Frame, first: Box) -> None:
        x, y = first.centre
        self._size = (frame.width, frame.height)
        self._least_inside = _LEAST_INSIDE * first.share_inside(*self._size)
        self._across = (min(0.0, x), max(float(frame.width), x))
        self._down = (min(0.0, y), max(float(frame.height), y))
        self._least = (min(_SMALLEST_SIDE, first.width), min(_SMALLEST_SIDE, first.height))
        self._most = (max(1.5 * frame.width, first.width), max(1.5 * frame.height, first.height))

    def has_left(self, box: Box) -> bool:
        """Say whether a box is off the frame by half, beyond what the first box was."""
        return box.share_inside(*self._size) < self._least_inside

    def confine(self, box: Box) -> Box:
        """Return the nearest permitted box of the same shape."""
        x, y, width, height = box
        x, y = x + width / 2, y + height / 2
        (left, right), (top, bottom) = self._across, self._down
        (least_width, least_height), (most_width, most_height) = self._least, self._most
        if (
            left <= x <= right
            and top <= y <= bottom
            and least_width <= width <= most_width
            and least_height <= height <= most_height
        ):
            return box
        zoom = min(max(1.0, least_width / width, least_height / height), most_width / width, most_height / height)
        return Box.around(min(max(x, left), right), min(max(y, top), bottom), width * zoom, height * zoom)
