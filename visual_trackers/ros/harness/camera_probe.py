"""The camera of the latency benchmark: it publishes images, times the answers, and prints the delays as JSON."""

from __future__ import annotations

import json
import os
import sys
import time
from typing import Any

from sensor_msgs.msg import Image
from std_msgs.msg import Header

from visual_trackers import msg, srv
from visual_trackers.core.box import Box
from visual_trackers.media.messages import box_message, stamp_of
from visual_trackers.media.sources.scene import paste, texture
from visual_trackers.ros.harness.local import Client
from visual_trackers.ros.topics.conversion import image_message, time_message

LOAD_VARIABLE = 'VISUAL_TRACKERS_LOAD'
_STEPS = 8
_START_UP_LIMIT = 120.0


def main() -> None:
    """Apply the load that the environment describes."""
    load = json.loads(os.environ[LOAD_VARIABLE])
    boxes, images = _footage(load['width'], load['height'], load['targets'])
    sent: dict[int, float] = {}
    answered: dict[int, list[float]] = {}

    def receive(message: Any) -> None:
        answered.setdefault(stamp_of(getattr(message, 'header', message).stamp), []).append(time.perf_counter())

    with Client('camera') as client:
        camera = client.node.create_publisher(Image, 'image', 1)
        answers = (msg.TrackedObject, 'tracker/tracked_object') if boxes else (Header, 'echo/header')
        client.node.create_subscription(*answers, receive, 200)

        def play(frames: int) -> None:
            sent.clear()
            start = time.monotonic()
            for index in range(frames):
                image = images[abs((index + _STEPS) % (2 * _STEPS) - _STEPS)]
                image.header.stamp = time_message(stamp := time.time_ns())
                sent[stamp] = time.perf_counter()
                camera.publish(image)
                client.wait(lambda: False, start + (index + 1) / load['rate'] - time.monotonic())

        client.wait(
            lambda: camera.get_subscription_count() and client.node.count_publishers(answers[1]), _START_UP_LIMIT
        )
        # While the node's history grows, each image lands in fresh memory, which is slow.
        play(2 * _STEPS * (1 + (load['frames'] if boxes else 0) // (2 * _STEPS)) + 1)
        for box in boxes:
            client.call(srv.InitTarget, 'tracker/init_target', box=box_message(msg, box), keep_others=True)
        play(2 * _STEPS)
        play(load['frames'])
        client.wait(lambda: False, 0.5)
    whole = {stamp: times[-1] for stamp, times in answered.items() if len(times) >= len(boxes)}
    sys.stdout.write(json.dumps([whole[stamp] - at for stamp, at in sent.items() if stamp in whole]))


def _footage(width: int, height: int, targets: int) -> tuple[list[Box], list[Any]]:
    side, background = height // 6, texture(width, height, height / 8, seed=0) // 2 + 60
    boxes = [
        Box((index % 8 + 0.2) * width / 8.5, (index // 8 + 0.5) * side * 1.5, side * 0.7, side)
        for index in range(targets)
    ]
    images = []
    for step in range(_STEPS + 1):
        image = background.copy()
        for index, box in enumerate(boxes):
            paste(image, texture(48, 64, 12, seed=index + 1), box.moved(step * side / 40, step * side / 30))
        images.append(image_message(image, Header()))
    return boxes, images
