"""The nodes that choose, show and locate a tracker's target, each started on request."""

from typing import Any

from visual_trackers.ros.launching.arguments import Given

COMPANION_ARGUMENTS = {
    'window': ('', 'true: open a window in which to drag a box.'),
    'clicks': ('', 'true: take two clicks from rqt_image_view or Foxglove as a box.'),
    'outlines': ('', 'true: publish boxes as an ImageMarker, for Foxglove.'),
    'detections': ('', 'A Detection2DArray topic whose objects become targets.'),
    'classes': ('', 'Comma-separated classes to take from it. Empty: all.'),
    'min_score': ('', 'The least score to take from it.'),
    'camera_info': ('', 'A CameraInfo topic: publish the bearing, and with depth or object_height the pose.'),
    'depth': ('depth', 'A depth topic that is aligned with the images.'),
    'object_height': ('', "The target's height in metres."),
    'rectified': ('', 'true: the images are rectified.'),
    'rviz': ('', 'true: open rviz2.'),
    'fixed_frame': ('camera', "rviz2's fixed frame."),
}


def companions(given: Given) -> list[Any]:
    """Describe the nodes that COMPANION_ARGUMENTS ask for."""
    nodes = []
    for switch, executable in (('window', 'window_node'), ('clicks', 'click_node'), ('outlines', 'outline_node')):
        if given.switch(switch):
            nodes.append(given.attached(executable, switch))
    if given['detections']:
        nodes.append(given.attached('bridge_node', 'bridge', 'classes', 'min_score', detections=given['detections']))
    if given['camera_info']:
        topics = {name: given[name] for name in ('camera_info', 'depth')}
        nodes.append(given.attached('locator_node', 'locator', 'object_height', 'rectified', **topics))
    return [*nodes, given.rviz()] if given.switch('rviz') else nodes
