"""A tracker running on stamped frames: the step that the node and the command line share."""

import math
import time
from typing import Generic, TypeVar

import numpy as np

from visual_trackers.core.box import Box, checked_box
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Frame
from visual_trackers.core.framing import framings
from visual_trackers.core.tracker import Tracker

_VELOCITY_TIME_CONSTANT = 0.08
_LONGEST_STEP = 1.0
TrackerT = TypeVar('TrackerT', bound=Tracker)


class Target(Generic[TrackerT]):
    """One followed object: its latest estimate, last known box, velocity and processing time."""

    def __init__(self, tracker: TrackerT, method: str, identity: int = 1, label: str = '') -> None:
        self.tracker = tracker
        self.method = method
        self.id = identity
        self.label = label
        self.last_box = Box(0.0, 0.0, 0.0, 0.0)
        self.estimate = Estimate(None, 0.0, State.LOST, Learning(False, 0, 0, 0, {}))
        self.velocity = (0.0, 0.0)
        self.image_size = (0, 0)
        self.seconds = 0.0
        self._stamp = 0

    def start(self, stamp: int, frame: Frame, box: Box) -> None:
        """Initialise the tracker on a frame whose time is `stamp` nanoseconds."""
        # A service carries its box as float32, and a tracker amplifies the least difference.
        box = Box(*np.array(checked_box(box, frame.width, frame.height), np.float32).tolist())
        started = time.perf_counter()
        self.tracker.init(frame, box)
        self.seconds = time.perf_counter() - started
        self.estimate = Estimate(box, 1.0, State.TRACKING, Learning(True, 1, 1, 0, {}))
        self.last_box, self._stamp, self.image_size = box, stamp, (frame.width, frame.height)

    def follow(self, stamp: int, frame: Frame) -> Estimate:
        """Update on the next frame."""
        started = time.perf_counter()
        estimate = self.tracker.update(frame, stamp / 1e9)
        self.record(stamp, frame, estimate, time.perf_counter() - started)
        return estimate

    def lose(self) -> None:
        """Note that a frame could not be tracked, so that the previous box does not pass for its."""
        self.estimate, self.velocity = Estimate(None, 0.0, State.LOST, self.estimate.learning), (0.0, 0.0)

    def record(self, stamp: int, frame: Frame, estimate: Estimate, seconds: float) -> None:
        """Take the tracker's estimate for a frame, and the time that it took."""
        self.seconds = seconds
        size = (frame.width, frame.height)
        if size != self.image_size and self.image_size[0]:
            self.last_box = framings(self.image_size, size)[0].in_image(self.last_box)
            self.velocity = (0.0, 0.0)
        else:
            self._measure_velocity(estimate.box, (stamp - self._stamp) / 1e9)
        self.estimate, self.last_box = estimate, estimate.box or self.last_box
        self._stamp, self.image_size = stamp, size

    def _measure_velocity(self, box: Box | None, elapsed: float) -> None:
        if box is None or self.estimate.box is None or abs(elapsed) > _LONGEST_STEP:
            self.velocity = (0.0, 0.0)
        elif elapsed > 0:
            weight = -math.expm1(-elapsed / _VELOCITY_TIME_CONSTANT)
            (x, y), (old_x, old_y), (vx, vy) = box.centre, self.last_box.centre, self.velocity
            self.velocity = (vx + weight * ((x - old_x) / elapsed - vx), vy + weight * ((y - old_y) / elapsed - vy))
