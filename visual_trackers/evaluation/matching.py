"""Pairing a stream of frames with the rows of a label file."""

from pathlib import Path

import numpy as np

from visual_trackers.core.errors import FileError
from visual_trackers.media.labels.labels import Labels
from visual_trackers.media.sources.source import StampedFrame


class Matcher:
    """Finds each frame's row, and notices labels that are left over. Those of a damaged frame are excused."""

    def __init__(self, labels: Labels, footage: str | Path, rate: float) -> None:
        self._labels, self._footage, self._rate = labels, footage, rate
        self._unmatched = np.ones(len(labels.keys), bool)
        self._previous: StampedFrame | None = None

    @property
    def done(self) -> bool:
        """Whether no later frame can matter."""
        by_number = not (self._labels.by_stamp or self._labels.every_frame)
        return by_number and self._previous is not None and self._previous.position >= self._labels.keys[-1]

    def row(self, stamped: StampedFrame) -> int | None:
        """Return the row that labels the next frame, if there is one."""
        labels, previous, self._previous = self._labels, self._previous, stamped
        if labels.by_stamp and stamped.position > (previous.position + 1 if previous else 0):
            self._unmatched[slice(*labels.keys.searchsorted([previous.stamp if previous else 0, stamped.stamp]))] = (
                False
            )
        if (row := labels.row_at(stamped, self._rate)) is not None:
            self._unmatched[row] = False
        return row

    def finish(self) -> None:
        """Raise if the labels do not fit the frames that there were."""
        labels, frames = self._labels, self._previous.position + 1 if self._previous else 0
        if labels.every_frame and frames != len(labels.keys):
            raise FileError(f'{labels.origin} has {len(labels.keys)} labels, but {self._footage} has {frames} frames')
        left = labels.keys[self._unmatched if labels.by_stamp else labels.keys >= frames]
        if len(left):
            first = f'stamp {left[0] / 1e9:.6f}' if labels.by_stamp else f'frame {left[0] + 1}'
            raise FileError(f'{len(left)} label(s) of {labels.origin} match no frame of {self._footage}, from {first}')
