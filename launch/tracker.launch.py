"""Starts one tracker node."""

from launch import LaunchDescription

from visual_trackers.ros.launching import LaunchFile

FILE = LaunchFile(
    tracker=('', "The tracking method. Empty: the parameter file's, or else the default."),
    topic=('image', 'The image topic, without /compressed.'),
    compressed=('', 'true: listen on TOPIC/compressed.'),
    name=('tracker', "The node's name."),
    initial_box=('', 'X,Y,W,H of a target on the first image.'),
)


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(
        lambda given: [
            given.node('tracker_node', given['name'], given.parameters('tracker', 'compressed', 'initial_box'))
        ]
    )
