"""The follower node: an example of a controller on `TrackedObject`. It avoids no obstacles."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import Any

from visual_trackers import msg
from visual_trackers.core.estimate import State
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.steering import Command, Steering, SteeringSettings
from visual_trackers.robot.watchdog import Watchdog
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.choice import Choice, OneTargetSettings
from visual_trackers.ros.topics.consumer import Results
from visual_trackers.ros.topics.velocity import VelocityOutput

_WATCH_PERIOD = 0.05
_STOP_REPEATS = 10
_OLDEST_RANGE = 0.3  # Seconds by which a range may trail the image that is steered by.


@dataclass(frozen=True)
class FollowerSettings(SteeringSettings, OneTargetSettings):
    """The controller, and when it stops."""

    stamped: str = parameter(
        'auto',
        'Publish `TwistStamped`, not `Twist`. `auto` follows the subscribers, or else Nav2.',
        choices=('auto', 'true', 'false'),
    )
    locator: str = parameter('locator', "The locator node's name, whose `~/range` gives the distance.")
    base_frame: str = parameter('base_link', 'Frame of a `TwistStamped`.')
    stale_after: float = parameter(0.3, 'Stop when the latest result is this many seconds old.', (0.02, 10), live=True)


class FollowerNode(ManagedNode[FollowerSettings]):
    """Stops whenever it cannot trust what it hears. Then it falls silent, so that others can drive."""

    def __init__(self, node_name: str = 'follower', **node_options: Any) -> None:
        super().__init__(node_name, {'': FollowerSettings}, **node_options)

    def configure(self) -> None:
        """Create the output."""
        self._output, self._choice = VelocityOutput(self), Choice(self)
        self.own_timer(0.1, self._output.match_subscribers)

    def activate(self) -> None:
        """Start following."""
        self._steering, self._key, self._range = Steering(), (0, 0), msg.TargetRange()
        self._watchdog = Watchdog()
        self._deadline = 0.0
        self._stops_left = 0
        self.on_release(self._output.stop)
        self.own_timer(_WATCH_PERIOD, self._watch)
        self.own_subscription(
            msg.TargetRange, f'{self.settings.locator}/range', lambda one: setattr(self, '_range', one), 1
        )
        self._health = Results(self, self._follow, 'following').health

    def _follow(self, results: Any) -> None:
        now, stamp = time.monotonic(), stamp_of(results.header.stamp)
        self._deadline = 0.0
        self._watchdog.observe(stamp, results.identical_image, now)
        if command := self._steer(results, stamp):
            age = (self.get_clock().now().nanoseconds - stamp) / 1e9
            fault = self._staleness(stamp, age)
            if not fault:
                command, fault = self._watchdog.vet(command, now)
            if fault:
                self._health.failing(f'not driving: {fault}')
                self._steering.stop()
            else:
                self._deadline, self._stops_left = now + self.settings.stale_after - max(age, 0), _STOP_REPEATS
                self._output.publish(command)
        self._watch()

    def _staleness(self, stamp: int, age: float) -> str:
        if not stamp:
            return "the images' stamps are zero, so their age is unknown: have the camera's driver stamp them"
        if abs(age) <= self.settings.stale_after:
            return ''
        return (
            f'the results are {age:.2f} s old, and `stale_after` is {self.settings.stale_after:g} s. '
            'Are the clocks in step, and is `use_sim_time` right?'
        )

    def _steer(self, results: Any, stamp: int) -> Command | None:
        """Return the command for a held target, or for one that has just left the picture."""
        result = self._choice.pick_held(results, self._health)
        if self._key != self._choice.key:
            self._steering, self._key = Steering(), self._choice.key
            self._watchdog.new_target()
        if not result:
            lost = (result := self._choice.pick(results)) and result.state == State.LOST
            return self._steering.search(stamp / 1e9, self.settings) if lost else None
        self._health.working(f'following target {result.id}')
        recent = self._range.id == result.id and abs(stamp - stamp_of(self._range.header.stamp)) < _OLDEST_RANGE * 1e9
        metres = self._range.range if recent and 0 < self._range.range < math.inf else None
        size, sure = (result.image_width, result.image_height), result.state == State.TRACKING
        return self._steering.follow(stamp / 1e9, box_of(result.box), size, sure, metres, self.settings)

    def _watch(self) -> None:
        if self._stops_left and time.monotonic() > self._deadline:
            self._stops_left -= 1
            self._steering.stop()
            self._output.publish(Command())


def main() -> int:
    """Run the node."""
    return run_nodes(FollowerNode)
