"""A simulated robot chooses the person in front of it, and follows them through a room."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile
from visual_trackers.ros.launching.companions import COMPANION_ARGUMENTS
from visual_trackers.simulation.setup import LOCATING, STEERING

FILE = LaunchFile(
    **{name: TRACKER_ARGUMENTS[name] for name in ('tracker', 'name', 'topic')},
    **{name: COMPANION_ARGUMENTS[name] for name in ('rviz', 'fixed_frame')},
    target_frame=('odom', COMPANION_ARGUMENTS['target_frame'][1]),
    seed=('0', 'Chooses the room, the clothes and the walks.'),
)


def _nodes(given: Given) -> list[Any]:
    timed, locator = {'use_sim_time': True}, given.companion_name('locator')
    nodes = [
        given.node('simulator_node', 'simulator', given.parameters('seed'), required=True),
        given.node('tracker_node', given['name'], {'initial_rule': 'nearest', **given.parameters('tracker'), **timed}),
        given.attached('locator_node', 'locator', 'target_frame', fixed={**LOCATING, **timed}),
        given.attached('follower_node', 'follower', fixed={**STEERING, 'locator': locator, **timed}),
    ]
    return [*nodes, given.rviz(timed)] if given.switch('rviz') else nodes


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
