"""From a 640x480 image and its depth to the tracker's result and to the locator's pose, in one run across processes."""

import os
import time
from contextlib import ExitStack, closing
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TransformStamped
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from harness import begin
from visual_trackers import msg
from visual_trackers.cli.console import print_table
from visual_trackers.media.messages import stamp_of
from visual_trackers.robot.steering import Command
from visual_trackers.ros.harness.local import START_UP_LIMIT, Client, confine_to_localhost, node_process
from visual_trackers.ros.launching.transport import image_transport_environment
from visual_trackers.ros.lifecycle.process import tune_allocator
from visual_trackers.ros.topics.conversion import image_message, time_message
from visual_trackers.simulation.world import World

_RATE, _CLIP, _FRAMES = 30, 50, 400


def main() -> None:
    """Print the delays. The pose is filtered in `odom` if tf2 is installed."""
    parser = begin(__doc__, needs_data=False)
    parser.add_argument(
        '--default-camera', action='store_true', help='without the image profile and allocator settings'
    )
    if not parser.parse_args().default_camera:
        os.environ.update(image_transport_environment())
        tune_allocator()
    confine_to_localhost()
    clip, limit = [], START_UP_LIMIT + 3 * _FRAMES / _RATE
    with closing(World(0, (640, 480))) as world:
        for _ in range(_CLIP):
            world.step(1 / _RATE, Command())
            clip.append([image_message(one, Header(frame_id='eye')) for one in world.see()])
        info = CameraInfo(width=640, height=480, k=world.calibration.k)
    frame = {'target_frame': 'odom'} if find_spec('tf2_ros') else {}
    sent: dict[int, float] = {}
    delays: dict[str, list[float]] = {'tracker/tracked_object': [], 'locator/pose': []}

    def receive(topic: str, message: Any) -> None:
        delays[topic].append(time.perf_counter() - sent[stamp_of(message.header.stamp)])

    with ExitStack() as stack:
        client = stack.enter_context(Client('camera'))
        stack.enter_context(node_process('tracker_node', {'initial_rule': 'nearest'}, limit))
        stack.enter_context(node_process('locator_node', frame, limit))
        colour, depth = (client.node.create_publisher(Image, topic, 1) for topic in ('image', 'depth'))
        calibration = client.node.create_publisher(CameraInfo, 'camera_info', 1)
        for kind, topic in zip((msg.TrackedObject, PoseStamped), delays):
            client.node.create_subscription(kind, topic, partial(receive, topic), 10)
        if frame:
            from tf2_ros import StaticTransformBroadcaster

            broadcaster = StaticTransformBroadcaster(client.node)
            broadcaster.sendTransform(TransformStamped(header=Header(frame_id='odom'), child_frame_id='eye'))
        client.wait(lambda: depth.get_subscription_count() == 2, START_UP_LIMIT)
        start = time.monotonic()
        for index in range(2 * _FRAMES):  # The first half fills the tracker's history.
            image, metres = clip[abs((index + _CLIP - 1) % (2 * _CLIP - 2) - _CLIP + 1)]
            image.header.stamp = metres.header.stamp = time_message(stamp := time.time_ns())
            calibration.publish(info)
            depth.publish(metres)
            sent[stamp] = time.perf_counter()
            colour.publish(image)
            client.wait(lambda: False, start + (index + 1) / _RATE - time.monotonic())
    figures = 1000 * np.array([np.percentile(one[-_FRAMES:], (50, 99)) for one in delays.values()])
    rows = [
        [topic, f'{median:.2f}', f'{worst:.2f}', f'{median / figures[0, 0]:.2f}']
        for topic, (median, worst) in zip(delays, figures)
    ]
    print_table([[f'frame: {frame.get("target_frame", "optical")}', 'median ms', 'p99 ms', 'ratio'], *rows])


if __name__ == '__main__':
    main()
