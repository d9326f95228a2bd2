"""TF, which not every installation has: looking a camera up, and broadcasting frames."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time

from visual_trackers.core.errors import InputError
from visual_trackers.robot.locating import Placement
from visual_trackers.ros.lifecycle.managed import LATCHED, ManagedNode

try:
    import tf2_ros
    from tf2_msgs.msg import TFMessage
except ImportError:
    tf2_ros = TFMessage = None

_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class NoTransformError(InputError):
    """TF does not, or does not yet, say where the camera was."""


class Transforms:
    """Looks frames up in a `target` frame, and calls back when TF has news."""

    def __init__(self, node: ManagedNode[Any], target: str, callback: Callable[[], None]) -> None:
        if not tf2_ros:
            raise InputError('`target_frame` needs tf2_ros: apt install ros-$ROS_DISTRO-tf2-ros-py')
        self._buffer, self._target = tf2_ros.Buffer(), target

        def receive(store: Callable[[Any, str], None], message: Any) -> None:
            for transform in message.transforms:
                store(transform, 'tf')
            callback()

        node.own_subscription(TFMessage, '/tf', partial(receive, self._buffer.set_transform), 100)
        node.own_subscription(TFMessage, '/tf_static', partial(receive, self._buffer.set_transform_static), _STATIC)

    def clear(self) -> None:
        """Forget all but the static transforms, as when time has jumped back."""
        self._buffer.clear()

    def placement(self, header: Any) -> Placement:
        """Return where a header's frame was at its stamp."""
        if not (header.stamp.sec or header.stamp.nanosec):  # tf2 would take that for "the latest".
            raise NoTransformError("the images' stamps are zero, so TF cannot be matched to them")
        source = header.frame_id.lstrip('/')
        try:
            transform = self._buffer.lookup_transform_core(self._target, source, Time.from_msg(header.stamp)).transform
        except tf2_ros.TransformException as error:
            raise NoTransformError(f'TF has no transform from {source!r} to {self._target!r}: {error}') from None
        turn, shift = transform.rotation, transform.translation
        cross = np.array([[0, -turn.z, turn.y], [turn.z, 0, -turn.x], [-turn.y, turn.x, 0]])
        return Placement(np.eye(3) + 2 * (turn.w * cross + cross @ cross), np.array([shift.x, shift.y, shift.z]))


class Broadcaster:
    """Publishes one frame on TF, or nothing where tf2 is not installed."""

    def __init__(self, node: ManagedNode[Any], child: str, static: bool = False) -> None:
        self._child = child
        topic, qos = ('/tf_static', LATCHED) if static else ('/tf', 100)
        self._publisher = node.own_publisher(TFMessage, topic, qos) if TFMessage else None

    def send(self, header: Any, position: Sequence[float], quaternion: Sequence[float] = (0, 0, 0, 1)) -> None:
        """Say where the frame is in a header's."""
        if self._publisher:
            message = TransformStamped(header=header, child_frame_id=self._child)
            shift, turn = message.transform.translation, message.transform.rotation
            shift.x, shift.y, shift.z = map(float, position)
            turn.x, turn.y, turn.z, turn.w = map(float, quaternion)
            self._publisher.publish(TFMessage(transforms=[message]))
