"""The locator node: a target's bearing, and its position if there is depth or a known height."""

from __future__ import annotations

import math
import time
from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from sensor_msgs.msg import CameraInfo
from visualization_msgs.msg import MarkerArray

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.depth import NoRangeError, object_depth
from visual_trackers.robot.optics import Lens
from visual_trackers.ros.lifecycle.managed import SENSOR, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.choice import Choice, OneTargetSettings
from visual_trackers.ros.topics.consumer import Results
from visual_trackers.ros.topics.conversion import different_frames
from visual_trackers.ros.topics.depth_stream import LONGEST_LAG, DepthStream
from visual_trackers.ros.topics.health import silence_cause
from visual_trackers.ros.topics.markers import no_markers, space_markers

# Seconds without a pose that are no fault: depth may come at a lower rate than colour.
_GRACE = 0.4
# Metres. A bearing alone is drawn as a long ray, which nobody takes for a position.
_RAY_LENGTH = 10.0
# Beyond about 85 degrees from the axis, z says little about range.
_LEAST_FORWARD = 0.1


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


class _Sighting(NamedTuple):
    """A result that waits for its depth image, with the unit ray to its centre."""

    result: Any
    lens: Lens
    ray: Array
    arrival: float


class LocatorNode(ManagedNode[LocatorSettings]):
    """Publishes in the image's optical frame with the image's stamp. Without a pose, /diagnostics says why."""

    def __init__(self, node_name: str = 'locator', **node_options: Any) -> None:
        super().__init__(node_name, {'': LocatorSettings}, **node_options)

    def configure(self) -> None:
        """Create the outputs."""
        self._choice = Choice(self)
        self._bearings = self.own_publisher(Vector3Stamped, '~/bearing')
        self._poses = self.own_publisher(PoseStamped, '~/pose')
        self._markers = self.own_publisher(MarkerArray, '~/markers')

    def activate(self) -> None:
        """Listen to the tracker, the calibration and the depth camera."""
        self._info: Any = None
        self._waiting: deque[_Sighting] = deque()
        self._range, self._located_at, self._fault = _RAY_LENGTH, -math.inf, ''
        self.own_subscription(CameraInfo, 'camera_info', lambda info: setattr(self, '_info', info), SENSOR)
        self._depth = DepthStream(self, self._settle)
        self._health = Results(self, self._on_results, 'pose').health

    def _on_results(self, results: Any) -> None:
        key = self._choice.key
        result = self._choice.pick_held(results, self._health)
        if not result or key != self._choice.key:
            self._waiting.clear()
            self._range, self._located_at, self._fault = _RAY_LENGTH, -math.inf, ''
        try:
            if result:
                self._sight(result)
                return
        except InputError as error:
            self._health.failing(f'no bearing or pose: {error}')
        self._markers.publish(no_markers(results.header))

    def _sight(self, result: Any) -> None:
        if not self._info:
            raise InputError(silence_cause(self, 'camera_info', CameraInfo, 'remap `camera_info`'))
        if different_frames(self._info.header, result.header):
            raise InputError(
                f'CameraInfo is for frame {self._info.header.frame_id!r}, and the images are in '
                f"{result.header.frame_id!r}: remap `camera_info` to this camera's"
            )
        lens = Lens(self._info, self.settings.rectified)
        ray = lens.rays([box_of(result.box).centre], _size_of(result))[0]
        x, y, z = ray.tolist()
        self._bearings.publish(Vector3Stamped(header=result.header, vector=Vector3(x=x, y=y, z=z)))
        self._waiting.append(_Sighting(result, lens, ray, time.monotonic()))
        self._settle()

    def _settle(self) -> None:
        """Place the results whose depth image has come, or cannot come any more."""
        if not self._waiting:
            return
        settings, now = self.settings, time.monotonic()
        patient = self._depth.flowing or not settings.object_height
        while self._waiting:
            stamp, waited = stamp_of(self._waiting[0].result.header.stamp), now - self._waiting[0].arrival
            if patient and waited < LONGEST_LAG and self._depth.awaited(stamp, settings.depth_tolerance):
                break
            self._place(self._waiting.popleft(), now)
        if now - self._located_at < _GRACE:
            self._health.working('publishing poses')
        elif self._fault:
            self._health.failing(f'no pose: {self._fault}')
        else:
            self._health.waiting(f'no pose: waiting for depth on {self.resolve_topic_name("depth")}')

    def _place(self, sighting: _Sighting, now: float) -> None:
        result, lens, ray, _ = sighting
        try:
            self._range = self._range_of(sighting)
        except InputError as error:
            self._fault = str(error)
        else:
            self._located_at, self._fault = now, ''
            self._poses.publish(_pose(result.header, lens.origin + ray * self._range))
        if self._markers.get_subscription_count():
            tip = lens.origin + ray * self._range
            self._markers.publish(space_markers(result, tip, now - self._located_at < _GRACE))

    def _range_of(self, sighting: _Sighting) -> float:
        result, lens, ray, _ = sighting
        box, size = box_of(result.box), _size_of(result)
        try:
            readings, metres = self._depth.readings(result.header, size, self.settings.depth_tolerance)
            if ray[2] < _LEAST_FORWARD:
                raise NoRangeError('the target is too far to the side for a depth image, which measures forwards')
            zoom = readings.shape[1] / size[0], readings.shape[0] / size[1]
            return object_depth(readings, box.zoomed(*zoom), metres) / float(ray[2])
        except InputError as error:
            if not self.settings.object_height:
                raise NoRangeError(f'{error}; and `object_height` is not set') from None
        return lens.range_from_height(box, size, self.settings.object_height)


def _pose(header: Any, point: Array) -> PoseStamped:
    """Return a pose whose x axis points away from the camera and whose z axis is up, as a robot's goal should."""
    pose = PoseStamped(header=header)
    position, turn = pose.pose.position, pose.pose.orientation
    position.x, position.y, position.z = point.tolist()
    half = math.atan2(point[0], point[2]) / 2
    plus, minus = (math.cos(half) + math.sin(half)) / 2, (math.cos(half) - math.sin(half)) / 2
    turn.x, turn.y, turn.z, turn.w = plus, -minus, minus, plus
    return pose


def _size_of(result: Any) -> tuple[int, int]:
    return result.image_width, result.image_height


def main() -> int:
    """Run the node."""
    return run_nodes(LocatorNode)
