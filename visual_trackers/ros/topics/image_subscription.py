"""A subscription to large messages that follows its publishers' reliability."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from visual_trackers.ros.lifecycle.managed import ManagedNode

RELIABILITIES = {'reliable': ReliabilityPolicy.RELIABLE, 'best_effort': ReliabilityPolicy.BEST_EFFORT}


def is_compressed_topic(topic: str) -> bool:
    """Say whether a name is one that image_transport gives to a `CompressedImage` topic."""
    return topic.endswith(('/compressed', '/compressedDepth'))


class ImageSubscription:
    """Calls back with the newest message and its sequence number, which is 0 where that is not known."""

    def __init__(
        self,
        node: ManagedNode[Any],
        message_type: Any,
        topic: str,
        callback: Callable[[Any, int], None],
        reliability: str = 'auto',
    ) -> None:
        self.reliability = ''
        self.has_publisher = False
        self._node, self._type, self._topic, self._callback = node, message_type, topic, callback
        self._subscription: Any = None
        self.match_publishers(reliability)
        node.on_release(self._unsubscribe)

    def match_publishers(self, wanted: str = 'auto') -> None:
        """Subscribe afresh if the wanted reliability has changed."""
        publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(self._topic))
        offered = {one.qos_profile.reliability for one in publishers}
        self.has_publisher = bool(offered)
        if wanted == 'auto':
            # Best effort hears everyone but drops large images, so it is used only when it must be.
            wanted = 'best_effort' if ReliabilityPolicy.BEST_EFFORT in offered else 'reliable'
            wanted = wanted if offered else self.reliability or wanted
        if wanted != self.reliability:
            self._subscribe(wanted)

    def _subscribe(self, reliability: str) -> None:
        def numbered(message: Any, info: Any) -> None:
            self._node.survive(self._callback, message, info.get('publication_sequence_number') or 0)

        def plain(message: Any) -> None:
            numbered(message, {})

        self._unsubscribe()
        callback = numbered if hasattr(Subscription, 'CallbackType') else plain  # Humble gives no message info.
        qos = QoSProfile(depth=1, reliability=RELIABILITIES[reliability])
        self._subscription = self._node.create_subscription(self._type, self._topic, callback, qos)
        self.reliability = reliability

    def _unsubscribe(self) -> None:
        if self._subscription:
            self._node.remove(self._node.destroy_subscription, self._subscription)
            self._subscription = None
