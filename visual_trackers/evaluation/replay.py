"""The one-pass protocol: every contender starts on the first labelled box and is never restarted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, islice
from typing import NamedTuple

import cv2
import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from visual_trackers.core.box import Box
from visual_trackers.core.errors import FileError, InputError
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import as_frame
from visual_trackers.evaluation.contenders import Contender, Follower, Recorded
from visual_trackers.evaluation.metrics import ASTRAY_IOU, Run
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.media.sources.prefetch import blocks
from visual_trackers.media.sources.source import DEFAULT_RATE, Source, StampedFrame
from visual_trackers.viz.overlay import failure_picture

_NO_BOX = (np.nan,) * 4
_MOST_FAILURES = 4


@dataclass(frozen=True)
class Protocol:
    """Variations on one pass.

    Only `every` n-th frame is used, up to a number of `frames`. Each of the `repeats` has a seed of its own,
    and a first box disturbed by up to `jitter` of its size.
    """

    every: int = 1
    frames: int | None = None
    repeats: int = 1
    jitter: float = 0.0
    pictures: bool = False


class Failure(NamedTuple):
    """A frame, counted from 1, on which a tracker began to be wrong."""

    frame: int
    reason: str
    jpeg: bytes


@dataclass(frozen=True)
class Outcome:
    """A sequence's runs, one per repeat, and failures by contender; or why it could not be scored."""

    name: str
    group: str
    runs: dict[str, list[Run]] = field(default_factory=dict)
    failures: dict[str, list[Failure]] = field(default_factory=dict)
    error: str = ''


def replay_all(
    sequences: Sequence[LabelledSequence], contenders: Sequence[Contender], protocol: Protocol, jobs: int = 1
) -> Iterator[Outcome]:
    """Yield each sequence's outcome in order, using joblib's current back end for `jobs` above 1."""
    tasks = (delayed(_replay_or_explain)(sequence, contenders, protocol) for sequence in sequences)
    yield from Parallel(n_jobs=jobs, return_as='generator', batch_size=1)(tasks)


def replay(
    sequence: LabelledSequence, contenders: Sequence[Contender], protocol: Protocol, source: Source | None = None
) -> Outcome:
    """Decode a sequence once, and let the contenders take turns on each block of its frames."""
    labels = sequence.labels
    source = source or _open(sequence, contenders)
    logs = {
        (one.name, repeat): _Log(one.follower(sequence, repeat), protocol.pictures and repeat == 0)
        for one in contenders
        for repeat in range(protocol.repeats)
    }
    frames = dropwhile(lambda item: item[2] is None or not labels.box(item[2]), sequence.labelled_frames(source))
    chosen = islice(frames, 0, protocol.frames and protocol.frames * protocol.every, protocol.every)
    first_boxes: list[Box] = []
    for block in blocks(chosen, 64, lambda item: item[1].frame):
        truths = [(row is not None, None if row is None else labels.box(row)) for _, _, row in block]
        if not first_boxes and truths[0][1]:
            first_boxes = [_jittered(truths[0][1], protocol.jitter, repeat) for repeat in range(protocol.repeats)]
        for (_, repeat), log in logs.items():
            results = [log.follower.step(stamped, first_boxes[repeat]) for _, stamped, _ in block]
            for (index, stamped, _), truth, result in zip(block, truths, results):
                if result:
                    log.add(index, stamped, *result, *truth)
    outcome = Outcome(sequence.name, sequence.group)
    for (name, _), log in logs.items():
        if not any(row[-1] and not np.isnan(row[-2]) for row in log.rows):
            raise FileError(f'{labels.origin} shows the target on no frame for which {name} has a result')
        outcome.runs.setdefault(name, []).append(log.run())
        outcome.failures.setdefault(name, log.failures)
    return outcome


def _replay_or_explain(sequence: LabelledSequence, contenders: Sequence[Contender], protocol: Protocol) -> Outcome:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            return replay(sequence, contenders, protocol)
    except Exception as error:  # One bad sequence must not lose the others.
        cause = str(error) if isinstance(error, (InputError, OSError)) else repr(error)
        return Outcome(sequence.name, sequence.group, error=f'{sequence.name}: {cause}')
    finally:
        cv2.setNumThreads(threads)


def _open(sequence: LabelledSequence, contenders: Sequence[Contender]) -> Source:
    if sequence.labels.by_stamp and all(isinstance(one, Recorded) for one in contenders):
        with suppress(FileError):
            return sequence.open()
        return Moments(sequence.labels.keys.tolist())
    return sequence.open()


class Moments(Source):
    """Blank frames at given times, for scoring recorded results without their images."""

    def __init__(self, stamps: list[int], rate: float = DEFAULT_RATE) -> None:
        self._stamps = stamps
        self.rate = rate

    def __iter__(self) -> Iterator[StampedFrame]:
        return (StampedFrame(stamp, as_frame(np.zeros((1, 1), np.uint8))) for stamp in self._stamps)


def _jittered(box: Box, jitter: float, seed: int) -> Box:
    dx, dy, across, down = np.random.default_rng(seed).uniform(-jitter, jitter, 4).tolist()
    return box.moved(dx * box.width, dy * box.height).scaled(1 + across, 1 + down) if jitter else box


class _Log:
    """One follower's results so far."""

    def __init__(self, follower: Follower, pictures: bool) -> None:
        self.follower = follower
        self.rows: list[tuple[float, ...]] = []
        self.failures: list[Failure] = []
        self._pictures_left = _MOST_FAILURES * pictures
        self._fault = ''

    def add(
        self, index: int, stamped: StampedFrame, estimate: Estimate, seconds: float, labelled: bool, truth: Box | None
    ) -> None:
        self.rows.append(
            (index, *(estimate.box or _NO_BOX), estimate.confidence, seconds, *(truth or _NO_BOX), labelled)
        )
        if self._pictures_left and labelled and stamped.frame.width > 1:
            fault = _fault(estimate.box, truth)
            if fault and fault != self._fault:
                self.failures.append(Failure(index + 1, fault, failure_picture(stamped.frame, estimate.box, truth)))
                self._pictures_left -= 1
            self._fault = fault

    def run(self) -> Run:
        rows = np.array(self.rows, float)
        return Run(rows[:, 0] + 1, rows[:, 1:5], rows[:, 5], rows[:, 6], rows[:, 7:11], rows[:, 11] > 0)


def _fault(box: Box | None, truth: Box | None) -> str:
    if box and truth:
        return 'off the target' if box.iou(truth) < ASTRAY_IOU else ''
    return 'claims an absent target' if box else 'lost a visible target' if truth else ''
