"""Velocity commands, in the message type that the base listens for."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration

from visual_trackers.robot.steering import Command
from visual_trackers.ros.lifecycle.managed import ManagedNode

_TOPIC = 'cmd_vel'
_UNSTAMPED_DISTROS = ('humble', 'iron', 'jazzy')  # Where Nav2 takes Twist by default.


class VelocityOutput:
    """Publishes on `cmd_vel`. With `stamped` on auto, its type is its subscribers', or else Nav2's."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._publisher: Any = None
        self.match_subscribers()
        node.on_release(self._close)

    def match_subscribers(self) -> None:
        """Publish afresh if the wanted type has changed."""
        stamped = self._node.settings.stamped
        if stamped == 'auto':
            subscribers = self._node.get_subscriptions_info_by_topic(self._node.resolve_topic_name(_TOPIC))
            names = {one.topic_type.rpartition('/')[2] for one in subscribers}
            kinds = [kind for kind in (Twist, TwistStamped) if kind.__name__ in names]
            if len(kinds) == 1:
                self._open(kinds[0])
        else:
            self._open(TwistStamped if stamped == 'true' else Twist)

    def publish(self, command: Command) -> None:
        """Send a command."""
        if not self._publisher:
            self.match_subscribers()
        if not self._publisher:
            self._open(Twist if os.environ.get('ROS_DISTRO') in _UNSTAMPED_DISTROS else TwistStamped)
        message = twist = Twist()
        twist.linear.x, twist.angular.y, twist.angular.z = command
        if self._publisher.msg_type is TwistStamped:
            message = TwistStamped(twist=twist)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._node.settings.base_frame
        self._publisher.publish(message)

    def stop(self) -> None:
        """Send a last stop, and give it time to arrive before the process ends."""
        if self._publisher:
            self.publish(Command())
            with suppress(RuntimeError):  # Not every middleware can wait.
                self._publisher.wait_for_all_acked(Duration(seconds=0.2))

    def _open(self, kind: Any) -> None:
        if self._publisher and self._publisher.msg_type is not kind:
            self.stop()
            self._close()
        if not self._publisher:
            self._publisher = self._node.create_publisher(kind, _TOPIC, 1)

    def _close(self) -> None:
        if self._publisher:
            self._node.remove(self._node.destroy_publisher, self._publisher)
            self._publisher = None
