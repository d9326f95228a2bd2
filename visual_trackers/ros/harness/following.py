"""The simulated robot from end to end: a simulator, a tracker, a locator and a follower in their own processes."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from sensor_msgs.msg import Image

from visual_trackers import action
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import State
from visual_trackers.core.frame import Array
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import stamp_of
from visual_trackers.ros.harness.local import START_UP_LIMIT, Client, confine_to_localhost, node_process
from visual_trackers.simulation.setup import LOCATING, STEERING

_SLOWEST = 10  # Real seconds for a simulated one.


class Followed(NamedTuple):
    """The share of images on which the target was held, metres driven, and metres to the right person at the end."""

    held: float
    driven: float
    distance: float


def run_following(seed: int, method: str, seconds: float, speed: float, on_image: Callable[[Array], None]) -> Followed:
    """Send the goal "follow the nearest", and pass on the camera's view beside the one from above."""
    confine_to_localhost()
    limit = START_UP_LIMIT + _SLOWEST * seconds / min(speed, 1)
    frame = {'target_frame': 'odom'} if find_spec('tf2_ros') else {}
    parameters: dict[str, dict[str, Any]] = {
        'simulator_node': {'seed': seed, 'speed': speed},
        'tracker_node': {'tracker': method},
        'locator_node': {**LOCATING, **frame},
        'follower_node': dict(STEERING),
    }
    with ExitStack() as stack:
        client = stack.enter_context(Client('demo'))
        nodes = [
            stack.enter_context(node_process(name, {**own, 'use_sim_time': True}, limit))
            for name, own in parameters.items()
        ]
        robot, person = client.collect(Odometry, 'odom'), client.collect(PointStamped, 'simulator/person')
        results: list[Any] = []
        latest: dict[str, Any] = {}
        decoder = ImageDecoder()

        def receive(view: str, message: Any) -> None:
            latest[view] = message
            if results and len(latest) == 2 and len({stamp_of(one.header.stamp) for one in latest.values()}) == 1:
                on_image(np.hstack([decoder.decode(latest[name]).to_array() for name in ('camera', 'above')]))

        def wait(condition: Callable[[], Any]) -> None:
            client.wait(lambda: condition() or any(node.poll() is not None for node in nodes), limit)
            if not condition():
                raise InputError('a node ended early or stalled: its messages above say why')

        for view, topic in (('camera', 'tracker/image_annotated'), ('above', 'simulator/above')):
            client.node.create_subscription(Image, topic, partial(receive, view), 5)
        planner = ActionClient(client.node, action.Track, 'tracker/track')
        stack.callback(planner.destroy)
        wait(lambda: len(latest) == 2 and planner.server_is_ready() and client.node.count_subscribers('locator/range'))
        wait(lambda: client.node.count_publishers('locator/range'))
        planner.send_goal_async(
            action.Track.Goal(rule='nearest'), lambda one: results.append(one.feedback.tracked_object)
        )
        wait(
            lambda: results and stamp_of(results[-1].header.stamp) - stamp_of(results[0].header.stamp) >= seconds * 1e9
        )
    path = [(one.pose.pose.position.x, one.pose.pose.position.y) for one in robot]
    held = sum(one.state != State.LOST for one in results) / len(results)
    return Followed(
        held, sum(map(math.dist, path, path[1:])), math.dist(path[-1], (person[-1].point.x, person[-1].point.y))
    )
