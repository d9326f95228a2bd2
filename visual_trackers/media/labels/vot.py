"""VOT's layout: on every frame a box, a polygon or a mask, counted from 0. Each is reduced to its bounds."""

import re

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.media.labels.labels import Labels, checked_boxes, frame_by_frame
from visual_trackers.media.labels.tables import Table

_MASK = re.compile(r'\s*"?m(-?[0-9]{1,9}(?:[",;\s]+-?[0-9]{1,9}){3,})[",;\s]*', re.IGNORECASE)
_MOST_CORNERS = 64


class Masks:
    """Rewrites a line such as m10,20,4,3,1,2,9 (a region, and run lengths that start with zeros) as its bounds."""

    def __init__(self) -> None:
        self.found = False

    def __call__(self, line: str) -> str:
        """Return the box of a mask, and any other line as it is."""
        if line[0].isdigit() or not (mask := _MASK.fullmatch(line)):
            return line
        self.found = True
        x, y, width, _, *runs = map(int, re.findall(r'-?[0-9]+', mask[1]))
        ends, lengths = np.cumsum(runs)[1::2], np.array(runs[1::2], int)
        if width < 1 or not (lengths > 0).any():
            return '0,0,0,0\n'
        rows, columns = np.divmod(np.array([ends - lengths, ends - 1])[:, lengths > 0], width)
        left, right = (0, width - 1) if (rows[0] != rows[1]).any() else (columns.min(), columns.max())
        return f'{x + left},{y + rows.min()},{right - left + 1},{np.ptp(rows) + 1}\n'


def polygon_bounds(corners: Array) -> Array:
    """Return the bounds of rows of x1, y1, x2, y2 and so on, which may end in NaN."""
    points = corners.reshape(len(corners), -1, 2)
    low = np.fmin.reduce(points, axis=1)
    return np.hstack([low, np.fmax.reduce(points, axis=1) - low])


def read_vot(table: Table) -> Labels:
    """Read the layout. A lone number is one of the toolkit's codes for a frame without a region."""
    widths = table.widths
    good = (widths == 1) | ((widths >= 4) & (widths % 2 == 0) & (widths <= 2 * _MOST_CORNERS))
    table.require(good, lambda row: f'expected 4 numbers or the corners of a polygon, found {widths[row]}')
    values = table.numbers(range(max(int(widths.max()), 4)))
    filled = (~np.isnan(values)).sum(axis=1)
    table.require((filled == widths) | (filled == 0), 'a number is missing')
    table.require((widths > 1) | ~(values[:, 0] > 2), 'expected 4 numbers, found 1')
    boxes = np.where((widths == 4)[:, None], values[:, :4], polygon_bounds(values))
    boxes[widths == 1] = np.nan
    return frame_by_frame(table, checked_boxes(table, boxes))
