"""The locator node: a target's bearing, and its position and velocity if there is a range."""

from __future__ import annotations

import math
import time
from collections import deque
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped, Vector3, Vector3Stamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header

from visual_trackers import msg
from visual_trackers.core.depth import NoRangeError
from visual_trackers.core.errors import InputError
from visual_trackers.core.parameters import parameter
from visual_trackers.core.timeline import Timeline
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.locating import LocatingSettings, Placement, Range, Sighting, measure_range
from visual_trackers.robot.optics import Lens
from visual_trackers.robot.position_filter import OPTICAL, PositionFilter
from visual_trackers.ros.lifecycle.managed import SENSOR, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.choice import Choice, OneTargetSettings
from visual_trackers.ros.topics.consumer import Results
from visual_trackers.ros.topics.conversion import different_frames
from visual_trackers.ros.topics.depth_stream import LONGEST_LAG, DepthSettings, DepthStream
from visual_trackers.ros.topics.health import silence_cause
from visual_trackers.ros.topics.places import odometry_message, pose_message
from visual_trackers.ros.topics.target_view import TargetView
from visual_trackers.ros.topics.transforms import Broadcaster, NoTransformError, Transforms

# Seconds without a pose that are no fault: depth may come at a lower rate than colour.
_GRACE = 0.4


@dataclass(frozen=True)
class LocatorSettings(LocatingSettings, DepthSettings, OneTargetSettings):
    """The frames, and the calibration."""

    target_frame: str = parameter('', 'A fixed frame with z up, such as `odom`. Empty: the optical frame.')
    child_frame: str = parameter('', "The target's own frame. Empty: the node's full name and `_target`.")
    transform_timeout: float = parameter(0.5, 'Seconds for which a result waits for its TF.', (0, 10), live=True)
    rectified: bool = parameter(False, "The tracker's images are rectified, so use P and no distortion.", live=True)


class _Waiting(NamedTuple):
    """A result that waits for its depth image and its transform. `seconds` is its time on a `Timeline`."""

    result: Any
    sighting: Sighting
    seconds: float
    arrival: float


