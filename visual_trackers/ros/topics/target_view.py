"""The locator's `~/markers`, and an upright frame at the camera, from which rviz2 looks at them."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from visual_trackers.core.depth import NoRangeError
from visual_trackers.media.messages import box_of
from visual_trackers.robot.locating import LocatingSettings, Placement, Range, Sighting
from visual_trackers.robot.optics import Lens
from visual_trackers.robot.position_filter import OPTICAL, Located, PositionFilter
from visual_trackers.ros.launching import view_frame
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.target_markers import TargetMarkers, no_markers
from visual_trackers.ros.topics.transforms import Broadcaster

_STAND_IN_RANGE = 3.0  # Metres, until there has been a range.
_SKETCHING = LocatingSettings(max_speed=10.0)
_UPRIGHT = (0.5, -0.5, 0.5, 0.5)  # The quaternion of x forward and z up, in an optical frame.
_EYE_LEVEL = 1.0  # Metres from the camera down to that frame, and so to rviz2's grid.


class TargetView:
    """Draws only while somebody subscribes. Markers are in the optical frame if `frame` is empty."""

    def __init__(self, node: ManagedNode[Any], frame: str) -> None:
        self._frame, self._parent = frame, ''
        self._publisher = node.own_publisher(MarkerArray, '~/markers')
        self._upright = Broadcaster(node, view_frame(node.get_name()), static=True)
        self.forget()

    def forget(self) -> None:
        """Start on another target."""
        self._markers = TargetMarkers(np.array([0, 0, 1] if self._frame else [0, -1, 0]))
        self._sketch, self._range = PositionFilter(), _STAND_IN_RANGE

    def show(self, result: Any, located: Located) -> None:
        """Draw a located target."""
        self._range = located.range
        if self._watched(result.header):
            self._publisher.publish(self._markers.draw(self._header(result.header), result, located, True))

    def sketch(
        self, result: Any, seconds: float, sighting: Sighting | None = None, camera: Placement | None = None
    ) -> None:
        """Draw a target without a range on its ray, as far away as it last was. Without a sighting, guess the lens."""
        if self._frame and not camera:
            self.clear(result.header)
        elif self._watched(result.header):
            size = (result.image_width, result.image_height)
            sighting = sighting or Sighting.of(box_of(result.box), size, _ordinary_lens(*size))
            guess = Range(self._range, 0.01, self._range / 8)
            with suppress(NoRangeError):
                located = self._sketch.update(seconds, sighting, guess, camera or OPTICAL, _SKETCHING)
                self._publisher.publish(self._markers.draw(self._header(result.header), result, located, False))

    def clear(self, header: Any) -> None:
        """Remove the markers."""
        if self._watched(header):
            self._publisher.publish(no_markers(self._header(header)))

    def _header(self, image: Any) -> Any:
        return Header(stamp=image.stamp, frame_id=self._frame) if self._frame else image

    def _watched(self, header: Any) -> bool:
        if not self._publisher.get_subscription_count():
            return False
        if header.frame_id != self._parent:
            self._parent = header.frame_id
            self._upright.send(header, (0, _EYE_LEVEL, 0), _UPRIGHT)
        return True


def _ordinary_lens(width: int, height: int) -> Lens:
    matrix = np.array([width, 0, width / 2, 0, width, height / 2, 0, 0, 1], float)
    return Lens(CameraInfo(width=width, height=height, k=matrix), rectified=False)
