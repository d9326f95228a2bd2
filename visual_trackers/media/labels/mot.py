"""MOT's layout, for every object of a scene: frame, id, x, y, width, height, flag or score, class. It counts from 1."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.labels.labels import ONE_BASED, Labels, checked_boxes, frame_indices, keyed_labels
from visual_trackers.media.labels.tables import Table

LEAST_COLUMNS = 6
_LARGEST_ID = 2**53


class Objects(NamedTuple):
    """A row for each object on each frame. A box of NaN marks a frame without it, and -1 no id or no class."""

    frames: Array
    ids: Array
    boxes: Array
    scores: Array
    classes: Array


def whole_ids(table: Table, column: int) -> Array:
    """Return a column of ids."""
    ids = table.numbers([column])[:, 0]
    good = (np.abs(ids) < _LARGEST_ID) & (ids == ids.round())
    table.require(
        good, lambda row: f'an id is a whole number, not {ids[row]:g}: give the file a header if it is not MOT'
    )
    return np.asarray(ids.astype(np.int64))


def read_mot(table: Table) -> Objects:
    """Read the layout."""
    usual = np.bincount(table.widths).argmax()
    table.require(table.widths >= LEAST_COLUMNS, 'a MOT row is frame, id, x, y, width, height')
    table.require(
        table.widths <= usual, f'it has more than the {usual} cells of most rows; is a comma part of a number?'
    )
    frames, ids = frame_indices(table, 0), whole_ids(table, 1)
    boxes = checked_boxes(table, table.numbers(range(2, 6)))
    boxes -= ONE_BASED
    # In the ten columns of MOT 2015, the eighth is a world coordinate.
    classes = np.nan_to_num(table.numbers([7])[:, 0], nan=-1) if usual < 10 else np.full(len(table), -1.0)
    return Objects(frames, ids, boxes, np.nan_to_num(table.numbers([6])[:, 0], nan=1), classes)


def identities(origin: object, objects: Objects, keys: Array | None = None) -> dict[str, Labels]:
    """Return each id's boxes, under `keys` if those are stamps. A score of 0 is a flag that says to ignore the row."""
    rows = np.flatnonzero(objects.scores != 0)
    if (objects.ids[rows] >= 0).any():
        rows = rows[objects.ids[rows] >= 0]
    elif not len(rows) or len(np.unique(objects.frames[rows])) < len(rows):
        raise FileError(f'{origin} gives no object an id, so it cannot score a tracker: label one target, to a .csv')
    rows = rows[np.argsort(objects.ids[rows], kind='stable')]
    by_stamp, keys = keys is not None, objects.frames if keys is None else keys
    return {
        str(identity) if (identity := objects.ids[own[0]]) >= 0 else '': keyed_labels(
            origin, keys[own], objects.boxes[own], by_stamp, objects.scores[own]
        )
        for own in np.split(rows, np.flatnonzero(np.diff(objects.ids[rows])) + 1)
    }
