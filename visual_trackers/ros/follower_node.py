"""The follower node: an example of a controller on `TrackedObject`. It avoids no obstacles."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from visual_trackers.core.estimate import State
from visual_trackers.core.framing import Size, same_shape
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.steering import Command, SteeringSettings, steer
from visual_trackers.robot.watchdog import Watchdog
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.choice import Choice, OneTargetSettings
from visual_trackers.ros.topics.consumer import Results
from visual_trackers.ros.topics.velocity import VelocityOutput

_WATCH_PERIOD = 0.05
_STOP_REPEATS = 10


@dataclass(frozen=True)
class FollowerSettings(SteeringSettings, OneTargetSettings):
    """The controller, and when it stops."""

    stamped: str = parameter(
        'auto',
        'Publish `TwistStamped`, not `Twist`. `auto` follows the subscribers, or else Nav2.',
        choices=('auto', 'true', 'false'),
    )
    base_frame: str = parameter('base_link', 'Frame of a `TwistStamped`.')
    stale_after: float = parameter(0.3, 'Stop when the latest result is this many seconds old.', (0.02, 10), live=True)


class _Sighting(NamedTuple):
    """A target's latest height and the height to keep, in shares of an image of this size."""

    key: tuple[int, int]
    size: Size
    height: float
    wanted: float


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
        self._seen: _Sighting | None = None
        self._watchdog = Watchdog()
        self._deadline = 0.0
        self._stops_left = 0
        self.on_release(self._output.stop)
        self.own_timer(_WATCH_PERIOD, self._watch)
        self._health = Results(self, self._follow, 'following').health

    def _follow(self, results: Any) -> None:
        now, stamp = time.monotonic(), stamp_of(results.header.stamp)
        self._deadline = 0.0
        self._watchdog.observe(stamp, results.identical_image, now)
        if result := self._choice.pick_held(results, self._health):
            age = (self.get_clock().now().nanoseconds - stamp) / 1e9
            fault = self._staleness(stamp, age)
            if not fault:
                command, fault = self._watchdog.vet(self._steer(result), now)
            if fault:
                self._health.failing(f'not driving: {fault}')
            else:
                self._deadline, self._stops_left = now + self.settings.stale_after - max(age, 0), _STOP_REPEATS
                self._health.working(f'following target {result.id}')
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

    def _steer(self, result: Any) -> Command:
        size, seen = (result.image_width, result.image_height), self._seen
        view = box_of(result.box).zoomed(1 / size[0], 1 / size[1])
        if not seen or seen.key != self._choice.key:
            wanted = view.height
            self._watchdog.new_target()
        else:
            # A crop changes the target's share of the image, but not its distance.
            wanted = seen.wanted * (1 if same_shape(size, seen.size) else view.height / seen.height)
        self._seen = _Sighting(self._choice.key, size, view.height, wanted)
        # An uncertain box may be part of the target or something else, so its size is no range.
        return steer(view, size[1] / size[0], wanted if result.state == State.TRACKING else None, self.settings)

    def _watch(self) -> None:
        if self._stops_left and time.monotonic() > self._deadline:
            self._stops_left -= 1
            self._output.publish(Command())


def main() -> int:
    """Run the node."""
    return run_nodes(FollowerNode)
