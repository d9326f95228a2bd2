"""A webcam, through OpenCV."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import cv2

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import as_frame
from visual_trackers.media.sources.source import Source, StampedFrame


class Webcam(Source):
    """Frames stamped with their time of arrival."""

    live = recorded_stamps = True

    def __init__(self, number: int) -> None:
        self._number = number
        with self._capture() as capture:
            rate = capture.get(cv2.CAP_PROP_FPS)
            self.rate = rate if 0 < rate <= 1000 else self.rate

    def __iter__(self) -> Iterator[StampedFrame]:
        with self._capture() as capture:
            for position in count():
                if (image := capture.read()[1]) is None:
                    if not position:
                        raise FileError(f'webcam {self._number} gives no frames')
                    return
                yield StampedFrame(position, time.time_ns(), as_frame(image))

    @contextmanager
    def _capture(self) -> Iterator[cv2.VideoCapture]:
        capture = cv2.VideoCapture(self._number)
        try:
            if not capture.isOpened():
                raise FileError(f'cannot open webcam {self._number}')
            yield capture
        finally:
            capture.release()
