"""A grid of candidate windows round a box, for trackers that score each window's feature vector."""

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.hog import CELL
from visual_trackers.features.patches import sample_patch
from visual_trackers.learning.fourier import cosine_window, vertex
from visual_trackers.trackers.parts.geometry import grid_shape

_CELLS = 64
_CONTEXT = 1.2
_SMALLEST_REACH = 10.0
_BACKGROUND_OVERLAP = 0.41
_TAPER_POWER = 0.16


class CandidateGrid:
    """Windows of the box's size, a cell apart, in reading order. The one at `centre` is the box itself."""

    def __init__(self, box: Box, radius: float) -> None:
        self.rows, self.columns = (2 * half for half in grid_shape(box.width, box.height, _CELLS / 4, 2))
        # Small targets get a rim of background, since their own pixels are too few to reach far with.
        self._zoom = max(_SMALLEST_REACH / box.side, 1.0) * _CONTEXT
        self._reach = reach = round(radius * (self.rows * self.columns) ** 0.5)
        self.side = 2 * reach + 1
        self.centre = self.side**2 // 2
        offsets = np.abs(np.arange(-reach, reach + 1))
        shared = np.outer(np.maximum(self.rows - offsets, 0), np.maximum(self.columns - offsets, 0)).ravel()
        self._background = shared / (2 * self.rows * self.columns - shared) < _BACKGROUND_OVERLAP
        self._remoteness = ((offsets**2 + offsets[:, None] ** 2).ravel() / reach**2).astype(np.float32)
        self._weights = {
            step: cosine_window(self.rows // step, self.columns // step) ** np.float32(_TAPER_POWER) for step in (1, 2)
        }

    def pixels(self, frame: Frame, box: Box) -> Array:
        """Return the BGR patch that holds every candidate."""
        rows, columns = self.rows + 2 * self._reach, self.columns + 2 * self._reach
        region = box.scaled(self._zoom * columns / self.columns, self._zoom * rows / self.rows)
        return sample_patch(frame, region, np.empty((3, rows * CELL, columns * CELL), np.float32))

    def vectors(self, maps: Array, step: int = 1) -> Array:
        """Return a row for each candidate, from every `step`-th cell of feature maps (channels, rows, columns)."""
        return _vectors(np.ascontiguousarray(maps.transpose(1, 2, 0)), self._weights[step], step, self.side)

    def best(self, scores: Array, penalty: float, near: Box) -> tuple[int, Box]:
        """Return the best candidate, less a `penalty` at the furthest, and its box to a fraction of a cell."""
        index = int((scores - penalty * self._remoteness).argmax())
        row, column = divmod(index, self.side)
        x, y = column + self._fraction(scores, index, column, 1), row + self._fraction(scores, index, row, self.side)
        across, down = self._zoom * near.width / self.columns, self._zoom * near.height / self.rows
        return index, near.moved((x - self._reach) * across, (y - self._reach) * down)

    def distractors(self, scores: Array, count: int) -> list[int]:
        """Return the highest peaks that lie off the central window, at least two cells apart."""
        left = np.where(self._background, scores, -np.inf).reshape(self.side, self.side)
        found = []
        for _ in range(count):
            found.append(int(left.argmax()))
            row, column = divmod(found[-1], self.side)
            left[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2] = -np.inf
        return found

    def _fraction(self, scores: Array, index: int, place: int, stride: int) -> float:
        if not 0 < place < self.side - 1:
            return 0.0
        before, middle, after = scores[index - stride : index + stride + 1 : stride].tolist()
        return vertex(before - middle - 1, -1.0, after - middle - 1)[0]


@kernel
def _vectors(cells: Array, weights: Array, step: int, side: int) -> Array:
    """Gather weighted windows of (rows, columns, channels) cells, less each channel's mean over the patch."""
    rows, columns = weights.shape
    channels = cells.shape[2]
    flat, means = cells.reshape(-1, channels), np.zeros(channels, np.float32)
    for cell in range(len(flat)):
        for channel in range(channels):
            means[channel] += flat[cell, channel] * np.float32(1 / len(flat))
    vectors = np.empty((side * side, rows * columns * channels), np.float32)
    for index in range(len(vectors)):
        for row in range(rows):
            for column in range(columns):
                source = cells[index // side + step * row, index % side + step * column]
                target, weight = vectors[index, (row * columns + column) * channels :], weights[row, column]
                for channel in range(channels):
                    target[channel] = (source[channel] - means[channel]) * weight
    return vectors
