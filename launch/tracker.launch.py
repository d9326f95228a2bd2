"""Starts one tracker node, and on request the nodes that choose and show its target."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile
from visual_trackers.ros.launching.companions import COMPANION_ARGUMENTS, companions

FILE = LaunchFile(**TRACKER_ARGUMENTS, **COMPANION_ARGUMENTS)


def _nodes(given: Given) -> list[Any]:
    return [given.tracker(), *companions(given)]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
