"""The layout of OTB, UAV123 and most trackers' results: x, y, width and height on every frame, counted from 1."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.media.labels.labels import ONE_BASED, Labels, checked_boxes, frame_by_frame
from visual_trackers.media.labels.tables import Table


def four_columns(table: Table) -> Array:
    """Return rows of four numbers. A lone 0 or NaN stands for four."""
    values = table.numbers(range(4))
    lone = (table.widths == 1) & ~(np.abs(values[:, 0]) > 0)
    advice = ': give the file a header that names its columns'
    table.require(
        lone | (table.widths == 4),
        lambda row: f'expected 4 numbers, found {table.widths[row]}{advice * bool(table.widths[row] > 4)}',
    )
    values[lone] = np.nan
    return values


def read_otb(table: Table) -> Labels:
    """Read the layout."""
    return frame_by_frame(table, checked_boxes(table, four_columns(table)) - ONE_BASED)
