"""Annotated video, as H.264 that browsers play."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.media.outputs.files import Kind, atomic_output, writing
from visual_trackers.media.sources.source import NANOSECONDS
from visual_trackers.media.sources.video import open_video

_FORMATS = {'.mp4': 'mp4', '.mov': 'mov', '.mkv': 'matroska', '.avi': 'avi'}
_MARK = 'Annotated by visual_trackers'
_TICKS = 90_000
_SHORTEST_FRAME, _LONGEST_FRAME = 0.001, 5.0


def _is_ours(path: Path) -> bool:
    try:
        with open_video(path) as container:
            return _MARK in container.metadata.values()
    except FileError:
        return False


VIDEO = Kind('an earlier annotated video', _is_ours)


@contextmanager
def video_writer(path: Path, rate: float) -> Iterator[Callable[..., None]]:
    """Yield a function that appends a BGR image, at a stamp if one is given. All have the size of the first."""
    if path.suffix.lower() not in _FORMATS:
        raise FileError(f'cannot write {path}: a video name ends in {", ".join(_FORMATS)}')
    errors = (OSError, av.FFmpegError)

    def write(image: Array, stamp: int | None = None) -> None:
        with writing(path, errors):
            encoder.add(image, stamp)

    with atomic_output(path, VIDEO) as draft:
        with writing(path, errors):
            container = av.open(str(draft), 'w', _FORMATS[path.suffix.lower()])
        with ExitStack() as stack:
            stack.callback(writing(path, errors)(container.close))
            encoder = _Encoder(container, rate)
            yield write
            if not encoder.size:
                raise FileError(f'cannot write {path}: there were no frames')
            with writing(path, errors):
                container.mux(encoder.stream.encode(None))


class _Encoder:
    def __init__(self, container: Any, rate: float) -> None:
        container.metadata['comment'] = _MARK
        self.size: tuple[int, int] | None = None
        self.stream = container.add_stream('libx264', Fraction(rate).limit_denominator(1001))
        self.stream.codec_context.options = {'preset': 'superfast', 'tune': 'zerolatency'}
        self._even_pace = container.format.name == 'avi'  # It has no stamps.
        self._ticks = rate if self._even_pace else _TICKS
        if not self._even_pace:
            self.stream.codec_context.time_base = Fraction(1, _TICKS)
        self._container, self._rate = container, rate
        self._seconds = 0.0
        self._stamp: int | None = None

    def add(self, image: Array, stamp: int | None) -> None:
        if self.size:
            timed = stamp is not None and self._stamp is not None and stamp > self._stamp and not self._even_pace
            elapsed = ((stamp or 0) - (self._stamp or 0)) / NANOSECONDS if timed else 1 / self._rate
            self._seconds += min(max(elapsed, _SHORTEST_FRAME), max(_LONGEST_FRAME, 1 / self._rate))
        width, height = self.size = self.size or (image.shape[1], image.shape[0])
        if image.shape[:2] != (height, width):
            image = cv2.resize(image, self.size)
        # The colour planes are half the size, so the sides must be even.
        image = cv2.copyMakeBorder(image, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        frame = av.VideoFrame.from_ndarray(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), 'yuv420p')
        if not self._seconds:
            codec = self.stream.codec_context
            codec.width, codec.height, codec.pix_fmt = frame.width, frame.height, 'yuv420p'
        frame.pts, self._stamp = round(self._seconds * self._ticks), stamp
        self._container.mux(self.stream.encode(frame))
