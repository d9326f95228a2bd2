"""The counter node: counts the tracker's targets as they cross a line."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from visual_trackers import msg
from visual_trackers.core.box import parse_four
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import estimate_of
from visual_trackers.robot.counting import LineCounter
from visual_trackers.ros.lifecycle.managed import LATCHED, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import ConsumerSettings, Results


@dataclass(frozen=True)
class CounterSettings(ConsumerSettings):
    """Where to count."""

    line: str = parameter('', "X1,Y1,X2,Y2: the line's ends, in pixels.")


class CounterNode(ManagedNode[CounterSettings]):
    """The count is latched, and starts again after a clean-up."""

    def __init__(self, node_name: str = 'counter', **node_options: Any) -> None:
        super().__init__(node_name, {'': CounterSettings}, **node_options)

    def configure(self) -> None:
        """Create the counter and its output."""
        self._counter = LineCounter(*parse_four(self.settings.line, '`line` is four numbers, X1,Y1,X2,Y2'))
        self._counts = self.own_publisher(msg.LineCount, '~/count', LATCHED)
        self._counts.publish(msg.LineCount())

    def activate(self) -> None:
        """Listen to the tracker."""
        Results(self, self._count)

    def _count(self, results: Any) -> None:
        counter, before = self._counter, self._counter.forward + self._counter.backward
        counter.update({(results.run, one.id): estimate_of(one).box for one in results.objects})
        if counter.forward + counter.backward > before:
            self._counts.publish(
                msg.LineCount(header=results.header, forward=counter.forward, backward=counter.backward)
            )
            self.get_logger().info(f'{counter.forward} forward, {counter.backward} backward')


def main() -> int:
    """Run the node."""
    return run_nodes(CounterNode)
