"""Video files and webcams."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array, as_frame
from visual_trackers.media.outputs.files import atomic_output
from visual_trackers.media.sources.source import Source, StampedFrame

VIDEO_SUFFIXES = ('.mp4', '.avi', '.mkv', '.mov', '.mpg', '.mpeg', '.webm', '.m4v')
_CODECS = {'.mp4': 'mp4v', '.mov': 'mp4v', '.mkv': 'mp4v', '.avi': 'MJPG'}
_log = logging.getLogger(__name__)


class VideoSource(Source):
    """A video file, or a webcam by its number."""

    def __init__(self, origin: Path | int) -> None:
        self._origin = origin
        self.live = self.recorded_stamps = isinstance(origin, int)
        with self._capture() as capture:
            rate = capture.get(cv2.CAP_PROP_FPS)
            self.rate = rate if 0 < rate <= 1000 else self.rate
            self.count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None

    def __iter__(self) -> Iterator[StampedFrame]:
        index = 0
        with self._capture() as capture:
            while (image := capture.read()[1]) is not None:
                yield StampedFrame(time.time_ns() if self.live else self.stamp_of(index), as_frame(image))
                index += 1
        if index == 0:
            raise FileError(f'{self._origin} holds no frame that can be decoded')
        # Containers' own counts are often a frame or two out.
        if self.count and index < 0.98 * self.count - 2:
            _log.warning('%s ends after %d of the %d frames that it declares', self._origin, index, self.count)

    @contextmanager
    def _capture(self) -> Iterator[cv2.VideoCapture]:
        # An absolute path cannot be mistaken for a URL or a pipeline.
        capture = cv2.VideoCapture(self._origin if isinstance(self._origin, int) else str(self._origin.resolve()))
        try:
            if not capture.isOpened():
                raise FileError(
                    f'cannot open webcam {self._origin}' if self.live else f'{self._origin} is not a readable video'
                )
            yield capture
        finally:
            capture.release()


@contextmanager
def video_writer(path: Path, rate: float) -> Iterator[Callable[[Array], None]]:
    """Yield a function that appends a BGR image. All are stored at the size of the first."""
    if path.suffix.lower() not in _CODECS:
        raise FileError(f'cannot write {path}: a video name ends in {", ".join(_CODECS)}')
    writer = cv2.VideoWriter()
    size: list[int] = []

    def write(image: Array) -> None:
        if not size:
            size.extend(image.shape[1::-1])
            if not writer.open(str(draft), cv2.VideoWriter.fourcc(*_CODECS[path.suffix.lower()]), round(rate, 2), size):
                raise FileError(f'cannot write {path}: OpenCV has no encoder for it')
        writer.write(image if list(image.shape[1::-1]) == size else cv2.resize(image, size))

    with atomic_output(path) as draft:
        try:
            yield write
        finally:
            writer.release()
        if not size:
            raise FileError(f'cannot write {path}: there were no frames')
