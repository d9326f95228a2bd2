"""Boxes as CSV: a header, then one row per frame."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from visual_trackers.core.estimate import Estimate
from visual_trackers.media.outputs.files import atomic_output
from visual_trackers.media.sources.source import NANOSECONDS

CSV_HEADER = 'frame,stamp,x,y,width,height,confidence,state'


def csv_row(index: int, stamp: int, estimate: Estimate) -> str:
    """Format the estimate for a frame. Frames are written counting from 1, and stamps in seconds."""
    box = '{:.3f},{:.3f},{:.3f},{:.3f}'.format(*estimate.box) if estimate.box else ',,,'
    seconds, nanoseconds = divmod(stamp, NANOSECONDS)
    return f'{index + 1},{seconds}.{nanoseconds:09},{box},{estimate.confidence:.4f},{estimate.state.name}'


@contextmanager
def line_writer(path: Path) -> Iterator[Callable[[str], object]]:
    """Yield a function that appends a line to a text file, which appears once the block ends."""
    with atomic_output(path) as draft, draft.open('w', encoding='utf-8') as file:
        yield lambda line: file.write(line + '\n')
