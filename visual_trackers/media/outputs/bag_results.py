"""`TrackedObject` topics in bags: written as results, and read as results or labels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.rosbag2 import Writer

from visual_trackers.core.errors import FileError
from visual_trackers.core.target import Target
from visual_trackers.media.labels.labels import Labels, keyed_labels
from visual_trackers.media.messages import estimate_of, stamp_of, tracked_object
from visual_trackers.media.outputs.files import atomic_output
from visual_trackers.media.sources.bag import Bag, typestore
from visual_trackers.media.sources.source import NANOSECONDS, StampedFrame

TRACKED_OBJECT = 'visual_trackers/msg/TrackedObject'
_TOPIC = '/tracker/tracked_object'


@contextmanager
def bag_writer(path: Path) -> Iterator[Callable[[StampedFrame, Target[Any]], None]]:
    """Yield a function that appends a target's latest estimate to a new ROS 2 bag."""
    if path.exists():
        raise FileError(f'{path} exists, and a bag is never overwritten')
    store = typestore()
    types = SimpleNamespace(**{name.rpartition('/')[2]: kind for name, kind in store.types.items()})

    def write(stamped: StampedFrame, target: Target[Any]) -> None:
        header = types.Header(types.Time(*divmod(stamped.stamp, NANOSECONDS)), stamped.frame_id)
        message = tracked_object(types, header, target)
        writer.write(connection, stamped.stamp, store.serialize_cdr(message, TRACKED_OBJECT))

    with atomic_output(path) as draft, Writer(draft, version=8) as writer:
        connection = writer.add_connection(_TOPIC, TRACKED_OBJECT, typestore=store)
        yield write


def recorded_objects(path: Path, topic: str) -> dict[int, Any]:
    """Return one target's messages by image stamp. `topic` may end in `:ID` to choose among several targets."""
    name, _, identity = topic.partition(':')
    bag = Bag(path)
    found: dict[int, Any] = {}
    for _, message in bag.messages(bag.choose_topic(name, [TRACKED_OBJECT], 'TrackedObject')):
        if identity in ('', str(message.id)):
            earlier = found.setdefault(stamp_of(message.header.stamp), message)
            if earlier.id != message.id:
                raise FileError(
                    f'{name} in {path} follows several targets at once; choose one, as in {name}:{earlier.id}'
                )
    if not found:
        raise FileError(f'{name} in {path} holds nothing for target {identity}')
    return found


def recorded_labels(path: Path, topic: str) -> Labels:
    """Return a `TrackedObject` topic as ground truth, in which LOST means absent."""
    messages = recorded_objects(path, topic)
    boxes = np.array([estimate_of(message).box or [np.nan] * 4 for message in messages.values()])
    return keyed_labels(f'{topic} in {path}', list(messages), boxes, by_stamp=True)
