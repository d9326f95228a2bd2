"""Objects in a depth image: upright surfaces that stand out on both sides, which a floor or a wall does not."""

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.depth import is_reading
from visual_trackers.core.frame import Frame

_ROWS = 120
# Steps in the logarithm of depth: at an object's edge, over some rows of an upright surface, and to what is behind.
_EDGE, _UPRIGHT, _BEHIND = 0.05, 0.035, 0.1
_UPRIGHT_ROWS, _BESIDE = 4, 3
_LEAST_AREA = 0.002  # Of the image.
_NO_READING = np.float32(1e6)


def standing_objects(frame: Frame) -> list[tuple[Box, float]]:
    """Return each object's box and its z in metres."""
    assert frame.depth
    readings, metres, (left, top, across, down) = frame.depth
    stride = max(len(readings) // _ROWS, 1)
    depths = readings[::stride, ::stride].astype(np.float32) * np.float32(metres)
    logs = cv2.medianBlur(np.log(np.where(is_reading(depths), depths, _NO_READING)), 3)
    rows, columns = logs.shape
    padded = cv2.copyMakeBorder(logs, _UPRIGHT_ROWS, _UPRIGHT_ROWS, 0, 0, cv2.BORDER_CONSTANT, value=-99)
    upright = np.minimum(np.abs(logs - padded[:rows]), np.abs(logs - padded[-rows:])) < _UPRIGHT
    before_all_round = logs - cv2.erode(logs, np.ones((3, 3), np.uint8)) < _EDGE
    mask = (upright & before_all_round & (logs < np.log(_NO_READING) - 1)).astype(np.uint8)
    _, labels, regions, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    found = []
    for label, (x, y, width, height, area) in enumerate(regions.tolist()):
        sides = [x - _BESIDE, x + width - 1 + _BESIDE]
        if label and area > _LEAST_AREA * logs.size and sides[0] >= 0 and sides[1] < columns:
            own = float(logs[y : y + height][labels[y : y + height] == label].mean())
            if (logs[y : y + height, sides] > own + _BEHIND).mean(axis=0).min() > 0.5:
                box = Box(x, y, width, height).zoomed(stride, stride).moved(-left, -top)
                found.append((box.zoomed(frame.width / across, frame.height / down), float(np.exp(own))))
    return found
