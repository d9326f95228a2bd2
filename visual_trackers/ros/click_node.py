"""The click node: two clicks in rqt_image_view or Foxglove give the tracker its box."""

from __future__ import annotations

import time
import zlib
from dataclasses import dataclass
from functools import partial
from typing import Any

from geometry_msgs.msg import Point, PointStamped
from std_msgs.msg import Empty

from visual_trackers.core.box import Box
from visual_trackers.core.parameters import parameter
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import ConsumerSettings, Results, TargetRequests

_SMALLEST_SIDE = 3
_FOXGLOVE = 'foxglove/cursor/click'


@dataclass(frozen=True)
class ClickSettings(ConsumerSettings):
    """How clicks become targets."""

    click_timeout: float = parameter(5.0, 'Seconds that a first corner waits for the second.', (0.1, 600), live=True)
    keep_others: bool = parameter(False, 'Add the new target to the present ones.', live=True)


class ClickNode(ManagedNode[ClickSettings]):
    """Takes opposite corners in any order. A click's stamp cannot be trusted, so the newest image is used."""

    def __init__(self, node_name: str = 'clicks', **node_options: Any) -> None:
        super().__init__(node_name, {'': ClickSettings}, **node_options)

    def activate(self) -> None:
        """Listen for clicks on the camera's image and on the annotated one, raw or compressed, and in Foxglove."""
        self._requests = TargetRequests(self)
        self._first: tuple[float, str, Any] | None = None
        self._frame = ''
        self._claims: dict[str, Any] = {}
        self._shared_topics = {self.resolve_topic_name(name) for name in (_FOXGLOVE, f'/{_FOXGLOVE}')}
        for image in (self.resolve_topic_name('image'), f'{self.settings.attach_to}/image_annotated'):
            for viewed in (image, f'{image}/compressed'):
                self.own_subscription(Point, f'{viewed}_mouse_left', partial(self._click, viewed))
        for topic in self._shared_topics:
            self.own_subscription(PointStamped, topic, partial(self._shared_click, topic))
        self._claim('')
        self.on_release(self._claim, None)
        Results(self, self._learn_frame)

    def _learn_frame(self, results: Any) -> None:
        if results.header.frame_id != self._frame:
            self._claim(results.header.frame_id)

    def _claim(self, frame: str | None) -> None:
        """Show other click nodes which clicks this one would take: those in its camera's frame, and those in none."""
        for publisher in self._claims.values():
            self.remove(self.destroy_publisher, publisher)
        frames = () if frame is None else ('', frame)
        names = {_claim_name(topic, one) for topic in self._shared_topics for one in frames}
        self._frame, self._claims = frame or '', {name: self.create_publisher(Empty, name, 1) for name in names}

    def _shared_click(self, topic: str, click: Any) -> None:
        """Take a click from a topic that other cameras share, if it can only be meant for this one."""
        claim = _claim_name(topic, click.header.frame_id)
        if claim not in self._claims:
            self.get_logger().info(f'ignoring a click in frame {click.header.frame_id!r}: ours is {self._frame!r}')
        elif self.count_publishers(claim) > 1:
            self.get_logger().warning(
                f'ignoring a click on {topic}: its frame, {click.header.frame_id!r}, fits several click nodes. '
                f'Give each camera its own frame_id, or each robot a namespace and clicks on NAMESPACE/{_FOXGLOVE}'
            )
        else:
            self._click(topic, click.point)

    def _click(self, view: str, point: Any) -> None:
        now, first, self._first = time.monotonic(), self._first, None
        if not first or now - first[0] > self.settings.click_timeout or view != first[1]:
            self._first = (now, view, point)
            self.get_logger().info(f'corner at {point.x:.0f},{point.y:.0f}: now click the opposite one')
            return
        box = Box.between(first[2].x, first[2].y, point.x, point.y)
        if min(box.width, box.height) < _SMALLEST_SIDE:
            self.get_logger().warning('the two clicks enclose nothing: click two opposite corners of the target')
        else:
            self._requests.start(box, keep_others=self.settings.keep_others)


def _claim_name(topic: str, frame: str) -> str:
    """Return a hidden topic that stands for a frame's clicks. A frame's name need not be valid in a topic's."""
    return f'{topic}/_claimed_{zlib.crc32(frame.lstrip("/").encode()):08x}'


def main() -> int:
    """Run the node."""
    return run_nodes(ClickNode)
