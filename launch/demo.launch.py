"""Plays the built-in scene, or your own source, into a tracker."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.media.sources.opening import SCENE
from visual_trackers.media.sources.scene import true_box
from visual_trackers.ros.launching.arguments import Given, LaunchFile

FILE = LaunchFile(
    tracker=('', "The tracking method. Empty: the parameter file's, or else the default."),
    topic=('image', 'The topic on which the player publishes.'),
    source=(SCENE, 'A video, a picture folder, a bag, /dev/video0 or scene.'),
    initial_box=('', "X,Y,W,H of the target on the first image. Empty: the scene's own, or else none."),
    loop=('true', 'false: end the launch when the source ends.'),
)


def _nodes(given: Given) -> list[Any]:
    box = {'initial_box': str(true_box(0))} if given['source'] == SCENE else {}
    return [
        given.node('player_node', 'player', {'subscribers': 1, **given.parameters('source', 'loop')}, required=True),
        given.node('tracker_node', 'tracker', {**box, **given.parameters('tracker', 'initial_box')}, required=True),
    ]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
