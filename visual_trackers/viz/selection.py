"""A window in which the user drags boxes."""

import os
import sys

import cv2

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array

_LARGEST_SIDE = 1400


def has_display() -> bool:
    """Say whether a window can be opened."""
    return sys.platform != 'linux' or bool(os.environ.get('DISPLAY') or os.environ.get('WAYLAND_DISPLAY'))


def drag_box(image: Array, title: str = 'Drag a box, then press Enter') -> Box | None:
    """Let the user drag a box on an image. Return None if they press Enter without one."""
    if not has_display():
        raise InputError('there is no display on which to drag a box')
    zoom = min(_LARGEST_SIDE / max(image.shape[:2]), 1.0)
    try:
        cv2.namedWindow(title, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
        box = Box(*cv2.selectROI(title, cv2.resize(image, None, fx=zoom, fy=zoom), showCrosshair=False))
        cv2.destroyWindow(title)
    except cv2.error:
        raise InputError('this OpenCV is headless and cannot open a window: install opencv-python') from None
    return box.zoomed(1 / zoom, 1 / zoom) if box.width and box.height else None
