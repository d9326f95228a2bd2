"""Whether the target is at rest, when any change of its box would be noise, and learning would take in background."""

import numpy as np

from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.colour import cell_means
from visual_trackers.features.patches import sample_patch
from visual_trackers.trackers.fusion.pose import Pose

_SIDE = 24
_NEAR = 0.03  # Target sizes. After a longer move, it is not worth asking.
_STILL = 0.05  # The change, as a share of the differences between neighbours: a shift of 0.4% of the box.


class Rest:
    """Keeps the pixels at the pose where the target may have stopped. Slow motion adds up against them."""

    def __init__(self, frame: Frame, pose: Pose) -> None:
        self._pixels: Array | None = _pixels(frame, pose)

    def holds(self, frame: Frame, pose: Pose, found: Pose) -> bool:
        """Say whether the target, which was `found` on this frame, is still exactly at its last pose."""
        return self._pixels is not None and _near(pose, found) and _change(self._pixels, _pixels(frame, pose)) < _STILL

    def moved(self, frame: Frame, before: Pose, after: Pose | None) -> None:
        """Take the target's new pose, or None if it has none to rest at."""
        self._pixels = _pixels(frame, after) if after and _near(before, after) else None


def _near(one: Pose, other: Pose) -> bool:
    return max(map(abs, one.offset_of(other.box))) < _NEAR * one.box.side


def _pixels(frame: Frame, pose: Pose) -> Array:
    patch = np.empty((1, _SIDE, _SIDE), np.float32)
    return cell_means(sample_patch(frame.turned(pose.sampled.angle), pose.box, patch), 2).ravel()


@kernel
def _change(before: Array, after: Array) -> float:
    change, detail, width = 0.0, 1e-6, _SIDE // 2
    for i in range(len(before) - width):
        change += (after[i] - before[i]) ** 2
        detail += ((before[i + 1] - before[i]) ** 2 + (before[i + width] - before[i]) ** 2) / 2
    return float(np.sqrt(change / detail))
