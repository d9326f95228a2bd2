"""Video files, with the stamps that they hold."""

from __future__ import annotations

import heapq
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array, as_frame, check_image_size
from visual_trackers.media.sources.source import NANOSECONDS, Source, StampedFrame

_log = logging.getLogger(__name__)


@contextmanager
def open_video(path: Path) -> Iterator[Any]:
    """Open a container that holds video. It may not refer to the network, as a playlist would."""
    opener = partial(av.open, str(path.resolve()), options={'protocol_whitelist': 'file'})
    try:
        try:
            container = opener()
        except UnicodeDecodeError:  # Older releases of PyAV are strict about tags.
            container = opener(metadata_errors='ignore')
    except (av.FFmpegError, EOFError) as error:
        raise FileError(f'{path} is not a readable video: {getattr(error, "strerror", error)}') from None
    with container:
        if not container.streams.video or not container.streams.video[0].codec_context:
            raise FileError(f'{path} is not a readable video: it has no stream of pictures')
        yield container


class VideoSource(Source):
    """A video file, turned as a player shows it. A frame that cannot be decoded is skipped, with a warning."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with open_video(path) as container:
            stream = container.streams.video[0]
            check_image_size(stream.codec_context.width or 1, stream.codec_context.height or 1)
            rate = float(stream.average_rate or stream.guessed_rate or 0)
            self.rate = rate if 0 < rate <= 1000 else self.rate
            self._declared = stream.frames
            self.count = stream.frames or round((container.duration or 0) / av.time_base * self.rate) or None

    def __iter__(self) -> Iterator[StampedFrame]:
        position = decoded = 0
        origin = stamp = matrix = None
        converter = VideoReformatter()
        with open_video(self._path) as container:
            for frame, time, skipped in _decoded(container, self.rate):
                position += skipped
                step = self.stamp_of(1 + skipped)
                if stamp is None:
                    stamp, matrix = self.stamp_of(skipped), frame.side_data.get('DISPLAYMATRIX')
                    origin = None if time is None else time - stamp
                elif origin is None or time is None or time - origin <= stamp:
                    stamp += step
                else:
                    stamp = time - origin
                image = converter.reformat(frame, format='bgr24').to_ndarray()
                yield StampedFrame(position, stamp, as_frame(_upright(image, matrix)))
                position, decoded = position + 1, decoded + 1
        if not decoded:
            raise FileError(f'{self._path} holds no frame that can be decoded')
        if decoded < position:
            _log.warning('%s: skipped %d damaged frame(s)', self._path, position - decoded)
        # Containers' own counts are often a frame or two out.
        if position < 0.98 * self._declared - 2:
            _log.warning('%s ends after %d of the %d frames that it declares', self._path, position, self._declared)


def _decoded(container: Any, rate: float) -> Iterator[tuple[Any, int | None, int]]:
    """Yield each frame, its time in nanoseconds if it has one, and how many damaged frames came just before it."""
    stream = container.streams.video[0]
    # AVI stamps its frames in the order of decoding, so they are counted off in that order.
    counted = container.format.name == 'avi'
    if not counted:  # Threads report an error some frames late, so only stamps can place it.
        stream.codec_context.thread_type = 'AUTO'
    pending: list[int] = []
    failures, previous = 0, None
    for packet in _packets(container, stream):
        if packet and (ticks := packet.dts if counted else packet.pts) is not None and not packet.is_discard:
            heapq.heappush(pending, ticks)
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError:
            failures += 1
            continue
        for frame in frames:
            ticks, skipped = frame.pts, failures
            if counted or ticks is None:
                ticks = [heapq.heappop(pending) for _ in range(min(skipped + 1, len(pending)))][-1] if pending else None
            else:
                missing = 0
                while pending and pending[0] <= ticks:
                    missing += heapq.heappop(pending) < ticks
                # A decoder may drop a frame in silence. A packet that was a field, or hidden, leaves no gap in time.
                room = failures if previous is None else round((ticks - previous) * stream.time_base * rate) - 1
                skipped = min(missing, max(room, failures))
            failures, previous = failures - min(skipped, failures), ticks
            yield frame, None if ticks is None else round(ticks * stream.time_base * NANOSECONDS), skipped


def _packets(container: Any, stream: Any) -> Iterator[Any]:
    """Yield packets as far as they can be read, and then None, which empties the decoder."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError as error:
        _log.warning('%s is damaged (%s): using the frames before that', container.name, error.strerror)
    yield None


def _upright(image: Array, matrix: Any) -> Array:
    """Apply the quarter turns and mirroring of a display matrix, which phones use in place of turning the pixels."""
    if matrix is None:
        return image
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
    if abs(b) > abs(a):
        image, a, d = image.swapaxes(0, 1), c, b
    return np.ascontiguousarray(image[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])
