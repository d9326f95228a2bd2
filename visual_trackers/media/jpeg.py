"""JPEG frames that are decoded only as large as their readers need."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from visual_trackers.core.frame import Array, Frame
from visual_trackers.media.compression import decompress, open_picture

JPEG_START = b'\xff\xd8\xff'


class JpegStream:
    """Decodes each picture at once at the size last asked for, which also checks it, and at any other on demand.

    Pixels depend only on the size that is asked for. Those decoded on demand are kept for one picture at a time.
    """

    def __init__(self) -> None:
        self._usual = 1
        self._spare: tuple[object, dict[int, Frame]] = (None, {})

    def frame(self, data: Any, frame_of: Callable[[Array], Frame]) -> Frame:
        """Return a frame of a JPEG's bytes. `frame_of` wraps decoded pixels."""
        with open_picture(data) as picture:
            width, height = picture.size
        # A factor that leaves a remainder would shift the picture.
        usual = math.gcd(self._usual, width, height)
        first, identity = frame_of(decompress(data, factor=usual)), object()

        def level(factor: int) -> Frame:
            if factor == usual:
                return first
            if (spare := self._spare)[0] is not identity:
                spare = self._spare = (identity, {})
            if factor not in spare[1]:
                spare[1][factor] = frame_of(decompress(data, factor=factor))
            return spare[1][factor]

        def reducer(factor: int) -> Frame:
            self._usual = factor
            return level(math.gcd(factor, width, height))

        frame = Frame(width, height, first.channels, lambda *region: level(1).read(*region), len(data) + first.nbytes)
        frame.reducer = reducer
        return frame
