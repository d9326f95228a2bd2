"""The last few frames, kept so that a box can name the image that it was drawn on."""

from collections import deque

from visual_trackers.core.errors import InputError
from visual_trackers.media.source import StampedFrame

_MOST_FRAMES = 600


class FrameHistory:
    """Holds frames within limits of age and memory, and always the newest."""

    def __init__(self) -> None:
        self._frames: deque[tuple[StampedFrame, int]] = deque()
        self._bytes = 0

    def add(self, stamped: StampedFrame, size: int, seconds: float, megabytes: int) -> None:
        """Keep a frame that holds `size` bytes. One from the past makes the others obsolete."""
        if self.precedes_newest(stamped.stamp):
            self._frames.clear()
            self._bytes = 0
        self._frames.append((stamped, size))
        self._bytes += size
        while len(self._frames) > 1 and (
            self._bytes > megabytes * 2**20
            or len(self._frames) > _MOST_FRAMES
            or stamped.stamp - self._frames[0][0].stamp > seconds * 1e9
        ):
            self._bytes -= self._frames.popleft()[1]

    def precedes_newest(self, stamp: int) -> bool:
        """Say whether a frame of this time would be a jump back."""
        return bool(self._frames) and stamp < self._frames[-1][0].stamp

    def since(self, stamp: int) -> list[StampedFrame]:
        """Return the frame nearest to a stamp and all later ones. Zero stands for the newest."""
        frames = [stamped for stamped, _ in self._frames]
        if not frames:
            raise InputError('no image has arrived yet')
        if stamp == 0:
            return frames[-1:]
        oldest, newest = frames[0].stamp, frames[-1].stamp
        if stamp < oldest:
            raise InputError(
                f'the stamp is too old: {(newest - stamp) / 1e9:.3f} s before the newest image, '
                f'and the history holds {(newest - oldest) / 1e9:.3f} s'
            )
        if stamp - newest > 0.25e9:
            raise InputError(f'the stamp is {(stamp - newest) / 1e9:.3f} s later than the newest image')
        nearest = min(reversed(range(len(frames))), key=lambda index: abs(frames[index].stamp - stamp))
        return frames[nearest:]
