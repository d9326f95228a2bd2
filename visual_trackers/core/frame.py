"""Images that convert only the region that somebody looks at."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from visual_trackers.core.depth import Depth, checked_depth
from visual_trackers.core.errors import ImageError
from visual_trackers.core.limits import MAX_IMAGE_SIDE

Array = NDArray[Any]
RegionReader = Callable[[int, int, int, int], tuple[Array, int, int]]
Size = tuple[int, int]
# Rounded sizes (854x480) and a codec's padding (1920x1088) change the shape by less.
_ASPECT_TOLERANCE = 0.015


class Frame:
    """A uint8 BGR or grey image behind a reader of regions.

    `read(left, top, right, bottom)` returns C-contiguous pixels that cover at least that region,
    with the column and row at which they start. Boxes refer to `width` and `height`; these differ
    from the stored size only in a frame returned by `seen_as`. `nbytes` is the memory that the frame keeps alive.
    `preview` is a uint8 (rows, columns, channels) view in BGR or of brightness, at any resolution, where one is cheap.
    Patches are sampled `turned` by `angle`, and `lit` by `gains`. `depth` is there if the camera has it.
    A `reducer` gives the picture at a fraction of its size, where that is cheaper than the whole.
    """

    angle = 0.0
    depth: Depth | None = None
    gains: tuple[float, float, float] | None = None
    reducer: Callable[[int], Frame] | None = None

    def __init__(
        self, width: int, height: int, channels: int, read: RegionReader, nbytes: int = 0, preview: Array | None = None
    ) -> None:
        check_image_size(width, height)
        self.width = self.stored_width = width
        self.height = self.stored_height = height
        self.channels = channels
        self.read = read
        self.nbytes = nbytes
        self.preview = preview

    def seen_as(self, width: int, height: int) -> Frame:
        """Return the same picture in the coordinates of another resolution."""
        return self._view(width=width, height=height)

    def reduced(self, factor: int) -> Frame:
        """Return a view in the same coordinates whose stored pixels are up to `factor` times fewer a side."""
        if not self.reducer:
            return self
        small = self.reducer(factor)
        sizes = {'stored_width': small.stored_width, 'stored_height': small.stored_height}
        return self._view(read=small.read, preview=small.preview, reducer=None, **sizes)

    def turned(self, angle: float) -> Frame:
        """Return a view in which each sampled region is turned anticlockwise about its own centre, in radians."""
        return self if angle == self.angle else self._view(angle=angle)

    def lit(self, gains: tuple[float, float, float]) -> Frame:
        """Return a view whose sampled blue, green and red are multiplied by gains."""
        return self._view(gains=gains)

    def with_depth(self, depth: Depth) -> Frame:
        """Return a view that carries depth, which may have another resolution but not another shape."""
        if not same_shape(size := depth.window[2:], (self.stored_width, self.stored_height)):
            raise ImageError(
                f'depth is {size[0]:g}x{size[1]:g}, another shape than the {self.width}x{self.height} image: '
                'it must be aligned with that'
            )
        return self._view(depth=depth, nbytes=self.nbytes + depth.readings.nbytes)

    def to_array(self) -> Array:
        """Return the whole image, which may share memory with its source."""
        return self.read(0, 0, self.stored_width, self.stored_height)[0]

    def _view(self, **changes: Any) -> Frame:
        view = object.__new__(Frame)
        view.__dict__.update(self.__dict__, **changes)
        return view


def check_image_size(width: int, height: int) -> None:
    """Refuse an empty or oversized image."""
    if width < 1 or height < 1:
        raise ImageError(f'the image is empty ({width}x{height})')
    if width > MAX_IMAGE_SIDE or height > MAX_IMAGE_SIDE:
        raise ImageError(f'the image is {width}x{height}; the limit is {MAX_IMAGE_SIDE} pixels a side')


def same_shape(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Say whether two (width, height) pairs have one aspect ratio."""
    return abs(one[0] * other[1] - one[1] * other[0]) <= _ASPECT_TOLERANCE * one[0] * other[1]


def as_frame(image: Array | Frame, depth: Array | None = None) -> Frame:
    """Check a caller's image and any depth in metres, and wrap them without copying."""
    if depth is not None:
        return as_frame(image).with_depth(checked_depth(depth))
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

    preview = image if len(shape) == 3 else image[:, :, None]
    return Frame(shape[1], shape[0], preview.shape[2], read, image.nbytes, preview)
