"""Ground truth for one target, and the files that hold it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.labels.tables import Table, read_table, read_text
from visual_trackers.media.sources.source import NANOSECONDS

_ABSENCE_FILES = ('absence.label', 'full_occlusion.txt', 'out_of_view.txt')
_BOX_COLUMNS = (('x', 'left'), ('y', 'top'), ('width', 'w'), ('height', 'h'))
_MOT_COLUMNS = 6
_LARGEST_COORDINATE = 1e6


@dataclass(frozen=True)
class Labels:
    """0-based boxes (n, 4), NaN where the target is absent, under ascending `keys`.

    Keys are stamps in nanoseconds, or else frame indices from 0. `every_frame` says that the file
    has a row for each frame, so that any other count is an error.
    """

    origin: str
    keys: Array
    boxes: Array
    by_stamp: bool = False
    every_frame: bool = False

    def box(self, row: int) -> Box | None:
        """Return a row's box, or None if the target is absent."""
        return None if np.isnan(self.boxes[row, 0]) else Box(*self.boxes[row].tolist())

    def row_at(self, index: int, stamp: int, rate: float) -> int | None:
        """Return the row that labels a frame. A stamp may be out by 5 ms, or less at high frame rates."""
        key, tolerance = (stamp, min(0.005, 0.4 / rate) * NANOSECONDS) if self.by_stamp else (index, 0)
        after = int(self.keys.searchsorted(key))
        rows = range(max(after - 1, 0), min(after + 1, len(self.keys)))
        row = min(rows, key=lambda row: abs(int(self.keys[row]) - key))
        return row if abs(int(self.keys[row]) - key) <= tolerance else None


def keyed_labels(origin: object, keys: list[int] | Array, boxes: Array, by_stamp: bool = False) -> Labels:
    """Sort boxes by key, refusing two different ones under the same key."""
    unique, first, inverse = np.unique(np.array(keys, np.int64), return_index=True, return_inverse=True)
    clashes = ~np.isclose(boxes[first][inverse], boxes, equal_nan=True).all(axis=1)
    if clashes.any():
        key = keys[int(clashes.argmax())]
        where = f'stamp {key / NANOSECONDS:.6f}; were the stamps rounded?' if by_stamp else f'frame {key + 1}'
        raise FileError(f'{origin} has different boxes for {where}')
    return Labels(str(origin), unique, boxes[first], by_stamp)


def read_labels(path: Path) -> dict[str, Labels]:
    """Read a label file in any known layout. A MOT file gives one entry per identity, others one under ''."""
    table = read_table(path)
    if not table.rows:
        raise FileError(f'{path} holds no rows of numbers')
    columns = [next((table.header.index(name) for name in names if name in table.header), -1) for names in _BOX_COLUMNS]
    if min(columns) >= 0 and 'id' not in table.header and {'stamp', 'frame'} & set(table.header):
        return {'': _own_labels(table, columns)}
    if _is_mot(table):
        return _identities(path, mot_rows(table))
    boxes = _benchmark_boxes(table, columns)
    for marks in filter(Path.exists, (path.with_name(name) for name in _ABSENCE_FILES)):
        boxes[_absence_marks(marks, len(boxes))] = np.nan
    return {'': replace(keyed_labels(path, np.arange(len(boxes)), boxes), every_frame=True)}


def mot_rows(table: Table) -> Array:
    """Return MOT rows as frame (from 1), id, 0-based box, flag or score, and class (-1 if none)."""
    rows = table.numbers(range(8))
    bad = np.isnan(rows[:, :_MOT_COLUMNS]).any(axis=1) | (rows[:, 0] < 1) | (rows[:, 0] > 1e9) | (rows[:, 0] % 1 != 0)
    if bad.any():
        raise table.error(int(bad.argmax()), 'a MOT row is frame (a whole number from 1), id, x, y, width, height')
    rows[:, 2:6] = _checked(table, rows[:, 2:6]) - (1, 1, 0, 0)
    rows[:, 6:] = np.where(np.isnan(rows[:, 6:]), (1, -1), rows[:, 6:])
    return rows[~np.isnan(rows[:, 2])]


