"""Gives the image profile and the allocator's settings to every node that the including file starts after it."""

from launch import LaunchDescription
from launch.actions import SetEnvironmentVariable

from visual_trackers.ros.launching.transport import ALLOCATOR_ENVIRONMENT, image_transport_environment


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    variables = ALLOCATOR_ENVIRONMENT | image_transport_environment()
    return LaunchDescription([SetEnvironmentVariable(name, value) for name, value in variables.items()])
