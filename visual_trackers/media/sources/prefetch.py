"""Decoding ahead in a thread, so that it overlaps with tracking."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from visual_trackers.core.frame import Frame
from visual_trackers.media.sources.source import StampedFrame

_BLOCK_FRAMES = 30
_Item = TypeVar('_Item')


def blocks(items: Iterable[_Item], megapixels: float, frame_of: Callable[[_Item], Frame]) -> Iterator[list[_Item]]:
    """Group items into lists of at most 30, whose frames have about this many pixels together."""
    block: list[_Item] = []
    for item in items:
        block.append(item)
        frame = frame_of(item)
        if len(block) >= min(_BLOCK_FRAMES, megapixels * 1e6 / (frame.width * frame.height)):
            yield block
            block = []
    if block:
        yield block


def prefetched(frames: Iterable[StampedFrame]) -> Generator[StampedFrame, None, None]:
    """Yield the same frames, while the next few are being decoded."""
    pending = blocks(frames, 3, lambda stamped: stamped.frame)
    with ThreadPoolExecutor(1) as pool:
        ahead = pool.submit(next, pending, None)
        while block := ahead.result():
            ahead = pool.submit(next, pending, None)
            yield from block
