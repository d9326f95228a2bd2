"""Which reader a file needs. A header decides; without one, the file's name and its number of columns do."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.labels.headed import Header, find_header
from visual_trackers.media.labels.labels import ONE_BASED, Labels, checked_boxes, frame_by_frame, keyed_labels
from visual_trackers.media.labels.lasot import absence_files, read_lasot
from visual_trackers.media.labels.mot import LEAST_COLUMNS, Objects, identities, read_mot
from visual_trackers.media.labels.otb import four_columns, read_otb
from visual_trackers.media.labels.tables import Table
from visual_trackers.media.labels.tld import read_tld
from visual_trackers.media.labels.vot import Masks, read_vot
from visual_trackers.media.outputs.results import DETECTIONS, class_name

_VOT_NAME, _TLD_AND_MOT_NAME = 'groundtruth.txt', 'gt.txt'
_POLYGON_COLUMNS = 8
_NOT_LABELS = 'holds results, not labels. If you have checked its boxes, remove its column of confidences'


class NotLabelsError(FileError):
    """A file that was given as labels holds what a tracker or a detector found."""


def read_labels(path: Path, results: bool = False) -> dict[str, Labels]:
    """Read labels, or else a tracker's `results`. A file with ids gives an entry for each, and others one under ''."""
    table = Table(path, masks := Masks())
    if not len(table):
        raise FileError(f'{path} holds no rows of numbers')
    name, widths = path.name.lower(), table.widths
    if header := find_header(table):
        if header.of_results and not results:
            raise NotLabelsError(f'{path} {_NOT_LABELS}')
        return _read_headed(table, header, results)
    if masks.found or (name == _VOT_NAME and not absence_files(path)) or _has_polygons(table):
        return {'': read_vot(table)}
    if widths.min() >= LEAST_COLUMNS:
        objects = read_mot(table)
        _refuse_other_columns(table, objects)
        return identities(path, objects if results else _labels_only(path, objects))
    if absence_files(path) and not results:
        return {'': read_lasot(table, four_columns(table))}
    return {'': read_tld(table) if name == _TLD_AND_MOT_NAME else read_otb(table)}


def read_objects(path: Path, results: bool = False) -> Objects:
    """Read labels of every object in a scene, or else a detector's `results`."""
    table = Table(path)
    if not len(table):
        return Objects(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 4)), np.zeros(0), np.zeros(0))
    header = find_header(table)
    if header and 'frame' not in header.names:
        raise FileError(f'{path} has no column named frame')
    if header and header.of_results and not results:
        raise NotLabelsError(f'{path} {_NOT_LABELS}')
    objects = header.objects() if header else read_mot(table)
    return objects if results else _labels_only(path, objects)


def by_frame(objects: Objects) -> dict[int, list[Detection]]:
    """Return the objects of each frame that has any, counting frames from 0. A label's score is its flag."""
    found: dict[int, list[Detection]] = {}
    for row in np.flatnonzero(~np.isnan(objects.boxes[:, 0])):
        number = float(objects.classes[row])
        label = class_name(int(number) if number.is_integer() else -1)
        detection = Detection(Box(*objects.boxes[row].tolist()), float(objects.scores[row]), label)
        found.setdefault(int(objects.frames[row]), []).append(detection)
    return found


def _read_headed(table: Table, header: Header, results: bool) -> dict[str, Labels]:
    path = table.path
    if not header.keyed:
        if absence_files(path) and not results:
            return {'': read_lasot(table, header.boxes())}
        origin = np.multiply(ONE_BASED, path.name.lower() != _VOT_NAME)
        if not results:
            _refuse_results(path, header.column('score'))
        return {'': frame_by_frame(table, checked_boxes(table, header.boxes()) - origin, header.column('score'))}
    objects, stamps = header.objects(), header.stamps()
    objects = objects if results else _labels_only(path, objects)
    if (objects.ids >= 0).any():
        found = identities(path, objects, stamps)
        return {'': found.popitem()[1]} if len(found) == 1 else found
    keys = objects.frames if stamps is None else stamps
    return {'': keyed_labels(path, keys, objects.boxes, stamps is not None, objects.scores)}


def _has_polygons(table: Table) -> bool:
    """Eight numbers are a polygon, unless the seventh is MOT's flag or score throughout."""
    if table.widths.max() != _POLYGON_COLUMNS or table.path.name.lower() == _TLD_AND_MOT_NAME:
        return False
    return not (np.abs(table.numbers([6])) <= 1).all()


def _refuse_other_columns(table: Table, objects: Objects) -> None:
    """Refuse frame, x, y, width, height and more, which would make each x an id."""
    rows = len(table)
    if rows >= 10 and len(np.unique(objects.frames)) == rows and len(np.unique(objects.ids)) > rows / 5:
        raise FileError(
            f"{table.path} has no header, and its second column changes too often to be MOT's id: "
            'add a header such as frame,x,y,width,height'
        )


def _labels_only(path: Path, objects: Objects) -> Objects:
    _refuse_results(path, objects.scores)
    return objects


def _refuse_results(path: Path, scores: Array | None) -> None:
    if (scores is not None and ((scores > 0) & (scores < 1)).any()) or DETECTIONS.recognises(path):
        raise NotLabelsError(f'{path} {_NOT_LABELS}')
