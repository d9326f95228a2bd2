"""A depth camera's images, matched to colour images by their stamps."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sensor_msgs.msg import CompressedImage, Image

from visual_trackers.core.depth import Depth, NoRangeError
from visual_trackers.core.frame import Size, same_shape
from visual_trackers.core.parameters import Settings, parameter
from visual_trackers.media.encodings import depth_view
from visual_trackers.media.messages import stamp_of
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.conversion import different_frames
from visual_trackers.ros.topics.health import silence_cause
from visual_trackers.ros.topics.image_subscription import ImageSubscription, is_compressed_topic

# Seconds by which depth may trail its colour image.
LONGEST_LAG = 2.0
_MOST_IMAGES = 30
_MISSED_BEATS, _JITTER = 2, 0.05


@dataclass(frozen=True)
class DepthSettings(Settings):
    """How depth is matched."""

    depth_tolerance: float = parameter(
        0.02, "Seconds by which a depth image's stamp may differ from the image's.", (0, 1), live=True
    )


class DepthStream:
    """Keeps the latest images of the `depth` topic, and calls back on each."""

    def __init__(self, node: ManagedNode[Any], callback: Callable[[], None]) -> None:
        self._node, self._callback = node, callback
        self._topic = node.resolve_topic_name('depth')
        self._type = CompressedImage if is_compressed_topic(self._topic) else Image
        self._images: deque[tuple[int, Any]] = deque(maxlen=_MOST_IMAGES)
        self._heard_at, self._period = time.monotonic(), 0.0
        self._subscription = ImageSubscription(node, self._type, 'depth', self._receive)
        node.own_timer(0.2, self._subscription.match_publishers)

    @property
    def flowing(self) -> bool:
        """Whether there is a depth camera that has not fallen silent."""
        return self._subscription.has_publisher and time.monotonic() - self._heard_at < LONGEST_LAG

    @property
    def overdue(self) -> bool:
        """Whether depth has missed a few of its usual beats."""
        return bool(self._period) and time.monotonic() - self._heard_at > _MISSED_BEATS * self._period + _JITTER

    @property
    def newest(self) -> int:
        """The stamp of the latest depth image, or 0."""
        return self._images[-1][0] if self._images else 0

    def awaited(self, stamp: int, tolerance: float) -> bool:
        """Say whether the depth image for a stamp may be yet to come."""
        if not (stamp and self._subscription.has_publisher):
            return False
        behind = (stamp - self.newest) / 1e9 if self._images else LONGEST_LAG
        # A stream that is far behind is on another clock, unless it has only paused.
        return behind > tolerance and (behind <= LONGEST_LAG or not self.flowing)

    def readings(self, header: Any, image_size: Size, tolerance: float) -> Depth:
        """Return the depth that is aligned with an image, or say why there is none."""
        stamp = stamp_of(header.stamp)
        if not self._images:
            raise NoRangeError(silence_cause(self._node, 'depth', self._type, 'remap `depth`'))
        found, message = min(reversed(self._images), key=lambda one: abs(one[0] - stamp))
        stuck = len(self._images) > 2 and self._images[-3][0] == self._images[-1][0] == found
        if not (stamp and found) or stuck:
            raise NoRangeError(f'the stamps of the images or of {self._topic} are zero or stuck, so cannot be matched')
        if abs(found - stamp) > tolerance * 1e9:
            if not self.flowing:
                raise NoRangeError(silence_cause(self._node, 'depth', self._type, 'remap `depth`'))
            raise NoRangeError(
                f'the nearest stamp on {self._topic} is {(found - stamp) / 1e9:+.3f} s from the image, '
                f'and `depth_tolerance` is {tolerance:g} s'
            )
        readings, metres = depth_view(message)
        height, width = readings.shape
        if different_frames(message.header, header):
            fault = f'its frame is {message.header.frame_id!r}, and theirs is {header.frame_id!r}'
        elif not same_shape((width, height), image_size):
            fault = f'it is {width}x{height}, another shape than their {image_size[0]}x{image_size[1]}'
        else:
            return Depth.whole(readings, metres)
        raise NoRangeError(f'{self._topic} is not aligned with the images: {fault}. Remap `depth` to registered depth')

    def _receive(self, message: Any, _: int) -> None:
        stamp, now = stamp_of(message.header.stamp), time.monotonic()
        if self._images:
            self._period += (min(now - self._heard_at, LONGEST_LAG) - self._period) / min(len(self._images), 5)
        self._heard_at = now
        self._images.append((stamp, message))
        self._callback()
