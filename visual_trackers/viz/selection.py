"""A window in which the user drags boxes."""

from __future__ import annotations

import os
import sys
from contextlib import closing
from typing import Any

import cv2

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array
from visual_trackers.viz.overlay import draw_box, with_hint

ESCAPE = '\x1b'
_LARGEST_SIDE = 1400
_SMALLEST_DRAG = 3
_INK = (0, 255, 255)


def has_display() -> bool:
    """Say whether a window can be opened."""
    return sys.platform != 'linux' or bool(os.environ.get('DISPLAY') or os.environ.get('WAYLAND_DISPLAY'))


class BoxWindow:
    """Shows images, shrunk to fit a screen, and reports drags in the image's own pixels."""

    def __init__(self, title: str) -> None:
        if not has_display():
            raise InputError('there is no display on which to drag a box')
        try:
            cv2.namedWindow(title, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
        except cv2.error:
            raise InputError('this OpenCV is headless and cannot open a window: install opencv-python') from None
        cv2.setMouseCallback(title, self._on_mouse)
        self._title = title
        self._start: tuple[int, int] | None = None
        self._pointer = self._size = (0, 0)
        self._dragged: list[Box] = []

    @property
    def dragging(self) -> bool:
        """Whether the button is down."""
        return self._start is not None

    def show(self, image: Array, hint: str) -> tuple[Box | None, str]:
        """Show a BGR image for a moment. Return a box that was finished, and the key pressed: ESCAPE on closing."""
        zoom = min(_LARGEST_SIDE / max(image.shape[:2]), 1.0)
        shown = cv2.resize(image, None, fx=zoom, fy=zoom)
        if self._start:
            draw_box(shown, Box.between(*self._start, *self._pointer), _INK)
        self._size = shown.shape[1::-1]
        cv2.imshow(self._title, with_hint(shown, hint))
        key = cv2.waitKey(15)
        if cv2.getWindowProperty(self._title, cv2.WND_PROP_VISIBLE) == 0:
            return None, ESCAPE
        box = self._dragged.pop(0).zoomed(1 / zoom, 1 / zoom) if self._dragged else None
        return box, chr(key & 255) if key > 0 else ''

    def close(self) -> None:
        """Take the window off the screen."""
        cv2.destroyAllWindows()

    def _on_mouse(self, event: int, x: int, y: int, *_: Any) -> None:
        x, y = self._pointer = (min(max(x, 0), self._size[0]), min(max(y, 0), self._size[1]))
        if event == cv2.EVENT_LBUTTONDOWN:
            self._start = (x, y)
        elif event == cv2.EVENT_LBUTTONUP and self._start:
            box, self._start = Box.between(*self._start, x, y), None
            self._dragged += [box] * (min(box[2:]) >= _SMALLEST_DRAG)


def drag_box(image: Array) -> Box | None:
    """Let the user drag a box on an image. Return None if they press Escape."""
    with closing(BoxWindow('visual_trackers')) as window:
        while True:
            box, key = window.show(image, 'Drag a box round the target. Esc cancels.')
            if box or key == ESCAPE:
                return box
