"""A depth image that is aligned with a colour image."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from visual_trackers.core.box import Box
from visual_trackers.core.errors import ImageError, InputError

# Metres. Drivers fill 16 bits with 65535 or a nearby code, and floats with that in metres or with a huge number.
_SATURATED, _FARTHEST = (65.5, 65.54), 1000.0


class NoRangeError(InputError):
    """Nothing tells how far the target is."""


class Depth(NamedTuple):
    """(rows, columns) `readings` of z, whose unit is `metres`. The colour image shows the `window` of them."""

    readings: NDArray[Any]
    metres: float
    window: Box

    @classmethod
    def whole(cls, readings: NDArray[Any], metres: float = 1.0) -> Depth:
        """Wrap readings that show just what the colour image does."""
        return cls(readings, metres, Box(0, 0, readings.shape[1], readings.shape[0]))

    def place(self, box: Box, image_size: tuple[int, int]) -> Box:
        """Convert a box of the colour image to the readings' pixels."""
        x, y, width, height = self.window
        return box.zoomed(width / image_size[0], height / image_size[1]).moved(x, y)


def is_reading(metres: NDArray[Any]) -> NDArray[Any]:
    """Tell measurements from the codes that cameras give where they have none."""
    return (metres > 0) & (metres < _FARTHEST) & ~((metres > _SATURATED[0]) & (metres < _SATURATED[1]))


def checked_depth(depth: Any) -> Depth:
    """Check a caller's array of metres and wrap it, without copying."""
    if not isinstance(depth, np.ndarray):
        raise ImageError(f'depth is a numpy array, not {type(depth).__name__}')
    if depth.dtype.kind != 'f':
        raise ImageError(f'depth is in metres, as floats, not {depth.dtype}: divide millimetres by 1000')
    if not depth.size or (depth.ndim != 2 and depth.shape[2:] != (1,)):
        raise ImageError(f'depth has shape (H, W), not {depth.shape}')
    return Depth.whole(depth if depth.ndim == 2 else depth[:, :, 0])
