"""Images that convert only the region that somebody looks at."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from visual_trackers.core.errors import ImageError
from visual_trackers.core.limits import MAX_IMAGE_SIDE

Array = NDArray[Any]
RegionReader = Callable[[int, int, int, int], tuple[Array, int, int]]


class Frame:
    """A uint8 BGR or grey image behind a reader of regions.

    `read(left, top, right, bottom)` returns C-contiguous pixels that cover at least that region,
    with the column and row at which they start. Boxes refer to `width` and `height`; these differ
    from the stored size only in a frame returned by `seen_as`. `nbytes` is the memory that the frame keeps alive.
    `green` is a uint8 plane of green or of brightness, at any resolution, where one is cheap to have.
    """

    def __init__(
        self, width: int, height: int, channels: int, read: RegionReader, nbytes: int = 0, green: Array | None = None
    ) -> None:
        check_image_size(width, height)
        self.width = self.stored_width = width
        self.height = self.stored_height = height
        self.channels = channels
        self.read = read
        self.nbytes = nbytes
        self.green = green

    def seen_as(self, width: int, height: int) -> Frame:
        """Return the same picture in the coordinates of another resolution."""
        view = copy.copy(self)
        view.width, view.height = width, height
        return view

    def to_array(self) -> Array:
        """Return the whole image, which may share memory with its source."""
        return self.read(0, 0, self.stored_width, self.stored_height)[0]


def check_image_size(width: int, height: int) -> None:
    """Refuse an empty or oversized image."""
    if width < 1 or height < 1:
        raise ImageError(f'the image is empty ({width}x{height})')
    if width > MAX_IMAGE_SIDE or height > MAX_IMAGE_SIDE:
        raise ImageError(f'the image is {width}x{height}; the limit is {MAX_IMAGE_SIDE} pixels a side')


def as_frame(image: Array | Frame) -> Frame:
    """Check a caller's image and wrap it, without copying."""
    if isinstance(image, Frame):
        return image
    if not isinstance(image, np.ndarray):
        raise ImageError(f'an image is a numpy array, not {type(image).__name__}')
    if image.dtype != np.uint8:
        raise ImageError(f'an image has dtype uint8, not {image.dtype}')
    shape = image.shape
    if len(shape) != 2 and shape[2:] not in ((3,), (1,)):
        raise ImageError(f'an image has shape (H, W, 3) for BGR or (H, W) for grey, not {shape}')

    def read(left: int, top: int, right: int, bottom: int) -> tuple[Array, int, int]:
        if image.flags.c_contiguous:
            return image, 0, 0
        return np.ascontiguousarray(image[top:bottom, left:right]), left, top

    green = image[:, :, shape[2] // 2] if len(shape) == 3 else image
    return Frame(shape[1], shape[0], shape[2] if len(shape) == 3 else 1, read, image.nbytes, green)
