"""A bag's image topic as frames."""

import logging
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from visual_trackers.core.errors import FileError, ImageError
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import stamp_of
from visual_trackers.media.sources.bag import Bag
from visual_trackers.media.sources.source import NANOSECONDS, Source, StampedFrame

IMAGE_TYPES = ('sensor_msgs/msg/Image', 'sensor_msgs/msg/CompressedImage')
_log = logging.getLogger(__name__)


class BagSource(Source):
    """Frames under their header stamps. One that cannot be decoded is skipped with a warning, as in the node."""

    recorded_stamps = True

    def __init__(self, path: Path, topic: str | None) -> None:
        self._bag = Bag(path)
        self._topic = self._bag.choose_topic(topic, IMAGE_TYPES, 'image')
        self.count = self._bag.counts[self._topic]
        with closing(self._bag.messages(self._topic)) as messages:
            gaps = np.diff([_stamp(*timed) for _, *timed in islice(messages, 8)])
        if len(gaps) and np.median(gaps) > 0:
            self.rate = min(NANOSECONDS / float(np.median(gaps)), 1000.0)

    def __iter__(self) -> Iterator[StampedFrame]:
        decoder, decoded, skipped, reason = ImageDecoder(), 0, 0, 'no message can be read'
        for index, time, message in self._bag.messages(self._topic):
            try:
                frame = decoder.decode(message)
            except ImageError as error:
                skipped, reason = skipped + 1, str(error)
            else:
                decoded += 1
                yield StampedFrame(index, _stamp(time, message), frame, message.header.frame_id)
        if not decoded:
            raise FileError(f'{self._bag.path}, {self._topic}: {reason}')
        if skipped:
            _log.warning('%s, %s: skipped %d frame(s): %s', self._bag.path, self._topic, skipped, reason)


def _stamp(recorded: int, message: Any) -> int:
    """Return the header's stamp, or the time of recording where the camera set none."""
    return stamp_of(message.header.stamp) or recorded
