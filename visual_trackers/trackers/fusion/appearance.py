"""What a box looks like: a descriptor of its edges and shading, and a signature of its colours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.descriptors import SIDE, describe_patches, descriptor_patches
from visual_trackers.features.patches import sample_turned
from visual_trackers.features.stripes import stripe_histograms
from visual_trackers.trackers.fusion.pose import Pose


class Appearances(NamedTuple):
    """A row of each for every box. A contrast is the logarithm of its edges' strength, over its brightness."""

    descriptors: Array
    signatures: Array
    contrasts: list[float]


def appearances(frame: Frame, poses: Sequence[Pose]) -> Appearances:
    """Describe poses."""
    boxes, angles = (
        np.array([number for pose in poses for number in pose.box]).reshape(-1, 4),
        [one.angle for one in poses],
    )
    if any(angles):
        patches = sample_turned(frame, boxes, np.array(angles), np.empty((3, len(boxes) * SIDE, SIDE), np.float32))
    else:
        patches = descriptor_patches(frame, boxes)
    return Appearances(
        describe_patches(patches), stripe_histograms(patches, len(boxes)), _contrasts(patches[1], len(boxes)).tolist()
    )


@kernel
def _contrasts(green: Array, count: int) -> Array:
    contrasts, width = np.empty(count), green.shape[1]
    for index in range(count):
        pixels, edges, level = green.reshape(count, green.size // count)[index], 0.0, 0.0
        for i in range(len(pixels) - 2 * width):
            edges += abs(pixels[i + 2] - pixels[i]) + abs(pixels[i + 2 * width] - pixels[i])
            level += pixels[i]
        contrasts[index] = np.log((edges / len(pixels) + 1) / (level / len(pixels) + 20))
    return contrasts
