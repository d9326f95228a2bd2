"""The nodes that choose, show and locate a tracker's target, each started on request."""

import posixpath
from typing import Any

from visual_trackers.ros.launching.arguments import Given

COMPANION_ARGUMENTS = {
    'window': ('', 'true: open a window in which to drag a box.'),
    'clicks': ('', 'true: take two clicks from rqt_image_view or Foxglove as a box.'),
    'outlines': ('', 'true: publish boxes as an ImageMarker, for Foxglove.'),
    'detections': ('', 'A Detection2DArray topic whose objects become targets.'),
    'classes': ('', 'Comma-separated classes to take from it. Empty: all.'),
    'rule': ('', 'Which of them to take first: largest, central, nearest or score.'),
    'min_score': ('', 'The least score to take from it.'),
    'camera_info': (
        '',
        'A CameraInfo topic, for the bearing and pose. With rviz or target_frame: the one beside topic.',
    ),
    'target_frame': ('', 'A fixed frame, such as odom, in which to filter and publish the pose.'),
    'on_ground': ('', 'true: the target stands on the plane z = 0 of that frame.'),
    'camera_height': ('', 'Metres from the camera down to the ground that the target stands on.'),
    'object_height': ('', "The target's height in metres."),
    'rectified': ('', 'true: the images are rectified.'),
    'rviz': ('', 'true: open rviz2.'),
    'fixed_frame': ('', "rviz2's fixed frame. Empty: target_frame, or else an upright one at the camera."),
}


def companions(given: Given) -> list[Any]:
    """Describe the nodes that COMPANION_ARGUMENTS ask for."""
    nodes = []
    for switch, executable in (('window', 'window_node'), ('clicks', 'click_node'), ('outlines', 'outline_node')):
        if given.switch(switch):
            nodes.append(given.attached(executable, switch))
    if given['detections']:
        nodes.append(
            given.attached('bridge_node', 'bridge', 'classes', 'min_score', 'rule', detections=given['detections'])
        )
    if given['camera_info'] or given['target_frame'] or given.switch('rviz'):
        info = given['camera_info'] or posixpath.join(posixpath.dirname(given['topic']), 'camera_info')
        arguments = ('object_height', 'rectified', 'target_frame', 'on_ground', 'camera_height')
        nodes.append(given.attached('locator_node', 'locator', *arguments, camera_info=info, depth=given['depth']))
    return [*nodes, given.rviz()] if given.switch('rviz') else nodes
