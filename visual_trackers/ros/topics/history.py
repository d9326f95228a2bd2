"""The last few frames, kept so that a box can name the image that it was drawn on."""

from collections import deque
from typing import NamedTuple

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Frame

_MOST_FRAMES = 600
# Nanoseconds by which a box's stamp may be ahead: its image may be on its way here.
_AHEAD = 250_000_000
_LONGEST_HOLD = 120 * 10**9


class Kept(NamedTuple):
    """A frame, its header's stamp, and its time on the node's `Timeline`."""

    stamp: int
    time: int
    frame: Frame


class FrameHistory:
    """Holds frames within limits of age and memory, and always the newest.

    While a frame is `held`, those after it are thinned out in its place, so that a tracker can still catch up.
    """

    def __init__(self) -> None:
        self._frames: deque[Kept] = deque()
        self._bytes = 0
        self.held = 0

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, kept: Kept, seconds: float, megabytes: int) -> None:
        """Keep a frame."""
        self._frames.append(kept)
        self._bytes += kept.frame.nbytes
        while len(frames := self._frames) > 1:
            age, full = kept.time - frames[0].time, self._bytes > megabytes * 2**20 or len(frames) > _MOST_FRAMES
            held = self.held and frames[0].stamp == self.held and age < _LONGEST_HOLD
            if not full and (held or age <= seconds * 1e9):
                break
            times = [one.time for one in frames] if held else []
            index = min(range(1, len(times) - 1), key=lambda at: times[at + 1] - times[at - 1], default=0)
            self._bytes -= frames[index].frame.nbytes
            del frames[index]

    def since(self, stamp: int) -> list[Kept]:
        """Return the frame nearest to a stamp and all later ones. Zero stands for the newest."""
        frames = list(self._frames)
        if not frames:
            raise InputError('no image has arrived yet')
        if stamp == 0:
            return frames[-1:]
        stamps = [one.stamp for one in frames if one.stamp]
        if not stamps:
            raise InputError('the images have no stamps, so give the box a stamp of zero too')
        oldest, newest = min(stamps), max(stamps)
        if stamp < oldest:
            raise InputError(
                f'the stamp is too old: {(newest - stamp) / 1e9:.3f} s before the newest image, '
                f'and the history holds {(newest - oldest) / 1e9:.3f} s'
            )
        if stamp - newest > _AHEAD:
            raise InputError(f'the stamp is {(stamp - newest) / 1e9:.3f} s later than the newest image')
        nearest = min(reversed(range(len(frames))), key=lambda index: abs(frames[index].stamp - stamp))
        return frames[nearest:]
