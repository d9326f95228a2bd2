"""The player node: publishes a video, a picture folder, a bag, a webcam or the built-in scene."""

from __future__ import annotations

import time
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from visual_trackers.core.parameters import parameter
from visual_trackers.media.sources.opening import SCENE, open_source
from visual_trackers.media.sources.source import NANOSECONDS, StampedFrame
from visual_trackers.ros.lifecycle.managed import ManagedNode, ManagedSettings
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.conversion import image_message, time_message

_REPEAT_PERIOD = 0.1
_LONGEST_GAP = 5.0
_DELIVERY_TIME = 0.5


@dataclass(frozen=True)
class PlayerSettings(ManagedSettings):
    """What to play, and how."""

    source: str = parameter(SCENE, 'A video, a picture folder, a bag, a webcam (`/dev/video0`) or `scene`.')
    topic: str = parameter('', "The bag's image topic, if it has several.")
    speed: float = parameter(1.0, 'Playback speed, as a multiple of real time.', (0.01, 100), live=True)
    loop: bool = parameter(False, 'Start again at the end, with the same stamps. Otherwise exit.', live=True)
    paused: bool = parameter(False, 'Keep repeating the present frame.', live=True)
    pause_at: int = parameter(
        0, 'Keep repeating this frame, counted from 1, once it is reached. 0: none.', (0, 2**31 - 1), live=True
    )
    subscribers: int = parameter(0, 'Hold the first frame until this many subscribers have had it.', (0, 100))
    compressed: bool = parameter(False, 'Publish JPEG on `image/compressed`, not `Image` on `image`.')
    publish_clock: bool = parameter(False, "Publish each image's stamp on `/clock`.")
    frame_id: str = parameter('camera', 'Coordinate frame of images that name none.')


class PlayerNode(ManagedNode[PlayerSettings]):
    """Publishes frames at the pace of their stamps. A bag's keep theirs; others start now, or at 0 on /clock."""

    def __init__(self, node_name: str = 'player', **node_options: Any) -> None:
        super().__init__(node_name, {'': PlayerSettings}, **node_options)

    def configure(self) -> None:
        """Open the source, and create the publishers."""
        settings = self.settings
        self._source = open_source(settings.source, settings.topic or None)
        topic = self.resolve_topic_name('image') + '/compressed' * settings.compressed
        self._images = self.own_publisher(CompressedImage if settings.compressed else Image, topic, 5)
        self._clock_publisher = self.own_publisher(Clock, '/clock') if settings.publish_clock else None
        self._origin = 0 if self._source.recorded_stamps or settings.publish_clock else time.time_ns()
        self._steps = self._play()
        self.on_release(self._steps.close)

    def activate(self) -> None:
        """Play on from where the player stopped."""
        self._due = time.monotonic()
        self._timer = self.own_timer(0.001, self._tick)

    def _tick(self) -> None:
        if time.monotonic() < self._due:
            return
        wait = next(self._steps, None)
        self.finished = wait is None
        # After a stall, carry on from now: a burst would only be skipped by subscribers.
        self._due = max(self._due + (wait or 0.0), time.monotonic() - 0.005)
        self._timer.timer_period_ns = round(max(self._due - time.monotonic(), 0.0005) * NANOSECONDS)
        self._timer.reset()

    def _play(self) -> Generator[float, None, None]:
        """Publish frames, yielding the seconds to wait before going on."""
        first_pass = True
        while first_pass or self.settings.loop:
            previous = None
            for stamped in self._source:
                message = self._message(stamped)
                if self._source.live:
                    yield 0.0  # A webcam sets its own pace.
                elif previous is not None:
                    yield min(max(stamped.stamp - previous, 0) / NANOSECONDS, _LONGEST_GAP) / self.settings.speed
                self._publish(message)
                if first_pass and previous is None and self.settings.subscribers:
                    yield from self._await_subscribers(message)
                while self.settings.paused or 0 < self.settings.pause_at <= stamped.position + 1:
                    yield _REPEAT_PERIOD
                    self._publish(message)
                previous = stamped.stamp
            first_pass = False
            yield 1 / self._source.rate
        self.get_logger().info(f'{self.settings.source} has ended')
        yield _DELIVERY_TIME

    def _await_subscribers(self, message: Any) -> Generator[float, None, None]:
        repeats = round(_DELIVERY_TIME / _REPEAT_PERIOD)
        while repeats:
            yield _REPEAT_PERIOD
            self._publish(message)
            repeats -= self._images.get_subscription_count() >= self.settings.subscribers

    def _message(self, stamped: StampedFrame) -> Any:
        stamp = time_message(self._origin + stamped.stamp)
        header = Header(stamp=stamp, frame_id=stamped.frame_id or self.settings.frame_id)
        return image_message(stamped.frame.to_array(), header, self.settings.compressed)

    def _publish(self, message: Any) -> None:
        if self._clock_publisher:
            self._clock_publisher.publish(Clock(clock=message.header.stamp))
        self._images.publish(message)


def main() -> int:
    """Run the node."""
    return run_nodes(PlayerNode)
