"""The search window that the response maps cover."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.colour import cell_means
from visual_trackers.features.hog import CELL
from visual_trackers.features.patches import sample_patch
from visual_trackers.learning.fourier import cyclic_offsets, fast_length
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.parts.geometry import grid_shape

_SMALLEST_WINDOW = 22.0


class Layout(NamedTuple):
    """A window's cells, and the target's size in them. It never changes: the window stretches with the box."""

    rows: int
    columns: int
    width: float
    height: float

    @classmethod
    def around(cls, box: Box, window: float, cells: int) -> Layout:
        """Lay about `cells` squared over a box and an even margin."""
        width, height = (max(side + (window - 1) * box.side, _SMALLEST_WINDOW) for side in box[2:])
        rows, columns = map(fast_length, grid_shape(width, height, cells**2, 12))
        return cls(rows, columns, columns * box.width / width, rows * box.height / height)

    @property
    def side(self) -> float:
        """The side of a square of the target's area, in cells."""
        return math.sqrt(self.width * self.height)

    def shifts(self) -> tuple[Array, Array]:
        """Return the shifts across and down, in cells, that the places of a response stand for."""
        return cyclic_offsets(self.columns)[None, :], cyclic_offsets(self.rows)[:, None]


class Window:
    """The BGR `patch` round a pose, and its `colours` at half the resolution.

    In a `sweeping` window, the centre is no likelier than the rest.
    """

    def __init__(self, frame: Frame, pose: Pose, layout: Layout, sweeping: bool = False) -> None:
        self.sweeping = sweeping
        self.pose = box, angle = pose.sampled
        self.region = Pose(box.scaled(layout.columns / layout.width, layout.rows / layout.height), angle)
        self.cell = (box.width / layout.width, box.height / layout.height)
        patch = np.empty((3, layout.rows * CELL, layout.columns * CELL), np.float32)
        self.patch = sample_patch(frame.turned(angle), self.region.box, patch)
        self.colours = cell_means(patch, CELL // 2)

    def pose_at(self, dx: float, dy: float) -> Pose:
        """Return the pose at a shift of the response."""
        return self.pose.moved(dx * self.cell[0], dy * self.cell[1])

    def shift_of(self, box: Box) -> tuple[float, float]:
        """Return the shift of the response, in cells, at which a box's centre lies."""
        across, down = self.pose.offset_of(box)
        return across / self.cell[0], down / self.cell[1]


class Response(NamedTuple):
    """A float32 score for each cyclic shift of a window, about 1 on the target, and the features behind it."""

    scores: Array
    features: tuple[Array, ...]