def _is_mot(table: Table) -> bool:
    width = max(map(len, table.rows))
    if width != 8:
        return width >= _MOT_COLUMNS and min(map(len, table.rows)) >= _MOT_COLUMNS
    # Eight numbers are a VOT polygon, unless the seventh is a flag throughout.
    return table.path.name.lower() == 'gt.txt' or bool(np.isin(table.numbers([6]), (0, 1)).all())


def _identities(path: Path, rows: Array) -> dict[str, Labels]:
    rows = rows[(rows[:, 6] != 0) & (rows[:, 1] >= 0)]
    if not len(rows):
        raise FileError(f'{path} gives no object an id, so it cannot score a tracker')
    tracks = {identity: rows[rows[:, 1] == identity] for identity in np.unique(rows[:, 1])}
    return {f'{key:g}': keyed_labels(path, one[:, 0].astype(int) - 1, one[:, 2:6]) for key, one in tracks.items()}


def _own_labels(table: Table, columns: list[int]) -> Labels:
    by_stamp = 'stamp' in table.header
    name = 'stamp' if by_stamp else 'frame'
    keys = []
    for row, cells in enumerate(table.rows):
        if len(cells) > len(table.header):
            raise table.error(
                row, f'{len(cells)} cells under {len(table.header)} headings; is a comma a decimal point?'
            )
        value = Decimal(table.cell(row, table.header.index(name)))
        if value.is_nan() or not 0 <= value < 2**32 or (not by_stamp and (value < 1 or value % 1)):
            meaning = 'a time in seconds' if by_stamp else 'a whole number from 1'
            raise table.error(row, f'{name} must be {meaning}, not {value}')
        keys.append(int(value * NANOSECONDS) if by_stamp else int(value) - 1)
    return keyed_labels(table.path, keys, _checked(table, table.numbers(columns)), by_stamp)


def _benchmark_boxes(table: Table, columns: list[int]) -> Array:
    name = table.path.name.lower()
    # VOT alone counts from 0. GOT-10k and LaSOT use its file name, beside their absence marks.
    is_vot = name == 'groundtruth.txt' and not any(table.path.with_name(one).exists() for one in _ABSENCE_FILES)
    polygons = min(columns) < 0 and max(map(len, table.rows)) == 8
    width = len(table.header) if min(columns) >= 0 else 8 if polygons else 4
    for row, cells in enumerate(table.rows):
        if len(cells) != width and not (len(cells) in (1, 4) and table.cell(row, 0).lower() in ('nan', '0')):
            raise table.error(row, f'expected {width} numbers, found {len(cells)}')
    values = table.numbers(columns if min(columns) >= 0 else range(width))
    if polygons:
        corners = values.reshape(-1, 4, 2)
        return _checked(table, np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)]))
    values[np.isnan(values[:, 1:]).all(axis=1) | (values == 0).all(axis=1)] = np.nan
    if name == 'gt.txt' and min(columns) < 0:
        values[:, 2:] -= values[:, :2] - 1  # TLD gives inclusive corners.
    return _checked(table, values) - ((0, 0, 0, 0) if is_vot else (1, 1, 0, 0))


def _checked(table: Table, boxes: Array) -> Array:
    """Turn every kind of absence mark into NaN, and refuse what is neither a mark nor a box."""
    missing = np.isnan(boxes)
    marked = missing.all(axis=1) | (boxes[:, 2:] == 0).any(axis=1) | (boxes == -1).all(axis=1)
    bad = ~marked & (
        missing.any(axis=1) | (boxes[:, 2:] < 0).any(axis=1) | (abs(boxes) > _LARGEST_COORDINATE).any(axis=1)
    )
    if bad.any():
        raise table.error(int(bad.argmax()), f'{Box(*boxes[bad][0])} is not a box (x, y, width, height)')
    return np.where(marked[:, None], np.nan, boxes)


def _absence_marks(path: Path, count: int) -> Array:
    marks = read_text(path).replace(',', ' ').replace(';', ' ').split()
    if len(marks) != count or set(marks) - {'0', '1'}:
        raise FileError(f'{path} should hold a 0 or 1 for each of {count} labels, but holds {len(marks)} values')
    return np.asarray(np.array(marks) == '1')
