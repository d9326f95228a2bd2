"""Starts a tracker, a controller that follows its target, and the nodes that choose that target."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile
from visual_trackers.ros.launching.companions import COMPANION_ARGUMENTS, companions

FILE = LaunchFile(
    **TRACKER_ARGUMENTS,
    **{**COMPANION_ARGUMENTS, 'clicks': ('true', COMPANION_ARGUMENTS['clicks'][1])},
    cmd_vel=('cmd_vel', 'The topic of the commands.'),
    stamped=('', "true: publish TwistStamped. false: Twist. Empty: the subscribers' type."),
    distance=('', 'Metres to keep from a target that has a range. Empty: as when it was first seen.'),
    tilt=('', 'true: a pan-tilt head, so command angular.y and do not drive.'),
)


def _nodes(given: Given) -> list[Any]:
    follower = given.attached(
        'follower_node',
        'follower',
        'stamped',
        'tilt',
        'distance',
        fixed={'locator': given.companion_name('locator')},
        cmd_vel=given['cmd_vel'],
    )
    return [given.tracker(), follower, *companions(given)]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
