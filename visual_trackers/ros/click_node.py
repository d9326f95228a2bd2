"""The click node: two clicks in rqt_image_view or Foxglove give the tracker its box."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import Point, PointStamped

from visual_trackers.core.box import Box
from visual_trackers.core.parameters import parameter
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import ConsumerSettings, TargetRequests

_SMALLEST_SIDE = 3


@dataclass(frozen=True)
class ClickSettings(ConsumerSettings):
    """How clicks become targets."""

    click_timeout: float = parameter(5.0, 'Seconds that a first corner waits for the second.', (0.1, 600), live=True)
    keep_others: bool = parameter(False, 'Add the new target to the present ones.', live=True)


class ClickNode(ManagedNode[ClickSettings]):
    """Takes opposite corners in any order. Clicks name no frame that can be trusted, so the newest is used."""

    def __init__(self, node_name: str = 'clicks', **node_options: Any) -> None:
        super().__init__(node_name, {'': ClickSettings}, **node_options)

    def activate(self) -> None:
        """Listen for clicks on the camera's image, on the annotated one, and in Foxglove."""
        self._requests = TargetRequests(self)
        self._first: tuple[float, Any] | None = None
        for viewed in (self.resolve_topic_name('image'), f'{self.settings.attach_to}/image_annotated'):
            self.own_subscription(Point, f'{viewed}_mouse_left', self._click)
        self.own_subscription(PointStamped, '/foxglove/cursor/click', lambda click: self._click(click.point))

    def _click(self, point: Any) -> None:
        now, first, self._first = time.monotonic(), self._first, None
        if not first or now - first[0] > self.settings.click_timeout:
            self._first = (now, point)
            self.get_logger().info(f'corner at {point.x:.0f},{point.y:.0f}: now click the opposite one')
            return
        box = Box.between(first[1].x, first[1].y, point.x, point.y)
        if min(box.width, box.height) < _SMALLEST_SIDE:
            self.get_logger().warning('the two clicks enclose nothing: click two opposite corners of the target')
        else:
            self._requests.start(box, keep_others=self.settings.keep_others)


def main() -> int:
    """Run the node."""
    return run_nodes(ClickNode)
