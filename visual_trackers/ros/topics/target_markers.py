"""The target in rviz2: a ray, a caption, a ball, its trail, its velocity and its uncertainty."""

from __future__ import annotations

import math
from collections import deque
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Quaternion, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from visual_trackers.core.estimate import State
from visual_trackers.core.frame import Array
from visual_trackers.robot.position_filter import Located
from visual_trackers.ros.topics.markers import LIFETIME, colour_of

_TRAIL_POINTS, _TRAIL_STEP = 200, 0.05
_SHARE_95 = 2.8  # Deviations that hold 95% of a normal distribution in space.
_LEAST_SPEED = 0.05


class TargetMarkers:
    """Draws one target. `up` is the direction in which its caption stands."""

    def __init__(self, up: Array) -> None:
        self._up = up
        self._trail: deque[Point] = deque(maxlen=_TRAIL_POINTS)

    def draw(self, header: Any, result: Any, located: Located, ranged: bool) -> MarkerArray:
        """Return the markers. Without a range, they show the bearing at a stand-in distance, and say so."""
        place, colour = _point(located.position), colour_of(result)
        if not self._trail or math.dist(located.position, _coordinates(self._trail[-1])) > _TRAIL_STEP:
            self._trail.append(place)
        caption = f'{result.id} {result.label}'.strip() + f' {State(result.state).name} {result.confidence:.2f}\n'
        speed = math.hypot(*located.velocity)
        caption += f'{located.range:.1f} m, {speed:.1f} m/s' if ranged else 'no range'

        def marker(name: str, kind: int, scale: Any, shown: bool = True, **fields: Any) -> Marker:
            size = Vector3(x=float(scale[0]), y=float(scale[1]), z=float(scale[2]))
            action = Marker.ADD if shown else Marker.DELETE
            fields = {'color': colour, **fields}
            return Marker(header=header, ns=name, type=kind, action=action, scale=size, lifetime=LIFETIME, **fields)

        variances, axes = np.linalg.eigh(located.covariance[:3, :3])
        ahead = _point(located.position + located.velocity)
        white, blue = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0), ColorRGBA(r=0.3, g=0.7, b=1.0, a=1.0)
        _, text, ball, cloud, *_ = markers = [
            marker('ray', Marker.ARROW, (0.03, 0.1, 0.15), points=[_point(located.camera), place]),
            marker('caption', Marker.TEXT_VIEW_FACING, (0.1, 0, 0.28), text=caption, color=white),
            marker('position', Marker.SPHERE, (0.2, 0.2, 0.2), ranged),
            marker(
                'uncertainty', Marker.SPHERE, 2 * _SHARE_95 * np.sqrt(variances.clip(1e-6)), color=colour_of(result)
            ),
            marker('velocity', Marker.ARROW, (0.07, 0.18, 0), speed > _LEAST_SPEED, points=[place, ahead], color=white),
            marker(
                'trail', Marker.LINE_STRIP, (0.04, 0, 0), len(self._trail) > 1, points=list(self._trail), color=blue
            ),
        ]
        text.pose.position = _point(located.position + 0.8 * self._up)
        ball.pose.position = cloud.pose.position = place
        cloud.pose.orientation, cloud.color.a = _quaternion(axes * np.linalg.det(axes)), 0.3
        return MarkerArray(markers=markers)


def no_markers(header: Any) -> MarkerArray:
    """Remove what was drawn."""
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL)])


def _point(vector: Array) -> Point:
    x, y, z = vector.tolist()
    return Point(x=x, y=y, z=z)


def _coordinates(point: Any) -> tuple[float, float, float]:
    return point.x, point.y, point.z


def _quaternion(rotation: Array) -> Quaternion:
    vector = cv2.Rodrigues(rotation)[0].ravel()
    angle = math.hypot(*vector)
    x, y, z = (vector * np.sinc(angle / math.tau) / 2).tolist()
    return Quaternion(x=x, y=y, z=z, w=math.cos(angle / 2))
