"""The moving regions of a difference image, and how they continue from one frame to the next."""

import cv2
import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.detectors.background import MOVING_LEVEL

_LEAST_PIXELS = 25
_MOST_REGIONS = 100
_MOST_STEP, _MOST_GROWTH = 0.7, 0.15  # In a frame: in the region's sides, and in the log of its height.


def moving_mask(difference: Array) -> Array:
    """Return 255 where a difference image shows motion, without specks and narrow gaps."""
    mask = cv2.medianBlur(cv2.compare(difference, MOVING_LEVEL, cv2.CMP_GT), 3)
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((5, 3), np.uint8)))


def regions_of(mask: Array) -> Array:
    """Return the (n, 4) boxes of a mask's largest connected parts."""
    regions = cv2.connectedComponentsWithStats(mask)[2][1:]
    regions = regions[np.argsort(-regions[:, 4], kind='stable')[:_MOST_REGIONS]]
    return np.asarray(regions[regions[:, 4] >= _LEAST_PIXELS, :4], float)


def moving_regions(difference: Array) -> Array:
    """Return the boxes of what moves in a difference image."""
    return regions_of(moving_mask(difference))


def centres(boxes: Array) -> Array:
    """Return the (n, 2) centres of (n, 4) boxes."""
    return np.asarray(boxes[:, :2] + boxes[:, 2:] / 2)


def sides(boxes: Array) -> Array:
    """Return the side of a square of each box's area."""
    return np.asarray(np.sqrt(boxes[:, 2] * boxes[:, 3]))


def continuations(boxes: Array, others: Array) -> Array:
    """Return, for each box, the index of the nearest in an adjacent frame that it can smoothly become, or -1."""
    if not len(others):
        return np.full(len(boxes), -1)
    steps = np.linalg.norm(centres(boxes)[:, None] - centres(others), axis=2) / sides(boxes)[:, None]
    steps[np.abs(np.log(boxes[:, None, 3] / others[:, 3])) > _MOST_GROWTH] = np.inf
    return np.asarray(np.where(steps.min(axis=1) < _MOST_STEP, steps.argmin(axis=1), -1))


def perspective(boxes: Array, height: int) -> tuple[float, float]:
    """Return the slope and offset of the boxes' sides by row, in a picture of this height."""
    rows, lengths = centres(boxes)[:, 1], sides(boxes)
    slope = np.cov(rows, lengths)[0, 1] / (rows.var(ddof=1) + (0.02 * height) ** 2)
    return float(slope), float(lengths.mean() - slope * rows.mean())


def usual(values: Array) -> Array:
    """Return the mean of each column, with outliers drawn in. Of 15 labels, that is steadier than the median."""
    middle = np.median(values, axis=0)
    reach = 4 * np.median(np.abs(values - middle), axis=0)
    return np.asarray(np.clip(values, middle - reach, middle + reach).mean(axis=0))


def usual_aspect(boxes: Array) -> float:
    """Return the boxes' usual width over height, within what can be scanned."""
    return float(np.clip(usual(boxes[:, 2] / boxes[:, 3]), 0.1, 10))
