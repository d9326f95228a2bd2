"""The locator node: a target's bearing, and its position if there is depth or a known height."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from sensor_msgs.msg import CameraInfo, Image
from visualization_msgs.msg import MarkerArray

from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import State
from visual_trackers.core.frame import Array
from visual_trackers.core.parameters import parameter
from visual_trackers.media.encodings import depth_view
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.depth import object_depth
from visual_trackers.robot.optics import Lens
from visual_trackers.ros.lifecycle.managed import SENSOR, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.consumer import OneTargetSettings, chosen_target, on_results
from visual_trackers.ros.topics.image_subscription import ImageSubscription
from visual_trackers.ros.topics.markers import no_markers, space_markers

_BACKLOG = 15


@dataclass(frozen=True)
class LocatorSettings(OneTargetSettings):
    """Where the range comes from."""

    rectified: bool = parameter(False, "The tracker's images are rectified, so use P and no distortion.", live=True)
    object_height: float = parameter(
        0.0,
        'Metres from top to bottom of the target, used where depth gives nothing. 0: unknown.',
        (0, 1000),
        live=True,
    )
    depth_tolerance: float = parameter(
        0.02, "Seconds by which a depth image's stamp may differ from the image's.", (0, 1), live=True
    )


class LocatorNode(ManagedNode[LocatorSettings]):
    """Publishes in the image's optical frame with the image's stamp, and nothing while the target is lost."""

    def __init__(self, node_name: str = 'locator', **node_options: Any) -> None:
        super().__init__(node_name, {'': LocatorSettings}, **node_options)

    def configure(self) -> None:
        """Create the outputs."""
        self._bearings = self.own_publisher(Vector3Stamped, '~/bearing')
        self._poses = self.own_publisher(PoseStamped, '~/pose')
        self._markers = self.own_publisher(MarkerArray, '~/markers')

    def activate(self) -> None:
        """Listen to the tracker, the calibration and the depth camera."""
        self._info: Any = None
        self._depths: deque[Any] = deque(maxlen=_BACKLOG)
        self._waiting: deque[tuple[Any, Array]] = deque()
        self.own_subscription(CameraInfo, 'camera_info', lambda info: setattr(self, '_info', info), SENSOR)
        self._depth = ImageSubscription(self, Image, 'depth', lambda message, _: self._on_depth(message))
        self.own_timer(0.2, self._depth.match_publishers)
        on_results(self, self._on_results)

    def _on_results(self, results: list[Any]) -> None:
        result = chosen_target(results, self.settings)
        if not result or result.state == State.LOST:
            self._waiting.clear()
            self._markers.publish(no_markers(results[0].header))
            return
        if not self._info:
            raise InputError(f'no CameraInfo has arrived on {self.resolve_topic_name("camera_info")}')
        ray = Lens(self._info, self.settings.rectified).rays([box_of(result.box).centre], _size_of(result))[0]
        x, y, z = (ray / np.linalg.norm(ray)).tolist()
        self._bearings.publish(Vector3Stamped(header=result.header, vector=Vector3(x=x, y=y, z=z)))
        self._waiting.append((result, ray))
        self._settle()

    def _on_depth(self, message: Any) -> None:
        if self._depths and stamp_of(message.header.stamp) < stamp_of(self._depths[-1].header.stamp):
            self._depths.clear()
        self._depths.append(message)
        self._settle()

    def _settle(self) -> None:
        """Place the results whose depth image has come, or cannot come any more."""
        while self._waiting:
            stamp = stamp_of(self._waiting[0][0].header.stamp)
            gaps = [(stamp_of(one.header.stamp) - stamp) / 1e9 for one in self._depths]
            nearest = min(range(len(gaps)), key=lambda index: abs(gaps[index]), default=None)
            depth = (
                self._depths[nearest]
                if nearest is not None and abs(gaps[nearest]) <= self.settings.depth_tolerance
                else None
            )
            if (
                not depth
                and self._depth.has_publisher
                and max(gaps, default=-1) < 0
                and len(self._waiting) < _BACKLOG // 3
            ):
                return
            self._place(*self._waiting.popleft(), depth)

    def _place(self, result: Any, ray: Array, depth: Any) -> None:
        box, (width, height), z = box_of(result.box), _size_of(result), None
        if depth:
            readings, metres = depth_view(depth)
            z = object_depth(readings, box.zoomed(depth.width / width, depth.height / height))
            z = z and z * metres
        if not z and self.settings.object_height:
            z = Lens(self._info, self.settings.rectified).depth_from_height(
                box, (width, height), self.settings.object_height
            )
        if z:
            pose = PoseStamped(header=result.header)
            position, turn = pose.pose.position, pose.pose.orientation
            position.x, position.y, position.z = (ray * z).tolist()
            # Its x axis points away from the camera and its z axis up, as a goal for a robot's body should.
            half = math.atan(ray[0]) / 2
            plus, minus = (math.cos(half) + math.sin(half)) / 2, (math.cos(half) - math.sin(half)) / 2
            turn.x, turn.y, turn.z, turn.w = plus, -minus, minus, plus
            self._poses.publish(pose)
        else:
            cause = 'the box holds no depth' if depth else 'no depth image matches its stamp'
            self.get_logger().warning(f'no pose: {cause}, and `object_height` is not set', throttle_duration_sec=30.0)
        if self._markers.get_subscription_count():
            self._markers.publish(space_markers(result, ray * (z or 1), bool(z)))


def _size_of(result: Any) -> tuple[int, int]:
    return result.image_width, result.image_height


def main() -> int:
    """Run the node."""
    return run_nodes(LocatorNode)
