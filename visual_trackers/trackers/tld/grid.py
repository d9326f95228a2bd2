"""The scanning grid, cut into tiles so that a frame can scan as much as its budget allows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.features.binary_patterns import WINDOW

SCALE_STEP = 1.2
_TILE = 128
_NEAR_SCALES, _ALL_SCALES = 3, 10
_SMALLEST_SIDE = 14
_TILE_OVERHEAD = 2000


class Tile(NamedTuple):
    """A region that, resampled to `rows` by `columns`, has a window of one size at each pixel."""

    region: Box
    rows: int
    columns: int


def tile_around(box: Box, reach: int) -> Tile:
    """Return the windows of a box's size within `reach` steps of it."""
    side = WINDOW + 2 * reach
    return Tile(box.scaled(side / WINDOW, side / WINDOW), side, side)


class ScanningGrid:
    """Cycles through the frame at sizes near the target's, and every third time at all sizes."""

    def __init__(self, frame: Frame, first: Box) -> None:
        self._size = (frame.width, frame.height)
        self._smallest = min(first.side / SCALE_STEP, _SMALLEST_SIDE)
        self.restart(first)

    def restart(self, box: Box) -> None:
        """Begin again, at the size of this box."""
        self._cycles = 0
        self._shapes, self._tiles = self._cycle(box), list[Tile]()

    def next_tiles(self, box: Box, windows: int) -> list[Tile]:
        """Return the next tiles, up to a budget of windows or the end of the cycle."""
        tiles: list[Tile] = []
        while windows > 0:
            if not (self._tiles or self._shapes):
                self._cycles += 1
                self._shapes = self._cycle(box)
                if tiles:
                    break
            self._tiles = self._tiles or self._tiling(*self._shapes.pop(0))
            tiles.append(tile := self._tiles.pop(0))
            windows -= tile.rows * tile.columns + _TILE_OVERHEAD
        return tiles

    def _cycle(self, box: Box) -> list[tuple[float, float]]:
        """Return the window sizes of one cycle."""
        shapes = []
        reach = _ALL_SCALES if self._cycles % 3 == 2 else _NEAR_SCALES
        for power in sorted(range(-reach, reach + 1), key=abs):
            zoom = SCALE_STEP**power
            width, height = box.width * zoom, box.height * zoom
            fits = width <= self._size[0] and height <= self._size[1]
            if power == 0 or (fits and box.side * zoom >= self._smallest and power >= -6):
                shapes.append((width, height))
        return shapes

    def _tiling(self, width: float, height: float) -> list[Tile]:
        return [
            Tile(Box(x, y, columns * width / WINDOW, rows * height / WINDOW), rows, columns)
            for y, rows in _spans(self._size[1], height)
            for x, columns in _spans(self._size[0], width)
        ]


def _spans(length: int, window: float) -> Iterator[tuple[float, int]]:
    """Yield the start and the samples of overlapping tiles that cover an axis."""
    step = window / WINDOW
    places = max(round(length / step) - WINDOW, 0) + 1
    each = math.ceil(places / math.ceil(places / _TILE))
    for first in range(0, places, each):
        yield first * step, min(each, places - first) + WINDOW - 1
