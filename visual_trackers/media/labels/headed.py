"""Tables whose header says what the columns mean, ours among them."""

from __future__ import annotations

import re
from collections.abc import Callable

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.labels.labels import ONE_BASED, checked_boxes, frame_indices
from visual_trackers.media.labels.mot import Objects, whole_ids
from visual_trackers.media.labels.tables import Table
from visual_trackers.media.labels.vot import polygon_bounds

_ROWS_THAT_SHOW_ROUNDING = 5
_DECORATION = re.compile(r'\(.*\)|\[.*\]|[_ ]px$|^(bbox|bb|box|gt)[_ .]|[^a-z0-9]')
_SYNONYMS = {
    'frame': 'frameid frameno framenr framenum framenumber frameidx frameindex',
    'stamp': 'timestamp time t seconds',
    'id': 'trackid objectid targetid track identity',
    'left': 'xmin minx xtl',
    'top': 'ymin miny ytl',
    'right': 'xmax maxx xbr',
    'bottom': 'ymax maxy ybr',
    'width': 'w',
    'height': 'h',
    'cx': 'xc xcenter xcentre centerx centrex',
    'cy': 'yc ycenter ycentre centery centrey',
    'score': 'conf confidence flag',
    'class': 'classid',
    'absent': 'lost outside',
    'present': 'visible',
}
_MEANINGS = {word: name for name, words in _SYNONYMS.items() for word in words.split()}


def _from_corners(values: Array) -> Array:
    return np.hstack([values[:, :2], values[:, 2:] - values[:, :2]])


def _from_centre(values: Array) -> Array:
    return np.hstack([values[:, :2] - values[:, 2:] / 2, values[:, 2:]])


# Corners come before sizes: beside corners, a width is the image's. Beside left and top, MOT's x and y are the world's.
_SHAPES: dict[str, Callable[[Array], Array]] = {
    'x1 y1 x2 y2 x3 y3 x4 y4': polygon_bounds,
    **dict.fromkeys(('x0 y0 x1 y1', 'x1 y1 x2 y2', 'left top right bottom', 'x y x2 y2'), _from_corners),
    **{f'{corner} width height': np.asarray for corner in ('left top', 'x y', 'x0 y0', 'x1 y1')},
    'cx cy width height': _from_centre,
}


class Header:
    """The columns of a table, by their meanings."""

    def __init__(self, table: Table, cells: list[str]) -> None:
        self._table = table
        words = [_DECORATION.sub('', cell.lower()) for cell in cells]
        self.names = [_MEANINGS.get(word, word) for word in words]
        self.shape = next((shape for shape in _SHAPES if set(shape.split()) <= set(self.names)), '')
        self.keyed = bool({'frame', 'stamp'} & set(self.names))
        self.of_results = 'confidence' in words and bool({'state', 'overlap'} & set(words))

    def column(self, name: str) -> Array | None:
        """Return a column, if there is one of this meaning."""
        return self._table.numbers([self._place(name)])[:, 0] if name in self.names else None

    def boxes(self) -> Array:
        """Return x, y, width and height, unchecked, with NaN where another column says that the target is absent."""
        table, count = self._table, len(self.names)
        table.require(
            table.widths <= count,
            lambda row: f'{table.widths[row]} cells under {count} headings; is a comma a decimal point?',
        )
        boxes = _SHAPES[self.shape](table.numbers([self._place(name) for name in self.shape.split()]))
        if 0 < np.nan_to_num(boxes[:, 2:]).max() <= 1 and np.nan_to_num(boxes).max() <= 1:
            raise FileError(f'{table.path} gives boxes as shares of the image: multiply them by its size in pixels')
        for name, absent in (('absent', 1), ('present', 0)):
            if (marks := self.column(name)) is not None:
                boxes[marks == absent] = np.nan
        return boxes

    def stamps(self) -> Array | None:
        """Return the rows' times in nanoseconds, unless frame numbers are the better key."""
        if (seconds := self.column('stamp')) is None:
            return None
        # Frame numbers survive a spreadsheet's rounding, and a camera's repeated stamps.
        if (frames := self.column('frame')) is not None and not _as_good(seconds, frames):
            return None
        good = (seconds >= 0) & (seconds < 2**32)
        self._table.require(good, lambda row: f'stamp must be a time in seconds, not {seconds[row]:g}')
        return np.asarray((seconds * 1e6).round().astype(np.int64) * 1000)

    def objects(self) -> Objects:
        """Return the rows as objects. Boxes count from 0, unless the columns start as MOT's do."""
        table = self._table
        frames = frame_indices(table, self._place('frame')) if 'frame' in self.names else np.arange(len(table))
        ids = whole_ids(table, self._place('id')) if 'id' in self.names else np.full(len(table), -1)
        boxes = checked_boxes(table, self.boxes()) - np.multiply(ONE_BASED, self.names[:2] == ['frame', 'id'])
        scores, classes = (self.column(name) for name in ('score', 'class'))
        scores = np.ones(len(table)) if scores is None else np.nan_to_num(scores, nan=1)
        return Objects(frames, ids, boxes, scores, np.full(len(table), -1.0) if classes is None else classes)

    def _place(self, name: str) -> int:
        if self.names.count(name) > 1:
            raise FileError(f'{self._table.path} has several columns that mean {name}: remove or rename all but one')
        return self.names.index(name)


def _as_good(seconds: Array, frames: Array) -> bool:
    rounded = len(seconds) >= _ROWS_THAT_SHOW_ROUNDING and (seconds == seconds.round(2)).all()
    in_range = ((seconds >= 0) & (seconds < 2**32)).all()
    return bool(in_range and not rounded and len(np.unique(seconds)) == len(np.unique(frames)))


def find_header(table: Table) -> Header | None:
    """Return the last line above the rows that names a box's columns. Refuse a header that names none."""
    headers = [Header(table, cells) for cells in reversed(table.titles)]
    if found := next((header for header in headers if header.shape), None):
        return found
    for header, cells in zip(headers[:1], table.titles[-1:]):
        known = set(header.names) & {*_SYNONYMS, 'x', 'y', 'x1', 'y1'}
        if len(known) >= 2 or (len(cells) == table.widths[0] >= 4 and table.separator != ' '):
            raise FileError(
                f'{table.path} has the header {",".join(cells)[:80]!r}, which does not name a box: '
                'use x,y,width,height or x1,y1,x2,y2 or cx,cy,width,height'
            )
    return None
