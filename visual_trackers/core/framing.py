"""Where a tracker's first view lies in an image of another size."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame, Size, same_shape
from visual_trackers.core.limits import MAX_IMAGE_SIDE


class Framing(NamedTuple):
    """The `first` view takes up `span` pixels, centred on an image of `size`. It may reach beyond that image."""

    first: Size
    size: Size
    span: Size

    @property
    def corner(self) -> tuple[int, int]:
        """Where the first view starts in the image."""
        return (self.size[0] - self.span[0]) // 2, (self.size[1] - self.span[1]) // 2

    def view(self, frame: Frame) -> Frame:
        """Return a frame in the coordinates of the first view. What was cropped away repeats the border."""
        if self.span == self.size:
            return frame.seen_as(*self.first)
        x, y = self.corner

        def read(left: int, top: int, right: int, bottom: int) -> tuple[Array, int, int]:
            columns = np.arange(left + x, right + x).clip(0, frame.width - 1)
            rows = np.arange(top + y, bottom + y).clip(0, frame.height - 1)
            pixels, start_x, start_y = frame.read(int(columns[0]), int(rows[0]), columns[-1] + 1, rows[-1] + 1)
            return pixels[rows - start_y].take(columns - start_x, axis=1), left, top

        view = Frame(*self.span, frame.channels, read).seen_as(*self.first)
        if frame.depth:
            view.depth = frame.depth._replace(window=frame.depth.place(Box(x, y, *self.span), self.size))
        return view

    def in_image(self, box: Box) -> Box:
        """Convert a box of the first view to the image's pixels."""
        return box.zoomed(self.span[0] / self.first[0], self.span[1] / self.first[1]).moved(*self.corner)

    def in_view(self, box: Box) -> Box:
        """Convert a box of the image to the first view's pixels."""
        x, y = self.corner
        return box.moved(-x, -y).zoomed(self.first[0] / self.span[0], self.first[1] / self.span[1])


def framings(first: Size, size: Size) -> list[Framing]:
    """Return the ways in which a camera can turn one size into the other, the most usual first.

    The same shape is a resize. Another shape is a crop, a wider view, a window at the same scale, or a stretch.
    """
    zooms = [] if same_shape(first, size) else [*sorted((size[0] / first[0], size[1] / first[1]), reverse=True), 1.0]
    spans = [(round(first[0] * zoom), round(first[1] * zoom)) for zoom in zooms]
    possible = [span for span in spans if min(span) >= 1 and max(span) <= MAX_IMAGE_SIDE]
    return [Framing(first, size, span) for span in dict.fromkeys([*possible, size])]
