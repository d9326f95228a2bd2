"""One target's boxes, by frame or by stamp."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.labels.tables import Table
from visual_trackers.media.sources.source import NANOSECONDS, StampedFrame

ONE_BASED = (1, 1, 0, 0)
_LARGEST_COORDINATE = 1e6


@dataclass(frozen=True)
class Labels:
    """0-based boxes (n, 4), NaN where the target is absent, under ascending `keys`.

    Keys are stamps in nanoseconds, or else frame indices from 0. `every_frame` says that the file
    has a row for each frame, so that any other count is an error. A tracker's results may have `confidences`.
    `gaps` lists the rows before which the file has a row of empty cells.
    """

    origin: str
    keys: Array
    boxes: Array
    by_stamp: bool = False
    every_frame: bool = False
    confidences: Array | None = None
    gaps: tuple[int, ...] = ()

    def box(self, row: int) -> Box | None:
        """Return a row's box, or None if the target is absent."""
        return None if np.isnan(self.boxes[row, 0]) else Box(*self.boxes[row].tolist())

    def row_at(self, stamped: StampedFrame, rate: float) -> int | None:
        """Return the row that labels a frame. A stamp may be out by 5 ms, or less at high frame rates."""
        key, tolerance = (
            (stamped.stamp, min(0.005, 0.4 / rate) * NANOSECONDS) if self.by_stamp else (stamped.position, 0)
        )
        after = int(self.keys.searchsorted(key))
        rows = range(max(after - 1, 0), min(after + 1, len(self.keys)))
        row = min(rows, key=lambda row: abs(int(self.keys[row]) - key))
        return row if abs(int(self.keys[row]) - key) <= tolerance else None

    def fitted_to(self, frames: int | None) -> Labels:
        """Take rows of empty cells as frames without the target, if that is what makes the count right."""
        if not self.gaps or frames != len(self.keys) + len(self.gaps):
            return self
        confidences = None if self.confidences is None else np.insert(self.confidences, self.gaps, 0)
        boxes = np.insert(self.boxes, self.gaps, np.nan, axis=0)
        return replace(self, keys=np.arange(frames), boxes=boxes, confidences=confidences, gaps=())


def keyed_labels(
    origin: object, keys: list[int] | Array, boxes: Array, by_stamp: bool = False, confidences: Array | None = None
) -> Labels:
    """Sort boxes by key, refusing two different ones under the same key."""
    unique, first, inverse = np.unique(np.asarray(keys, np.int64), return_index=True, return_inverse=True)
    if len(unique) < len(keys) and not (same := np.isclose(boxes[first][inverse], boxes, equal_nan=True)).all():
        key = keys[int(same.all(axis=1).argmin())]
        where = f'stamp {key / NANOSECONDS:.6f}; were the stamps rounded?' if by_stamp else f'frame {key + 1}'
        raise FileError(f'{origin} has different boxes for {where}')
    return Labels(
        str(origin), unique, boxes[first], by_stamp, False, None if confidences is None else confidences[first]
    )


def frame_by_frame(table: Table, boxes: Array, confidences: Array | None = None) -> Labels:
    """Return the boxes of a file that has a row for every frame."""
    return Labels(str(table.path), np.arange(len(boxes)), boxes, False, True, confidences, tuple(table.gaps))


def checked_boxes(table: Table, boxes: Array) -> Array:
    """Turn every kind of absence mark into NaN, in place, and refuse what is neither a mark nor a box."""
    missing, sizes = np.isnan(boxes), boxes[:, 2:]
    marked = missing.all(axis=1) | (sizes == 0).any(axis=1) | (sizes == -1).all(axis=1)
    sound = ((boxes > -_LARGEST_COORDINATE) & (boxes < _LARGEST_COORDINATE)).all(axis=1) & (sizes > 0).all(axis=1)
    table.require(marked | sound, lambda row: f'{Box(*boxes[row])} is not a box (x, y, width, height)')
    boxes[marked] = np.nan
    return boxes


def frame_indices(table: Table, column: int) -> Array:
    """Return a column of frame numbers as indices from 0."""
    numbers = table.numbers([column])[:, 0]
    good = (numbers >= 1) & (numbers <= 1e9) & (numbers == numbers.round())
    table.require(good, lambda row: f'frame must be a whole number from 1, not {numbers[row]:g}')
    return np.asarray(numbers.astype(np.int64) - 1)
