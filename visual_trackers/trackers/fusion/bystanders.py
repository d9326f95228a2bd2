"""Where look-alikes were a moment ago. One that was seen beside the target cannot be the target."""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.trackers.fusion.window import Layout

_FLOOR = 0.17
_OWN_REACH = 0.79
_PARTING_REACH = 1.2  # What first shows nearer than this may be the target, walking out of a box that has stuck.
_FADE = 0.98


class Ballot(NamedTuple):
    """The summed votes of the window round a box, and the part of them that bystanders account for."""

    box: Box
    votes: Array
    taken: Array


class Bystanders:
    """A map of the votes that places other than the target's got, in the window round a box."""

    def __init__(self, layout: Layout, box: Box) -> None:
        self._layout, self._box = layout, box
        self._votes = np.zeros((layout.rows, layout.columns), np.float32)

    def near(self, box: Box) -> Array:
        """Return the map for the window round another box, widened by a cell since bystanders move."""
        (x, y), (old_x, old_y), layout = box.centre, self._box.centre, self._layout
        across, down = layout.width / self._box.width, layout.height / self._box.height
        zooms = (box.width / self._box.width, box.height / self._box.height)
        return _moved(self._votes, (x - old_x) * across, (y - old_y) * down, *zooms)

    def see(self, seen: Ballot, dx: float, dy: float) -> None:
        """Take a window in which the target is surely at shift (dx, dy)."""
        size, reaches = (self._layout.width + 1, self._layout.height + 1), (_OWN_REACH, _PARTING_REACH)
        self._box, self._votes = seen.box, _admitted(seen.votes, seen.taken, dx, dy, size, reaches, _FLOOR)

    def follow(self, seen: Ballot) -> None:
        """Keep up with the known ones while the target is in doubt. A newcomer may be the target, so is not added."""
        self._box, self._votes = seen.box, np.clip(seen.votes - np.float32(_FLOOR), 0, seen.taken * np.float32(_FADE))


@kernel
def _moved(votes: Array, dx: float, dy: float, across: float, down: float) -> Array:
    """Resample a cyclic map about shift (dx, dy), taking the highest of the cells round each place."""
    rows, columns = votes.shape
    moved = np.zeros_like(votes)
    for row in range(rows):
        for column in range(columns):
            vote = votes[row, column]
            if vote > 0:
                x = round(((column + columns // 2) % columns - columns // 2 - dx) / across)
                y = round(((row + rows // 2) % rows - rows // 2 - dy) / down)
                for near_y in range(max(y - 1, -rows // 2), min(y + 2, rows // 2)):
                    for near_x in range(max(x - 1, -columns // 2), min(x + 2, columns // 2)):
                        moved[near_y, near_x] = max(moved[near_y, near_x], vote)
    return moved


@kernel
def _admitted(
    votes: Array,
    known: Array,
    dx: float,
    dy: float,
    size: tuple[float, float],
    reaches: tuple[float, float],
    floor: float,
) -> Array:
    """Return votes above a floor: none within the first reach of (dx, dy), and only `known` ones within the second."""
    rows, columns = votes.shape
    admitted = np.zeros_like(votes)
    for row in range(rows):
        for column in range(columns):
            vote = votes[row, column] - floor
            if vote > 0:
                x, y = (column + columns // 2) % columns - columns // 2, (row + rows // 2) % rows - rows // 2
                distance = np.sqrt(((x - dx) / size[0]) ** 2 + ((y - dy) / size[1]) ** 2)
                if distance > reaches[0]:
                    admitted[row, column] = vote if distance > reaches[1] else min(vote, known[row, column])
    return admitted
