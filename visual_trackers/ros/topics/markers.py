"""Results as the markers that rviz2 and Foxglove draw."""

from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import ImageMarker, Marker, MarkerArray

from visual_trackers.core.estimate import State
from visual_trackers.core.frame import Array
from visual_trackers.media.messages import box_of
from visual_trackers.ros.topics.choice import has_usable_box
from visual_trackers.viz.overlay import STATE_COLOURS

_LIFETIME = Duration(nanosec=500_000_000)


def image_marker(results: Any) -> ImageMarker:
    """Outline one image's held targets. It is one marker, because Foxglove shows only a topic's latest."""
    marker = ImageMarker(header=results.header, type=ImageMarker.LINE_LIST, scale=2.0, lifetime=_LIFETIME)
    for result in results.objects:
        if has_usable_box(result):
            x, y, width, height = box_of(result.box)
            corners = [
                Point(x=x + width * across, y=y + height * down) for across, down in ((0, 0), (1, 0), (1, 1), (0, 1))
            ]
            marker.points += [corners[index] for index in (0, 1, 1, 2, 2, 3, 3, 0)]
            marker.outline_colors += [_colour(result)] * 8
            marker.outline_color = _colour(result)
    return marker


def space_markers(result: Any, tip: Array, located: bool) -> MarkerArray:
    """Draw an arrow from the camera to `tip` with a caption, and a ball there if it is the target's position."""
    end = Point(x=float(tip[0]), y=float(tip[1]), z=float(tip[2]))
    common = {'header': result.header, 'ns': 'target', 'color': _colour(result), 'lifetime': _LIFETIME}
    arrow = Marker(id=0, type=Marker.ARROW, points=[Point(), end], scale=Vector3(x=0.01, y=0.04, z=0.06), **common)
    caption = f'{result.id} {result.label} {State(result.state).name} {result.confidence:.2f}' + ' (no range)' * (
        not located
    )
    text = Marker(id=1, type=Marker.TEXT_VIEW_FACING, text=caption, scale=Vector3(z=0.1), **common)
    text.pose.position = Point(x=end.x, y=end.y - 0.2, z=end.z)
    ball = Marker(id=2, type=Marker.SPHERE, scale=Vector3(x=0.15, y=0.15, z=0.15), **common)
    ball.pose.position, ball.action = end, Marker.ADD if located else Marker.DELETE
    return MarkerArray(markers=[arrow, text, ball])


def no_markers(header: Any) -> MarkerArray:
    """Remove what `space_markers` drew."""
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL)])


def _colour(result: Any) -> ColorRGBA:
    blue, green, red = STATE_COLOURS[State(result.state)]
    return ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0)
