"""The window node: shows the tracker's annotated image, and takes a dragged box as the new target."""

from __future__ import annotations

from typing import Any

import numpy as np
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import ConsumerSettings, Results, TargetRequests
from visual_trackers.viz.overlay import canvas
from visual_trackers.viz.selection import ESCAPE, BoxWindow


class WindowNode(ManagedNode[ConsumerSettings]):
    """The picture holds still during a drag, the tracker is asked to keep it, and the box is sent with its stamp."""

    def __init__(self, node_name: str = 'window', **node_options: Any) -> None:
        super().__init__(node_name, {'': ConsumerSettings}, **node_options)

    def activate(self) -> None:
        """Open the window."""
        self._window = BoxWindow(self.resolve_topic_name(self.settings.attach_to))
        self.on_release(self._window.close)
        self._requests = TargetRequests(self)
        Results(self, lambda results: None)
        self._decoder = ImageDecoder()
        self._shown: Any = None
        self._answer: Any = None
        self._topic = self.resolve_topic_name(f'{self.settings.attach_to}/image_annotated') + '/compressed'
        self._holds = self.own_publisher(Header, f'{self.settings.attach_to}/hold_image')
        self.own_subscription(CompressedImage, self._topic, self._receive, 1)
        self.own_timer(0.03, self._refresh)

    def _receive(self, message: Any) -> None:
        if not self._window.dragging:
            self._shown = message

    def _refresh(self) -> None:
        if not self._shown:
            box, key = self._window.show(np.zeros((240, 480, 3), np.uint8), f'Waiting for {self._topic}')
        else:
            refused = self._answer and self._answer.done() and not self._answer.result().success
            hint = self._answer.result().message if refused else 'Drag a box to follow it. C clears, Esc closes.'
            box, key = self._window.show(canvas(self._decoder.decode(self._shown)), hint)
        if self._window.dragging and self._shown:
            self._holds.publish(self._shown.header)
        self.finished = key == ESCAPE
        if box and self._shown:
            self._answer = self._requests.start(box, stamp=self._shown.header.stamp)
        elif key.lower() == 'c':
            self._requests.clear(0)


def main() -> int:
    """Run the node."""
    return run_nodes(WindowNode)
