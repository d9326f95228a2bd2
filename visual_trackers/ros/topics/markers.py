"""Boxes as the marker that Foxglove draws on an image."""

from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import ImageMarker

from visual_trackers.core.estimate import State
from visual_trackers.media.messages import box_of
from visual_trackers.ros.topics.choice import has_usable_box
from visual_trackers.viz.overlay import STATE_COLOURS

LIFETIME = Duration(nanosec=500_000_000)


def image_marker(results: Any) -> ImageMarker:
    """Outline one image's held targets. It is one marker, because Foxglove shows only a topic's latest."""
    marker = ImageMarker(header=results.header, type=ImageMarker.LINE_LIST, scale=2.0, lifetime=LIFETIME)
    for result in results.objects:
        if has_usable_box(result):
            x, y, width, height = box_of(result.box)
            corners = [
                Point(x=x + width * across, y=y + height * down) for across, down in ((0, 0), (1, 0), (1, 1), (0, 1))
            ]
            marker.points += [corners[index] for index in (0, 1, 1, 2, 2, 3, 3, 0)]
            marker.outline_colors += [colour_of(result)] * 8
            marker.outline_color = colour_of(result)
    return marker


def colour_of(result: Any) -> ColorRGBA:
    """Return the colour of a result's state."""
    blue, green, red = STATE_COLOURS[State(result.state)]
    return ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0)
