"""Taking a held target's size from a detector's boxes, which come late and are noisy."""

import math
from collections import deque
from collections.abc import Sequence

from visual_trackers.core.box import Box

_LONGEST_DELAY = 20  # Frames.
_LEAST_OVERLAP = 0.3
_GAIN = 0.3
_MOST_LOG_RATIO = 0.5


class DetectorSizing:
    """Matches detections with the target's recent path, since the frame that they belong to is unknown.

    The models keep the box that they learned on. Only the reported box is stretched.
    """

    def __init__(self) -> None:
        self._path: deque[Box] = deque(maxlen=_LONGEST_DELAY)
        self._stretch = [1.0, 1.0]

    def resize(self, box: Box, detections: Sequence[Box]) -> Box:
        """Extend the path by a box, and move its size towards that of the detection that fits the path best."""
        self._path.append(box := box.scaled(*self._stretch))
        if not detections:
            return box
        near = [one for one in detections if one.iou(box) or one.iou(self._path[0])]
        # An old box must fit clearly better than a new one, or whoever walks behind the target would be taken.
        pairs = [(one.iou(old) - 0.01 * age, one) for one in near for age, old in enumerate(reversed(self._path))]
        overlap, found = max(pairs, default=(0.0, box))
        if overlap < _LEAST_OVERLAP:
            return box
        ratios = (math.log(new / old) for new, old in zip(found[2:], box[2:]))
        steps = [math.exp(_GAIN * min(max(ratio, -_MOST_LOG_RATIO), _MOST_LOG_RATIO)) for ratio in ratios]
        self._stretch = [stretch * step for stretch, step in zip(self._stretch, steps)]
        return box.scaled(*steps)