class LocatorNode(ManagedNode[LocatorSettings]):
    """Publishes with the image's stamp. Without a pose, /diagnostics says why."""

    def __init__(self, node_name: str = 'locator', **node_options: Any) -> None:
        super().__init__(node_name, {'': LocatorSettings}, **node_options)

    def configure(self) -> None:
        """Create the outputs."""
        self._choice, self._frame = Choice(self), self.settings.target_frame.lstrip('/')
        self._child = self.settings.child_frame or f'{self.get_fully_qualified_name()[1:]}_target'
        self._bearings = self.own_publisher(Vector3Stamped, '~/bearing')
        self._poses = self.own_publisher(PoseStamped, '~/pose')
        self._odometry = self.own_publisher(Odometry, '~/odometry')
        self._ranges = self.own_publisher(msg.TargetRange, '~/range')
        self._broadcaster = Broadcaster(self, self._child) if self._frame else None
        self._view = TargetView(self, self._frame)

    def activate(self) -> None:
        """Listen to the tracker, the calibration, the depth camera and TF."""
        self._info: Any = None
        self._timeline = Timeline()
        self._waiting: deque[_Waiting] = deque()
        self._start_afresh()
        self._transforms = Transforms(self, self._frame, self._settle) if self._frame else None
        self.own_subscription(CameraInfo, 'camera_info', lambda info: setattr(self, '_info', info), SENSOR)
        self._depth = DepthStream(self, self._settle)
        self._health = Results(self, self._on_results, 'pose').health

    def _start_afresh(self) -> None:
        self._filter = PositionFilter()
        self._view.forget()
        self._drop_waiting()

    def _drop_waiting(self) -> None:
        self._waiting.clear()
        self._located_at, self._fault = -math.inf, ''

    def _on_results(self, results: Any) -> None:
        key, moment = self._choice.key, self._timeline.place(stamp_of(results.header.stamp), time.monotonic_ns())
        result = self._choice.pick_held(results, self._health)
        if moment.jumped or key != self._choice.key:
            self._start_afresh()
        if moment.jumped:
            self._health.failing('time jumped back, so the filter starts afresh')
            if self._transforms:
                self._transforms.clear()
        if not result:
            self._drop_waiting()
            self._view.clear(results.header)
            return
        try:
            sighting = Sighting.of(box_of(result.box), (result.image_width, result.image_height), self._lens_of(result))
        except InputError as error:
            self._health.failing(f'no bearing or pose: {error}')
            self._view.sketch(result, moment.time / 1e9)
            return
        self._waiting.append(_Waiting(result, sighting, moment.time / 1e9, time.monotonic()))
        self._settle()
        x, y, z = sighting.ray.tolist()
        self._bearings.publish(Vector3Stamped(header=result.header, vector=Vector3(x=x, y=y, z=z)))

    def _lens_of(self, result: Any) -> Lens:
        if not (info := self._info):
            raise InputError(silence_cause(self, 'camera_info', CameraInfo, 'remap `camera_info`'))
        if different_frames(info.header, result.header):
            raise InputError(
                f'CameraInfo is for frame {info.header.frame_id!r}, and the images are in '
                f"{result.header.frame_id!r}: remap `camera_info` to this camera's"
            )
        return Lens(info, self.settings.rectified)

    def _settle(self) -> None:
        """Place the results whose depth and transform have come, or cannot come any more."""
        if not self._waiting:
            return
        settings, now = self.settings, time.monotonic()
        # A gap in depth can be bridged only while it is news.
        bridging = self._frame and now - self._located_at < LONGEST_LAG and self._depth.overdue
        patient = (self._depth.flowing or settings.needs_depth) and not bridging
        while self._waiting:
            header, waited = self._waiting[0].result.header, now - self._waiting[0].arrival
            if (
                patient
                and waited < LONGEST_LAG
                and self._depth.awaited(stamp_of(header.stamp), settings.depth_tolerance)
            ):
                break
            try:
                camera = self._transforms.placement(header) if self._transforms else None
            except NoTransformError as error:
                if waited < settings.transform_timeout:
                    break
                self._waiting.popleft()
                self._fault = str(error)
            else:
                self._place(self._waiting.popleft(), camera, now)
        if now - self._located_at < _GRACE:
            self._health.working('publishing poses')
        elif self._fault:
            self._health.failing(f'no pose: {self._fault}')
        else:
            self._health.waiting(f'no pose: waiting for depth on {self.resolve_topic_name("depth")}, or for TF')

    def _place(self, waiting: _Waiting, camera: Placement | None, now: float) -> None:
        (result, sighting, seconds, _), settings = waiting, self.settings
        found: Range | None = None
        self._fault = ''
        try:
            depth = partial(self._depth.readings, result.header, sighting.size, settings.depth_tolerance)
            found = measure_range(sighting, depth, camera, settings)
        except NoRangeError as error:
            self._fault = str(error)
        if found and not camera:
            origin, self._located_at = sighting.lens.origin, now
            self._poses.publish(
                pose_message(result.header, origin + sighting.ray * found.metres, OPTICAL.translation, True)
            )
        try:
            located = self._filter.update(seconds, sighting, found, camera or OPTICAL, settings)
        except NoRangeError as error:
            self._fault = self._fault or str(error)
            self._view.sketch(result, seconds, sighting, camera)
            return
        header = Header(stamp=result.header.stamp, frame_id=self._frame) if camera else result.header
        if self._broadcaster:
            self._located_at = now
            self._poses.publish(pose_message(header, located.position, located.camera, False))
            self._broadcaster.send(header, located.position.tolist())
        self._ranges.publish(msg.TargetRange(header=result.header, id=result.id, range=located.range))
        self._odometry.publish(odometry_message(header, self._child, located))
        self._view.show(result, located)


def main() -> int:
    """Run the node."""
    return run_nodes(LocatorNode)
