"""The bridge node: any detector's `Detection2DArray` starts targets, and tracks go out as that type too."""

from __future__ import annotations

from typing import Any

from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import State
from visual_trackers.media.messages import box_of
from visual_trackers.ros.lifecycle.managed import SENSOR, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import on_results
from visual_trackers.ros.topics.handover import Handover, HandoverSettings


class BridgeNode(ManagedNode[HandoverSettings]):
    """Lost targets are left out of `~/tracks`."""

    def __init__(self, node_name: str = 'bridge', **node_options: Any) -> None:
        super().__init__(node_name, {'': HandoverSettings}, **node_options)

    def activate(self) -> None:
        """Connect the detector and the tracker."""
        try:
            from visual_trackers.ros.topics import vision
        except ImportError:
            raise InputError('vision_msgs is not installed: apt install ros-$ROS_DISTRO-vision-msgs') from None
        tracks, handover = self.own_publisher(vision.Detection2DArray, '~/tracks'), Handover(self)

        def publish(results: list[Any]) -> None:
            held = [one for one in results if one.state != State.LOST]
            detections = [(str(one.id), Detection(box_of(one.box), one.confidence, one.label)) for one in held]
            tracks.publish(vision.detection_array(results[0].header, detections))

        on_results(self, publish)
        self.own_subscription(
            vision.Detection2DArray,
            'detections',
            lambda message: handover.offer(message.header, vision.detections_of(message)),
            SENSOR,
        )


def main() -> int:
    """Run the node."""
    return run_nodes(BridgeNode)
