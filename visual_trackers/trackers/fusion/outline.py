"""Where the target's edges are: a small fitted network reads them from maps of figure and ground."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.features.figure import CHANNELS, SIDE, figure_maps
from visual_trackers.learning.convnet import ConvNet, new_convnet
from visual_trackers.trackers.fusion.window import Window

# Each layer's side, stride and outputs.
_LAYERS = ((2, 2, 16), (4, 2, 16), (3, 2, 32), (3, 1, 48), (1, 1, 8))
UNIT = 0.1  # The share of a box's side that the network counts as 1.
Place = tuple[float, float, float, float]


class Outline(NamedTuple):
    """The shares of a box by which its left, top, right and bottom should move out, and each one's likely error."""

    moves: list[float]
    errors: list[float]

    @property
    def cues(self) -> tuple[float, float]:
        """How clear the edges are, and how far the box is from them."""
        return -math.log(sum(self.errors)), sum(map(abs, self.moves))


UNREAD = Outline([0.0] * 4, [UNIT] * 4)


def new_outline() -> ConvNet:
    """Return an untrained network, which moves no edge by much."""
    return new_convnet(CHANNELS, _LAYERS, np.random.default_rng(0))


def figure_planes(window: Window, likelihood: Array, moving: Array | None) -> Array:
    """Stack what `figure_maps` takes."""
    return np.concatenate([window.colours, likelihood[None], (likelihood * 0 if moving is None else moving)[None]])


def place_in(window: Window, box: Box) -> Place:
    """Return a box's centre and sides in the pixels of a window's planes."""
    (dx, dy), (rows, columns) = window.shift_of(box), window.colours.shape[1:]
    return 2 * dx + columns / 2, 2 * dy + rows / 2, 2 * box.width / window.cell[0], 2 * box.height / window.cell[1]


def outlines_of(network: ConvNet, planes: Array, places: Sequence[Place]) -> list[Outline]:
    """Find the edges near places on a window's planes."""
    maps = np.empty((len(places), SIDE, SIDE, CHANNELS), np.float32)
    for place, out in zip(places, maps):
        figure_maps(planes, *place, out)
    return [
        Outline([UNIT * move for move in row[:4]], [UNIT * math.exp(min(max(log, -5), 5)) for log in row[4:]])
        for row in network(maps).tolist()
    ]
