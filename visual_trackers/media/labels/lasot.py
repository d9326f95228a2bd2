"""The layout of LaSOT and GOT-10k: OTB's rows, beside files that mark where the target is absent."""

from pathlib import Path

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.labels.labels import ONE_BASED, Labels, checked_boxes, frame_by_frame
from visual_trackers.media.labels.tables import Table, read_text

_ABSENCE_FILES = ('absence.label', 'full_occlusion.txt', 'out_of_view.txt')


def absence_files(path: Path) -> list[Path]:
    """Return the files of absence marks that lie beside a label file."""
    return [marks for name in _ABSENCE_FILES if (marks := path.with_name(name)).exists()]


def read_lasot(table: Table, boxes: Array) -> Labels:
    """Read the layout, given its rows as x, y, width and height."""
    # A few of LaSOT's rows have a negative size where the target is unseen, and no mark.
    boxes[(boxes[:, 2:] < 0).any(axis=1)] = np.nan
    for path in absence_files(table.path):
        marks = read_text(path).replace(',', ' ').replace(';', ' ').split()
        if len(marks) != len(boxes) or set(marks) - {'0', '1'}:
            raise FileError(
                f'{path} should hold a 0 or 1 for each of {len(boxes)} labels, but holds {len(marks)} values'
            )
        boxes[np.array(marks) == '1'] = np.nan
    return frame_by_frame(table, checked_boxes(table, boxes) - ONE_BASED)
