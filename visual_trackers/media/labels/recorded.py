"""`TrackedObject` topics in bags, read as results or as labels."""

from pathlib import Path
from typing import Any

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.media.labels.labels import Labels, keyed_labels
from visual_trackers.media.messages import TRACKED_OBJECT, estimate_of, stamp_of
from visual_trackers.media.sources.bag import Bag


def recorded_objects(path: Path, topic: str) -> dict[int, Any]:
    """Return one target's messages by image stamp. `topic` may end in `:ID` to choose among several targets."""
    name, _, identity = topic.partition(':')
    bag = Bag(path)
    found: dict[int, Any] = {}
    for *_, message in bag.messages(bag.choose_topic(name, [TRACKED_OBJECT], 'TrackedObject')):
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
