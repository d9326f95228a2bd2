"""Results as a ROS 2 bag of `TrackedObject`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rosbags.rosbag2 import Writer

from visual_trackers.core.target import Target
from visual_trackers.media.messages import TRACKED_OBJECT, tracked_object
from visual_trackers.media.outputs.files import Kind, atomic_output, writing
from visual_trackers.media.sources.bag import typestore
from visual_trackers.media.sources.source import NANOSECONDS, StampedFrame

# One that we wrote cannot be told from one that a robot recorded.
BAG = Kind('a new name for a bag', lambda path: False)
_TOPIC = '/tracker/tracked_object'


@contextmanager
def bag_writer(path: Path) -> Iterator[Callable[[StampedFrame, Target[Any]], None]]:
    """Yield a function that appends a target's latest estimate to a new bag."""
    store = typestore()
    types = SimpleNamespace(**{name.rpartition('/')[2]: kind for name, kind in store.types.items()})

    def write(stamped: StampedFrame, target: Target[Any]) -> None:
        header = types.Header(types.Time(*divmod(stamped.stamp, NANOSECONDS)), stamped.frame_id)
        data = store.serialize_cdr(tracked_object(types, header, target), TRACKED_OBJECT)
        # The errors of a full disk are those of whichever SQLite binding rosbags uses.
        with writing(path, Exception):
            writer.write(connection, stamped.stamp, data)

    with atomic_output(path, BAG) as draft:
        with writing(path, Exception):
            (writer := Writer(draft, version=8)).open()
            connection = writer.add_connection(_TOPIC, TRACKED_OBJECT, typestore=store)
        try:
            yield write
        except BaseException:
            with suppress(Exception):
                writer.close()
            raise
        with writing(path, Exception):
            writer.close()
