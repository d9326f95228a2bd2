"""The bridge node: any detector's `Detection2DArray` starts targets, and tracks go out as that type too."""

from __future__ import annotations

import time
from typing import Any

from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import InputError
from visual_trackers.media.messages import box_of, estimate_of
from visual_trackers.ros.lifecycle.managed import SENSOR, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.choice import has_usable_box
from visual_trackers.ros.topics.handover import Handover, HandoverSettings
from visual_trackers.ros.topics.health import Health, silence_cause

_SILENCE = 3.0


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
        tracks, health = self.own_publisher(vision.Detection2DArray, '~/tracks'), Health(self, 'detections')
        self._heard_at = time.monotonic()

        def publish(results: Any) -> None:
            held = list(filter(has_usable_box, results.objects))
            detections = [(str(one.id), Detection(box_of(one.box), one.confidence, one.label)) for one in held]
            tracks.publish(vision.detection_array(results.header, detections, [estimate_of(one).angle for one in held]))

        def offer(message: Any) -> None:
            self._heard_at = time.monotonic()
            health.working('receiving detections')
            handover.offer(message.header, vision.detections_of(message))

        def watch() -> None:
            if time.monotonic() - self._heard_at > _SILENCE:
                health.failing(silence_cause(self, 'detections', vision.Detection2DArray, 'remap `detections`'))

        handover = Handover(self, publish)
        self.own_subscription(vision.Detection2DArray, 'detections', offer, SENSOR)
        self.own_timer(1.0, watch)


def main() -> int:
    """Run the node."""
    return run_nodes(BridgeNode)
