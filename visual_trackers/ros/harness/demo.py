"""The main job from end to end: a player and a tracker in their own processes, and a client."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image

from visual_trackers import msg, srv
from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import Array
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import box_message, estimate_of, stamp_of
from visual_trackers.ros.harness.local import START_UP_LIMIT, Client, confine_to_localhost, node_process


def run_demo(
    source: str, topic: str, box: Box, method: str, speed: float, duration: float, on_image: Callable[[Array], None]
) -> dict[int, Estimate]:
    """Track a source over DDS, passing on annotated images. Return estimates by nanoseconds from its start."""
    confine_to_localhost()
    limit = START_UP_LIMIT + 3 * duration / speed
    with ExitStack() as stack:
        client = stack.enter_context(Client('demo'))
        playing = {'source': source, 'topic': topic, 'speed': speed, 'paused': True}
        player = stack.enter_context(node_process('player_node', playing, limit))
        tracker = stack.enter_context(node_process('tracker_node', {'tracker': method}, limit))
        results = client.collect(msg.TrackedObject, 'tracker/tracked_object')
        decoder, stamps = ImageDecoder(), list[int]()

        def receive(message: Any) -> None:
            stamps.append(stamp_of(message.header.stamp))
            if stamps[-1] != stamps[0]:
                on_image(decoder.decode(message).to_array())

        def ended() -> bool:
            return player.poll() is not None or tracker.poll() is not None

        client.node.create_subscription(Image, 'tracker/image_annotated', receive, 30)
        if not client.wait(lambda: stamps or ended(), START_UP_LIMIT) or ended():
            raise InputError(f'the nodes did not start (player: {player.poll()}, tracker: {tracker.poll()}): see above')
        answer = client.call(srv.InitTarget, 'tracker/init_target', box=box_message(msg, box))
        if not answer.success:
            raise InputError(answer.message)
        play = Parameter('paused', value=False).to_parameter_msg()
        client.call(SetParameters, 'player/set_parameters', parameters=[play])
        client.wait(ended, limit)
        if player.poll() != 0:
            raise InputError('a node ended early: its messages above say why')
        return {stamp_of(result.header.stamp) - stamps[0]: estimate_of(result) for result in results}
