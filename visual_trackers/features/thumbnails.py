"""Small grey pictures of boxes, scaled so that their dot product is a normalised correlation."""

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.patches import sample_patch

SIDE = 15
LENGTH = SIDE * SIDE


def thumbnail(frame: Frame, box: Box) -> Array:
    """Return a box's pixels as a vector of zero mean and unit length, or less if they are flat."""
    patch = sample_patch(frame, box, np.empty((1, SIDE, SIDE), np.float32))
    standardise(patch, 1 / SIDE, 0.1)
    return patch.reshape(LENGTH)


def thumbnails(frame: Frame, boxes: Array) -> Array:
    """Return a row of LENGTH for each of (n, 4) boxes."""
    return np.array([thumbnail(frame, Box(*box)) for box in boxes.tolist()], np.float32).reshape(-1, LENGTH)


@kernel
def standardise(patch: Array, contrast: float, noise: float) -> None:
    """Give a patch zero mean and a deviation of `contrast`, in place; less if it is faint beside `noise`."""
    values = patch.reshape(patch.size)
    total, squares = np.float32(0), np.float32(0)
    for i in range(len(values)):
        total += values[i]
    mean = total / np.float32(len(values))
    for i in range(len(values)):
        squares += (values[i] - mean) ** 2
    gain = np.float32(contrast / (np.sqrt(squares / len(values)) + noise))
    for i in range(len(values)):
        values[i] = (values[i] - mean) * gain
