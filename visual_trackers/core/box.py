"""Axis-aligned boxes in pixels."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from visual_trackers.core.errors import BoxError
from visual_trackers.core.limits import MAX_BOX_TO_IMAGE_RATIO


class Box(NamedTuple):
    """The 0-based top-left corner and the size. Pixel i spans [i, i + 1)."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre_x: float, centre_y: float, width: float, height: float) -> Box:
        """Build a box from its centre and size."""
        return cls(centre_x - width / 2, centre_y - height / 2, width, height)

    @classmethod
    def between(cls, x1: float, y1: float, x2: float, y2: float) -> Box:
        """Build a box from two opposite corners, in any order."""
        return cls(min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1))

    @property
    def centre(self) -> tuple[float, float]:
        """The middle of the box, as (x, y)."""
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def side(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.width * self.height)

    def moved(self, dx: float, dy: float) -> Box:
        """Return the box shifted by (dx, dy)."""
        return Box(self.x + dx, self.y + dy, self.width, self.height)

    def scaled(self, across: float, down: float) -> Box:
        """Return the box with its sides multiplied, about its centre."""
        width, height = self.width * across, self.height * down
        return Box(self.x + (self.width - width) / 2, self.y + (self.height - height) / 2, width, height)

    def zoomed(self, across: float, down: float) -> Box:
        """Return the same region in an image resized by these factors."""
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)

    def turned(self, angle: float) -> Box:
        """Return the upright bounds of the ellipse in this box, once that is turned by an angle in radians."""
        if not angle:
            return self
        cos, sin, (width, height) = math.cos(angle), math.sin(angle), self[2:]
        return Box.around(*self.centre, math.hypot(width * cos, height * sin), math.hypot(width * sin, height * cos))

    def intersection(self, other: Box) -> float:
        """Return the area shared with another box."""
        (x, y, width, height), (left, top, across, down) = self, other
        if left >= x + width or x >= left + across or top >= y + height or y >= top + down:
            return 0.0
        return (min(x + width, left + across) - max(x, left)) * (min(y + height, top + down) - max(y, top))

    def iou(self, other: Box) -> float:
        """Return the intersection over union with another box."""
        shared = self.intersection(other)
        return shared and shared / (self.width * self.height + other.width * other.height - shared)

    def share_inside(self, image_width: int, image_height: int) -> float:
        """Return the part of the box's area that lies on an image."""
        x, y, width, height = self
        if x >= 0 and y >= 0 and x + width <= image_width and y + height <= image_height:
            return 1.0
        return self.intersection(Box(0, 0, image_width, image_height)) / (width * height)

    def __str__(self) -> str:
        return ','.join(f'{value:g}' for value in self)


def checked_box(values: Iterable[float], image_width: int, image_height: int) -> Box:
    """Turn a caller's four numbers into a box that can be tracked on an image of this size."""
    try:
        if isinstance(values, (str, bytes)):
            raise TypeError
        box = Box(*map(float, values))
    except (TypeError, ValueError, OverflowError):
        raise BoxError(f'a box is four numbers (x, y, width, height), not {values!r:.80}') from None
    image = f'the {image_width}x{image_height} image'
    if not all(map(math.isfinite, box)):
        raise BoxError(f'box {box} holds a value that is not finite')
    if box.width < 1 or box.height < 1:
        raise BoxError(f'box {box} is empty: width and height must be at least 1 pixel')
    if box.intersection(Box(0, 0, image_width, image_height)) < 0.25:
        raise BoxError(f'box {box} lies outside {image}')
    if max(box.width / image_width, box.height / image_height) > MAX_BOX_TO_IMAGE_RATIO:
        raise BoxError(f'box {box} is over {MAX_BOX_TO_IMAGE_RATIO} times the size of {image}')
    return box


def parse_box(text: str) -> Box:
    """Read a box typed as X,Y,W,H."""
    return Box(*parse_four(text, 'a box is four numbers, X,Y,WIDTH,HEIGHT'))


def parse_four(text: str, rule: str) -> tuple[float, float, float, float]:
    """Read four typed numbers, or state the rule that the text breaks."""
    try:
        first, second, third, fourth = map(float, re.split(r'[,;\s]+', text.strip(' []()')))
    except ValueError:
        raise BoxError(f'{rule}, not {text!r}') from None
    return first, second, third, fourth
