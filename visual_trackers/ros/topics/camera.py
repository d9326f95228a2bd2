"""A node's camera: its images, its health, and why nothing arrives."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool

from visual_trackers.core.errors import ImageError
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import stamp_of
from visual_trackers.ros.lifecycle.managed import LATCHED, ManagedNode, ManagedSettings
from visual_trackers.ros.topics.conversion import diagnostic_status
from visual_trackers.ros.topics.health import own_diagnostics
from visual_trackers.ros.topics.image_subscription import RELIABILITIES, ImageSubscription, is_compressed_topic

_WATCH_PERIOD = 0.2
_WARNING_PERIOD = 10.0


@dataclass(frozen=True)
class CameraSettings(ManagedSettings):
    """How a node listens to its camera."""

    compressed: bool = parameter(False, 'Take `CompressedImage` on `image/compressed`, not `Image` on `image`.')
    reliability: str = parameter(
        'auto', "Of the subscription. `auto` follows the camera's.", choices=('auto', *RELIABILITIES), live=True
    )
    image_timeout: float = parameter(2.0, 'Seconds without an image that count as a stop.', (0.1, 3600), live=True)


class Camera:
    """Hands the newest image message to a callback for as long as the node stays active.

    Once a second it publishes its health on /diagnostics, followed by the node's `more_status`.
    """

    def __init__(
        self,
        node: ManagedNode[Any],
        on_image: Callable[[Any], None],
        more_status: Callable[[], Iterable[DiagnosticStatus]],
    ) -> None:
        self._node = node
        self._on_image = on_image
        self._type = CompressedImage if node.settings.compressed else Image
        # Resolved first, so that a remapping of `image` carries over to its compressed topic.
        self._base_topic = node.resolve_topic_name('image')
        self.topic = node.resolve_topic_name('image/compressed') if node.settings.compressed else self._base_topic
        if node.settings.compressed and self.topic == node.resolve_topic_name('image/compressed', only_expand=True):
            self.topic = self._base_topic + '/compressed' * (not is_compressed_topic(self._base_topic))
        self._alive_publisher = node.own_publisher(Bool, '~/camera_alive', LATCHED)
        self._alive: bool | None = None
        self._last_arrival = self._counted_since = time.monotonic()
        self._last_warning = -_WARNING_PERIOD
        self._last_sequence = self._recent = self._skipped = self._rejected = 0
        self._age = 0.0
        self._rejection = ''
        self._announce(False)
        self._images = ImageSubscription(node, self._type, self.topic, self._receive, node.settings.reliability)
        node.own_timer(_WATCH_PERIOD, self._watch)
        own_diagnostics(node, lambda: [self._status(), *more_status()])
        node.on_release(self._announce, False)

    def _status(self) -> DiagnosticStatus:
        """Report rate, frame age and skipped frames. The rate covers the time since the last report."""
        now = time.monotonic()
        values = {
            'topic': self.topic,
            'reliability': self._images.reliability,
            'rate (Hz)': self._recent / max(now - self._counted_since, 1e-3),
            'frame age (s)': self._age,
            'skipped frames': self._skipped if self._last_sequence else 'unknown',
            'rejected frames': self._rejected,
        }
        level, message = DiagnosticStatus.OK, 'receiving images'
        if not self._alive:
            level, message = DiagnosticStatus.ERROR, f'no images on {self.topic}: {self._likely_cause()}'
        elif self._rejection:
            level, message = DiagnosticStatus.WARN, self._rejection
        self._recent, self._counted_since, self._rejection = 0, now, ''
        return diagnostic_status(f'{self._node.get_fully_qualified_name()}: camera', level, message, values)

    def _receive(self, message: Any, sequence: int) -> None:
        if self._last_sequence:
            self._skipped += max(sequence - self._last_sequence - 1, 0)
        self._last_sequence, self._last_arrival = sequence, time.monotonic()
        self._announce(True)
        try:
            self._on_image(message)
        except ImageError as error:
            self._rejected += 1
            self._rejection = f'skipped a frame on {self.topic}: {error}'
            self._node.get_logger().warning(self._rejection, throttle_duration_sec=1.0)
            return
        self._recent += 1
        self._age = (self._node.get_clock().now().nanoseconds - stamp_of(message.header.stamp)) / 1e9

    def _watch(self) -> None:
        self._images.match_publishers(self._node.settings.reliability)
        now = time.monotonic()
        if now - self._last_arrival > self._node.settings.image_timeout:
            if self._alive or now - self._last_warning > _WARNING_PERIOD:
                self._last_warning = now
                self._node.get_logger().warning(
                    f'no images on {self.topic} for {now - self._last_arrival:.1f} s: {self._likely_cause()}'
                )
            self._announce(False)

    def _likely_cause(self) -> str:
        publishers = self._node.get_publishers_info_by_topic(self.topic)
        wanted_type = f'sensor_msgs/msg/{self._type.__name__}'
        if not publishers:
            others = [
                name
                for name, types in self._node.get_topic_names_and_types()
                if {'sensor_msgs/msg/Image', 'sensor_msgs/msg/CompressedImage'} & set(types)
                and self._node.count_publishers(name)
                and '/image_annotated' not in name
            ]
            hint = f'remap `image` to one of {", ".join(others)}' if others else 'is the camera on, in this ROS domain?'
            return f'it has 0 publishers; {hint}'
        if all(one.topic_type != wanted_type for one in publishers):
            return f'it carries {publishers[0].topic_type}, not {wanted_type}; see the `compressed` parameter'
        offered = sorted({one.qos_profile.reliability.name.lower() for one in publishers})
        facts = (
            f'it has {len(publishers)} publisher(s), {"/".join(offered)}, and this node is {self._images.reliability}'
        )
        if self._images.reliability == 'reliable' and 'reliable' not in offered:
            return f'{facts}; set `reliability` to auto'
        return f'{facts}; the camera is idle, or large images are being dropped in transport'

    def _announce(self, alive: bool) -> None:
        if alive != self._alive:
            self._alive = alive
            self._alive_publisher.publish(Bool(data=alive))
