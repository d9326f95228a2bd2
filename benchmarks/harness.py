"""What the benchmarks share: their argument, their footage and their peers."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from visual_trackers import Box, InputError
from visual_trackers.core.frame import Array
from visual_trackers.evaluation.sequences import LabelledSequence, find_sequences

GROUPS = ('otb', 'field', 'longterm')


def begin(description: str | None, needs_data: bool = True) -> argparse.ArgumentParser:
    """Limit this process to one thread, and return a parser of the folder that holds the groups of footage."""
    cv2.setNumThreads(1)
    threadpool_limits(1)
    parser = argparse.ArgumentParser(description=description)
    if needs_data:
        parser.add_argument('data', type=Path, help='the folder of otb/, field/, longterm/ and static/')
    return parser


def sequences(data: Path, groups: Iterable[str] = GROUPS) -> list[LabelledSequence]:
    """Return the labelled sequences of some groups."""
    found = []
    for one in (one for group in groups for one in find_sequences(str(data / group))):
        if isinstance(one, InputError):
            raise one
        found.append(one)
    return found


def frames(sequence: LabelledSequence, count: int | None = None) -> Iterator[tuple[Array, Box | None]]:
    """Yield images with their true boxes."""
    for stamped, row in islice(sequence.labelled_frames(sequence.open()), count):
        yield stamped.frame.to_array(), None if row is None else sequence.labels.box(row)


def overlap(box: Box | None, truth: Box | None) -> float:
    """Return the IoU, which is 0 for a lost or absent target."""
    return box.iou(truth) if box and truth else 0.0
