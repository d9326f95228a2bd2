"""Giving each image its depth, without letting a slow depth camera hold the tracker up."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable
from typing import Any

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Frame
from visual_trackers.media.messages import stamp_of
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.depth_stream import DepthStream

_LONGEST_WAIT = 0.03  # Seconds.
_RECENT = 5  # Depth images, one of which must have come in time for the next to be waited for.


class DepthPairing:
    """Passes each message on with its frame, which has depth if that came in time. If not, `fault` says why."""

    def __init__(self, node: ManagedNode[Any], callback: Callable[[Any, Frame], None]) -> None:
        self._node, self._callback, self.fault = node, callback, ''
        self._waiting: tuple[Any, Frame] | None = None
        self._newest, self._arrival = 0, 0.0
        self._in_time = deque([True], _RECENT)
        self._stream = DepthStream(node, self._on_depth)
        self._timer = node.own_timer(_LONGEST_WAIT, self._release)
        self._timer.cancel()

    @property
    def flowing(self) -> bool:
        """Whether there is a depth camera."""
        return self._stream.flowing

    def add(self, message: Any, frame: Frame) -> None:
        """Take the next image."""
        self._release()
        self._waiting, self._newest, self._arrival = (message, frame), stamp_of(message.header.stamp), time.monotonic()
        if self.flowing and any(self._in_time) and self._awaited():
            self._timer.reset()
        else:
            self._release()

    def _awaited(self) -> bool:
        return self._stream.awaited(self._newest, self._node.settings.depth_tolerance)

    def _on_depth(self) -> None:
        ahead = self._stream.newest > self._newest
        self._in_time.append(ahead or (not self._awaited() and time.monotonic() - self._arrival < _LONGEST_WAIT))
        if not self._awaited():
            self._release()

    def _release(self) -> None:
        self._timer.cancel()
        if not self._waiting:
            return
        (message, frame), self._waiting, self.fault = self._waiting, None, ''
        try:
            if self.flowing:
                size, tolerance = (frame.width, frame.height), self._node.settings.depth_tolerance
                frame = frame.with_depth(self._stream.readings(message.header, size, tolerance))
        except InputError as error:
            self.fault = str(error)
        self._callback(message, frame)
