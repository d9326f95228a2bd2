"""What a tracker or a detector found, as text: CSV with a row a frame, and MOT rows."""

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.estimate import Estimate
from visual_trackers.media.outputs.files import Kind, starts_with
from visual_trackers.media.sources.source import NANOSECONDS, StampedFrame

LABELS_HEADER = 'frame,stamp,x,y,width,height'
CSV_HEADER = f'{LABELS_HEADER},confidence,state'
BOXES = Kind('an earlier output of `track`', starts_with(CSV_HEADER.encode() + b'\n'))
# A label has a whole number, its flag, where a detection has its score.
DETECTIONS = Kind(
    'an earlier output of `detect`',
    starts_with(rb'[0-9]+,-1,(-?[0-9]+\.[0-9]{2},){4}(0\.[0-9]{2,}|1\.0{6}),-?[0-9]+,-1\n'),
)
# MOT numbers cars 3. Other numbers are their own names.
_CLASS_NAMES = {-1: 'object', 1: 'pedestrian', 3: 'vehicle'}
_CLASS_NUMBERS = {name: number for number, name in _CLASS_NAMES.items()}


def label_row(stamped: StampedFrame, box: Box | None) -> str:
    """Format a frame's box. Frames are written counting from 1, and stamps in seconds."""
    cells = '{:.3f},{:.3f},{:.3f},{:.3f}'.format(*box) if box else ',,,'
    seconds, nanoseconds = divmod(stamped.stamp, NANOSECONDS)
    return f'{stamped.position + 1},{seconds}.{nanoseconds:09},{cells}'


def csv_row(stamped: StampedFrame, estimate: Estimate) -> str:
    """Format the estimate for a frame."""
    return f'{label_row(stamped, estimate.box)},{estimate.confidence:.4f},{estimate.state.name}'


def class_name(number: int) -> str:
    """Return the name of a MOT class number."""
    return _CLASS_NAMES.get(number, str(number))


def mot_row(index: int, detection: Detection, is_label: bool = False) -> str:
    """Format a detection, or a label whose score is its flag, in the frame of this index."""
    (x, y, width, height), score, label = detection
    number = _CLASS_NUMBERS.get(label) or (int(label) if label.isdecimal() else -1)
    return (
        f'{index + 1},-1,{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f},{score:.{0 if is_label else 6}f},{number},-1'
    )
