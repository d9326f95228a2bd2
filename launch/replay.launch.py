"""Plays a bag into a tracker on simulated time, scores the results against its labels, and ends."""

from typing import Any

from launch import LaunchDescription

from visual_trackers.ros.launching.arguments import TRACKER_ARGUMENTS, Given, LaunchFile

FILE = LaunchFile(
    **{name: TRACKER_ARGUMENTS[name] for name in ('tracker', 'topic', 'name')},
    source=('scene', 'A bag, a video, a picture folder or scene.'),
    bag_topic=('', "The bag's image topic, if it has several."),
    labels=('', 'A label file. Empty: the one beside the source.'),
    speed=('', 'A multiple of real time.'),
    out=('', 'Write the scores here, as JSON.'),
)


def _nodes(given: Given) -> list[Any]:
    simulated = {'use_sim_time': True}
    recording = {'source': given['source'], 'topic': given['bag_topic']}
    player = given.companion_name('player')
    playing = {'pause_at': 1, 'publish_clock': True, **given.parameters('speed')}
    scoring = {'attach_to': given['name'], 'player': player, **given.parameters('labels', 'out')}
    return [
        given.node('player_node', player, {**recording, **playing}, required=True),
        given.node('tracker_node', given['name'], {**given.parameters('tracker'), **simulated}, required=True),
        given.node('scorer_node', given.companion_name('scorer'), {**recording, **scoring, **simulated}, required=True),
    ]


def generate_launch_description() -> LaunchDescription:
    """Describe the launch."""
    return FILE.describe(_nodes)
