"""Detections, and labels of every object, in MOT's format: frame, id, x, y, width, height, score or flag, class."""

from pathlib import Path

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.media.labels.labels import mot_rows
from visual_trackers.media.labels.tables import read_table

# MOT numbers cars 3. Other numbers are their own names.
CLASS_NAMES = {-1: 'object', 1: 'pedestrian', 3: 'vehicle'}
_CLASS_NUMBERS = {name: number for number, name in CLASS_NAMES.items()}


def class_name(number: int) -> str:
    """Return the name of a class number."""
    return CLASS_NAMES.get(number, str(number))


def read_detections(path: Path) -> dict[int, list[Detection]]:
    """Return the objects of each frame that has any, counting frames from 0. A label's score is its flag."""
    table = read_table(path)
    if not table.rows:
        return {}
    rows = mot_rows(table)
    # In the ten columns of MOT 2015, the eighth is a world coordinate.
    has_classes = max(map(len, table.rows)) < 10
    found: dict[int, list[Detection]] = {}
    for frame, _, x, y, width, height, score, number in rows.tolist():
        label = class_name(int(number) if has_classes and number % 1 == 0 else -1)
        found.setdefault(int(frame) - 1, []).append(Detection(Box(x, y, width, height), score, label))
    return found


def mot_row(index: int, detection: Detection) -> str:
    """Format a detection in the frame of this index."""
    (x, y, width, height), score, label = detection
    number = _CLASS_NUMBERS.get(label) or (int(label) if label.isdecimal() else -1)
    return f'{index + 1},-1,{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f},{score:.6g},{number},-1'
