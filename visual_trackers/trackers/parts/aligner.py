"""Placing a coarse match to a fraction of a pixel, by Lucas-Kanade steps on the last learned pixels."""

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.thumbnails import standardise
from visual_trackers.trackers.parts.geometry import grid_shape

_PIXELS = 400
_MOST_STEPS = 4
_SETTLED = 0.03
_HALF_TRUST = 0.1
_NEARLY_STILL = 1.5


class Aligner:
    """A classifier's peak leans to one side, and learning there adds up to a drift.

    The pixels have no such bias, but are trusted only as far as they have stayed the same.
    """

    def __init__(self, frame: Frame, box: Box) -> None:
        self._shape = (1, *grid_shape(box.width, box.height, _PIXELS, 6))
        self.learn(frame, box)

    def learn(self, frame: Frame, box: Box) -> None:
        """Take this box's pixels as the reference."""
        self._reference, self._centre = self._pixels(frame, box), box.centre

    def align(self, frame: Frame, box: Box) -> Box:
        """Return the box, moved towards where the reference fits."""
        _, rows, columns = self._shape
        across, down = box.width / columns, box.height / rows
        # Starting from the old place, where that is near, leaves a still target exactly where it was.
        x, y = (self._centre[0] - box.centre[0]) / across, (self._centre[1] - box.centre[1]) / down
        if x * x + y * y > _NEARLY_STILL**2:
            x = y = 0.0
        for _ in range(_MOST_STEPS):
            dx, dy, misfit = _step(self._reference, self._pixels(frame, box.moved(x * across, y * down)))
            x, y, trust = x + dx, y + dy, 1 / (1 + (misfit / _HALF_TRUST) ** 2)
            if trust**0.5 * (abs(dx) + abs(dy)) < _SETTLED:
                break
        return box.moved(trust * x * across, trust * y * down)

    def _pixels(self, frame: Frame, box: Box) -> Array:
        patch = sample_patch(frame, box, np.empty(self._shape, np.float32))
        standardise(patch, 1.0, 0.1)
        return patch[0]


@kernel
def _step(reference: Array, patch: Array) -> tuple[float, float, float]:
    """Return the least-squares shift of `patch` from `reference`, and the mean squared difference that it leaves."""
    xx = yy = 1e-3
    xy = xt = yt = tt = 0.0
    for row in range(1, len(patch) - 1):
        above, here, below, seen = reference[row - 1], reference[row], reference[row + 1], patch[row]
        for i in range(1, len(here) - 1):
            gx, gy, change = (here[i + 1] - here[i - 1]) / 2, (below[i] - above[i]) / 2, here[i] - seen[i]
            xx, xy, yy = xx + gx * gx, xy + gx * gy, yy + gy * gy
            xt, yt, tt = xt + gx * change, yt + gy * change, tt + change * change
    dx, dy = (yy * xt - xy * yt) / (xx * yy - xy * xy), (xx * yt - xy * xt) / (xx * yy - xy * xy)
    return min(max(dx, -1.0), 1.0), min(max(dy, -1.0), 1.0), (tt - dx * xt - dy * yt) / patch.size
