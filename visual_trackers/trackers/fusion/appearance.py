"""What a box looks like: a descriptor of its edges and shading, and a signature of its colours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.descriptors import describe_patches, descriptor_patches
from visual_trackers.features.stripes import stripe_histograms


class Appearances(NamedTuple):
    """A row of each for every box. A contrast is the logarithm of its edges' strength, over its brightness."""

    descriptors: Array
    signatures: Array
    contrasts: list[float]


def appearances(frame: Frame, boxes: Sequence[Box]) -> Appearances:
    """Describe boxes."""
    patches = descriptor_patches(frame, np.array(boxes))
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
