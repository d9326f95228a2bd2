"""Between detections and `vision_msgs`, whose boxes are a centre and a size."""

from collections.abc import Iterable
from itertools import chain, repeat
from typing import Any

from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection

__all__ = ['Detection2DArray', 'detection_array', 'detections_of']


def detections_of(message: Any) -> list[Detection]:
    """Convert a Detection2DArray, taking each object's likeliest class. One with no hypothesis scores 1."""
    found = []
    for one in message.detections:
        score, label = max(
            ((result.hypothesis.score, result.hypothesis.class_id) for result in one.results), default=(1.0, '')
        )
        centre = one.bbox.center.position
        found.append(Detection(Box.around(centre.x, centre.y, one.bbox.size_x, one.bbox.size_y), score, label))
    return [one for one in found if one.box.width >= 1 and one.box.height >= 1]


def detection_array(header: Any, detections: Iterable[tuple[str, Detection]], angles: Iterable[float] = ()) -> Any:
    """Build a Detection2DArray from ids and detections, and any angles of theirs."""
    message = Detection2DArray(header=header)
    for (identity, (box, score, label)), angle in zip(detections, chain(angles, repeat(0.0))):
        one = Detection2D(header=header, id=identity, results=[ObjectHypothesisWithPose()])
        one.results[0].hypothesis.class_id, one.results[0].hypothesis.score = label, float(score)
        one.bbox.center.position.x, one.bbox.center.position.y = map(float, box.centre)
        one.bbox.center.theta = float(angle)
        one.bbox.size_x, one.bbox.size_y = float(box.width), float(box.height)
        message.detections.append(one)
    return message
