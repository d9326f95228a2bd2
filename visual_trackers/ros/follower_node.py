"""The follower node: an example of a controller on `TrackedObject`. It avoids no obstacles."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped

from visual_trackers.core.estimate import State
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.steering import Command, SteeringSettings, steer
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import OneTargetSettings, chosen_target, on_results

_WATCH_PERIOD = 0.05
_STOP_REPEATS = 10


@dataclass(frozen=True)
class FollowerSettings(SteeringSettings, OneTargetSettings):
    """The controller, and when it stops."""

    stamped: bool = parameter(False, 'Publish `TwistStamped`, not `Twist`.')
    base_frame: str = parameter('base_link', 'Frame of a `TwistStamped`.')
    stale_after: float = parameter(0.3, 'Stop when the latest result is this many seconds old.', (0.02, 10), live=True)


class FollowerNode(ManagedNode[FollowerSettings]):
    """Stops on loss, on stale results and on deactivation. Then it falls silent, so that others can drive."""

    def __init__(self, node_name: str = 'follower', **node_options: Any) -> None:
        super().__init__(node_name, {'': FollowerSettings}, **node_options)

    def configure(self) -> None:
        """Create the output."""
        self._commands = self.own_publisher(TwistStamped if self.settings.stamped else Twist, 'cmd_vel', 1)

    def activate(self) -> None:
        """Start following."""
        self._wanted = (0, 0.0)
        self._deadline = 0.0
        self._stops_left = 0
        self.on_release(self._publish, Command())
        self.own_timer(_WATCH_PERIOD, self._watch)
        on_results(self, self._follow)

    def _follow(self, results: list[Any]) -> None:
        result = chosen_target(results, self.settings)
        age = (self.get_clock().now().nanoseconds - stamp_of(results[0].header.stamp)) / 1e9
        stale = abs(age) > self.settings.stale_after
        if stale:
            hint = 'are the clocks in step, and is use_sim_time right?'
            self.get_logger().warning(
                f'not driving on a result that is {age:.2f} s old: {hint}', throttle_duration_sec=5.0
            )
        if stale or not result or result.state == State.LOST:
            self._deadline = 0.0
            self._watch()
            return
        view = box_of(result.box).zoomed(1 / result.image_width, 1 / result.image_height)
        if self._wanted[0] != result.id:
            self._wanted = (result.id, view.height)
        self._deadline, self._stops_left = time.monotonic() + self.settings.stale_after - max(age, 0), _STOP_REPEATS
        self._publish(steer(view, result.image_height / result.image_width, self._wanted[1], self.settings))

    def _watch(self) -> None:
        if self._stops_left and time.monotonic() > self._deadline:
            self._stops_left -= 1
            self._publish(Command())

    def _publish(self, command: Command) -> None:
        message = twist = Twist()
        twist.linear.x, twist.angular.y, twist.angular.z = command
        if self.settings.stamped:
            message = TwistStamped(twist=twist)
            message.header.stamp, message.header.frame_id = self.get_clock().now().to_msg(), self.settings.base_frame
        self._commands.publish(message)


def main() -> int:
    """Run the node."""
    return run_nodes(FollowerNode)
