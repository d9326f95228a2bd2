"""The windows that are scanned, and a view's picture as integrals over their cells.

Integrals of all channels are interleaved by row, so that one set of rectangles serves every size of window.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.detectors.regions import centres, perspective, sides, usual_aspect
from visual_trackers.trackers.parts.geometry import grid_shape

CHANNELS = 5
MARGIN = 2
_CELLS = 72
_SIZE_STEP = 1.13
_SIZE_SLACK = 0.2
_SMALLEST_CELL = 0.7


class Level(NamedTuple):
    """Windows of one size, a cell apart. The lattice starts at (left, top), and has `rows` by `columns` corners."""

    left: float
    top: float
    across: float
    down: float
    rows: int
    columns: int


class Windows:
    """`model` is the objects' aspect; the slope, offset and spread of their side by row; and its least and most."""

    def __init__(self, model: Array, size: tuple[int, int]) -> None:
        self.model = model
        aspect, slope, offset, spread, least, most = model.tolist()
        self._aspect = aspect
        self.inner_rows, self.inner_columns = grid_shape(aspect, 1, _CELLS, 4)
        self.rows, self.columns = self.inner_rows + 2 * MARGIN, self.inner_columns + 2 * MARGIN
        self.levels: list[Level] = []
        self._corners: list[Array] = []
        least = max(least, _SMALLEST_CELL * _CELLS**0.5)
        expected = np.maximum(offset + slope * np.arange(size[1]), least)
        for side in least * _SIZE_STEP ** np.arange(max(math.ceil(math.log(most / least, _SIZE_STEP)), 0) + 1):
            if len(rows := np.flatnonzero(np.abs(np.log(side / expected)) < spread)):
                self._add_level(side, int(rows[0]), int(rows[-1]), size[0])
        self.boxes = np.concatenate([np.empty((0, 4)), *map(self._boxes, self.levels, self._corners)])

    @classmethod
    def fitted(cls, boxes: Array, size: tuple[int, int]) -> Windows:
        """Scan the sizes that perspective allows, as the labelled (n, 4) boxes show it."""
        lengths, (slope, offset) = sides(boxes), perspective(boxes, size[1])
        errors = np.log(lengths / np.maximum(offset + slope * centres(boxes)[:, 1], lengths.min()))
        spread = _SIZE_SLACK + np.quantile(np.abs(errors), 0.9)
        return cls(
            np.array([usual_aspect(boxes), slope, offset, spread, lengths.min() / 1.3, lengths.max() * 1.6]), size
        )

    def lattices(self, sums: Array) -> list[tuple[Array, Array]]:
        """Return each level's integrals, with the corners of its windows in them, in the order of `boxes`."""
        return [(_lattice(sums, *level), corners) for level, corners in zip(self.levels, self._corners)]

    def fit(self, box: Box) -> Box:
        """Return the window of a box's place and area."""
        return Box.around(*box.centre, box.side * self._aspect**0.5, box.side / self._aspect**0.5)

    def sample(self, sums: Array, box: Array | Box) -> Array:
        """Return one window's integrals."""
        x, y, width, height = map(float, box)
        across, down = width / self.inner_columns, height / self.inner_rows
        return _lattice(sums, x - MARGIN * across, y - MARGIN * down, across, down, self.rows + 1, self.columns + 1)

    def _add_level(self, side: float, first_row: int, last_row: int, width: int) -> None:
        across, down = side * self._aspect**0.5 / self.inner_columns, side / self._aspect**0.5 / self.inner_rows
        columns, rows = int(width / across) + 1, int((last_row - first_row) / down) + 1
        left, top = -across * self.columns / 2, first_row - down * self.rows / 2
        self.levels.append(Level(left, top, across, down, rows + self.rows, columns + self.columns))
        self._corners.append(np.ascontiguousarray(np.indices((rows, columns)).reshape(2, -1)[::-1].T * (1, CHANNELS)))

    def _boxes(self, level: Level, corners: Array) -> Array:
        cell = np.array([level.across, level.down])
        places = (corners / (1, CHANNELS) + MARGIN) * cell + (level.left, level.top)
        return np.hstack([places, np.broadcast_to(cell * (self.inner_columns, self.inner_rows), places.shape)])


@kernel
def channel_sums(plane: Array) -> Array:
    """Return uint32 (rows + 1, columns + 1, CHANNELS) integrals of a uint8 plane and its edges in four directions."""
    rows, columns = plane.shape
    sums = np.zeros((rows + 1, columns + 1, CHANNELS), np.uint32)
    for y in range(rows):
        above, here, below = plane[max(y - 1, 0)], plane[y], plane[min(y + 1, rows - 1)]
        previous, target = sums[y].reshape(-1), sums[y + 1].reshape(-1)
        level = upright = flat = rising = falling = 0
        for x in range(columns):
            dx = int(np.int32(here[min(x + 1, columns - 1)]) - np.int32(here[max(x - 1, 0)]))
            dy = int(np.int32(below[x]) - np.int32(above[x]))
            slant = min(abs(dx), abs(dy))
            level, upright, flat = level + int(np.int64(here[x])), upright + abs(dx) - slant, flat + abs(dy) - slant
            rising, falling = rising + slant * (dx * dy > 0), falling + slant * (dx * dy < 0)
            at = np.uint64(CHANNELS * (x + 1))
            for channel, total in enumerate((level, upright, flat, rising, falling)):
                target[at + np.uint64(channel)] = previous[at + np.uint64(channel)] + total
    return sums


@kernel
def _lattice(sums: Array, left: float, top: float, across: float, down: float, rows: int, columns: int) -> Array:
    """Interpolate integrals at a lattice, as (rows * CHANNELS, columns) from its own origin, in means of a cell."""
    height, width = sums.shape[0] - 1, sums.shape[1] - 1
    places, shares = np.empty(columns, np.uint64), np.empty(columns)
    for column in range(columns):
        x = min(max(left + column * across, 0.0), width - 1e-6)
        places[column], shares[column] = int(x) * CHANNELS, x - int(x)
    lattice, first = np.empty((rows * CHANNELS, columns), np.float32), np.zeros((CHANNELS, columns))
    scale, step = 1 / (across * down), np.uint64(CHANNELS)
    for row in range(rows):
        y = min(max(top + row * down, 0.0), height - 1e-6)
        lower_share = y - int(y)
        for channel in range(CHANNELS):
            upper, lower = sums[int(y)].reshape(-1)[channel:], sums[int(y) + 1].reshape(-1)[channel:]
            target, origin, start = lattice[row * CHANNELS + channel], first[channel], 0.0
            for column in range(columns):
                at = places[column]
                near = upper[at] + lower_share * (np.float64(lower[at]) - upper[at])
                far = upper[at + step] + lower_share * (np.float64(lower[at + step]) - upper[at + step])
                value = near + shares[column] * (far - near)
                origin[column] = value if row == 0 else origin[column]
                start = value - origin[0] if column == 0 else start
                target[column] = (value - origin[column] - start) * scale
    return lattice
