"""Counts the objects that cross a line: a detector hands each new one to a tracker, whose tracks are counted."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile

FILE = LaunchFile(
    **TRACKER_ARGUMENTS,
    model=('', 'A model file from train-detector.'),
    line=('', "X1,Y1,X2,Y2: the line's ends, in pixels."),
    classes=('', 'Comma-separated classes to count. Empty: all.'),
    min_score=('', 'The least score of a detection.'),
    source=('', 'A recording to play on the topic, once. Empty: listen to a camera.'),
    speed=('', 'Its speed, as a multiple of real time.'),
)


def _nodes(given: Given) -> list[Any]:
    attached = {'attach_to': given['name']}
    detecting = {
        'max_targets': 24,
        'forget_after': 0.3,
        **given.parameters('model', 'classes', 'min_score', 'compressed'),
    }
    playing = {'subscribers': 2, **given.parameters('source', 'speed', 'compressed')}
    return [
        # Finding objects is the detector's job here, and a search would find their look-alikes.
        given.tracker({'fusion.search_windows': 0}),
        given.node('detector_node', given.companion_name('detector'), {**attached, **detecting}, required=True),
        given.node(
            'counter_node', given.companion_name('counter'), {**attached, **given.parameters('line')}, required=True
        ),
        *(
            [given.node('player_node', given.companion_name('player'), playing, required=True)]
            if given['source']
            else []
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
