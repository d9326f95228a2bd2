"""Starts a tracker, a controller that follows its target, and the node that takes two clicks as a box."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile

FILE = LaunchFile(
    **TRACKER_ARGUMENTS,
    cmd_vel=('cmd_vel', 'The topic of the commands.'),
    stamped=('', 'true: publish TwistStamped.'),
    tilt=('', 'true: also command angular.y, for a pan-tilt head.'),
)


def _nodes(given: Given) -> list[Any]:
    follower = given.attached('follower_node', 'follower', 'stamped', 'tilt', cmd_vel=given['cmd_vel'])
    return [given.tracker(), follower, given.attached('click_node', 'clicks')]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
