"""A target's place as the messages that planners take."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry

from visual_trackers.core.frame import Array
from visual_trackers.robot.position_filter import Located

_UNKNOWN = np.diag([0, 0, 0, 1e6, 1e6, 1e6])  # A box tells nothing of how the target is turned.


def pose_message(header: Any, point: Array, camera: Array, optical: bool) -> PoseStamped:
    """Return a pose whose x axis points away from the camera and whose z axis is up, as a robot's goal should."""
    pose, (x, y, z) = PoseStamped(header=header), (point - camera).tolist()
    position, turn = pose.pose.position, pose.pose.orientation
    position.x, position.y, position.z = point.tolist()
    half = (math.atan2(x, z) if optical else math.atan2(y, x)) / 2
    cos, sin = math.cos(half), math.sin(half)
    plus, minus = (cos + sin) / 2, (cos - sin) / 2
    turn.x, turn.y, turn.z, turn.w = (plus, -minus, minus, plus) if optical else (0.0, 0.0, sin, cos)
    return pose


def odometry_message(header: Any, child: str, located: Located) -> Odometry:
    """Return position and velocity. The child frame is not turned, so the twist holds in both frames."""
    message = Odometry(header=header, child_frame_id=child)
    for part, vector, values, start in (
        (message.pose, message.pose.pose.position, located.position, 0),
        (message.twist, message.twist.twist.linear, located.velocity, 3),
    ):
        vector.x, vector.y, vector.z = values.tolist()
        covariance = _UNKNOWN.copy()
        covariance[:3, :3] = located.covariance[start : start + 3, start : start + 3]
        part.covariance = covariance.ravel()
    return message
