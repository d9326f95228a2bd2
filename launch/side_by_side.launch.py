"""Starts several trackers on one camera, each in a node named after its method."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile

FILE = LaunchFile(
    trackers=('fusion,kcf,tld', 'Comma-separated methods.'),
    **{name: TRACKER_ARGUMENTS[name] for name in ('topic', 'compressed', 'initial_box')},
)


def _nodes(given: Given) -> list[Any]:
    methods = dict.fromkeys(given['trackers'].replace(',', ' ').split())
    shared = given.parameters('compressed', 'initial_box')
    return [given.node('tracker_node', method, {'tracker': method, **shared}) for method in methods]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
