"""This package's messages, built and read alike whether their classes come from ROS or from rosbags."""

from typing import Any

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.target import Target
from visual_trackers.media.sources.source import NANOSECONDS

TRACKED_OBJECT = 'visual_trackers/msg/TrackedObject'


def stamp_of(time: Any) -> int:
    """Convert a Time message to nanoseconds."""
    return int(time.sec) * NANOSECONDS + int(time.nanosec)


def box_of(message: Any) -> Box:
    """Convert a Box message."""
    return Box(float(message.x), float(message.y), float(message.width), float(message.height))


def box_message(types: Any, box: Box) -> Any:
    """Build a Box message from the classes in `types`."""
    return types.Box(x=float(box.x), y=float(box.y), width=float(box.width), height=float(box.height))


def detection_of(message: Any) -> Detection:
    """Convert a Detection message."""
    return Detection(box_of(message.box), float(message.score), message.label)


def detection_message(types: Any, detection: Detection) -> Any:
    """Build a Detection message from the classes in `types`."""
    return types.Detection(box=box_message(types, detection.box), score=float(detection.score), label=detection.label)


def estimate_of(message: Any) -> Estimate:
    """Recover the estimate in a TrackedObject."""
    state, model = State(message.state), message.learning_state
    details = {detail.name: detail.value for detail in model.details}
    learning = Learning(model.learning, model.updates, model.positives, model.negatives, details)
    return Estimate(None if state is State.LOST else box_of(message.box), float(message.confidence), state, learning)


def learning_message(types: Any, learning: Learning) -> Any:
    """Build a LearningState message from the classes in `types`."""
    return types.LearningState(
        learning=bool(learning.learning),
        updates=int(learning.updates),
        positives=int(learning.positives),
        negatives=int(learning.negatives),
        details=[types.Detail(name=name, value=float(value)) for name, value in learning.details.items()],
    )


def tracked_object(types: Any, header: Any, target: Target[Any], target_count: int = 1) -> Any:
    """Build the TrackedObject for a target's latest estimate, from the classes in `types`."""
    _, confidence, state, learning = target.estimate
    return types.TrackedObject(
        header=header,
        id=target.id,
        label=target.label,
        target_count=target_count,
        tracker=target.method,
        state=int(state),
        box=box_message(types, target.last_box),
        confidence=float(confidence),
        velocity_x=target.velocity[0],
        velocity_y=target.velocity[1],
        image_width=target.image_size[0],
        image_height=target.image_size[1],
        learning_state=learning_message(types, learning),
        processing_time=target.seconds,
    )
