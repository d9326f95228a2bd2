"""The one-pass protocol: every contender starts on the first labelled box and is never restarted."""

from __future__ import annotations

import math
from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import cv2
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

from visual_trackers.core.box import Box
from visual_trackers.core.errors import FileError, InputError
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import as_frame
from visual_trackers.evaluation.contenders import Contender, Follower, Recorded
from visual_trackers.evaluation.matching import Matcher
from visual_trackers.evaluation.metrics import ASTRAY_IOU, Run
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.media.sources.prefetch import blocks
from visual_trackers.media.sources.source import DEFAULT_RATE, NANOSECONDS, Source, StampedFrame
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
    batches = []
    for _, group in groupby(sequences, key=lambda one: (one.footage, one.topic, one.pictures)):
        sharing = list(group)
        size = math.ceil(len(sharing) / effective_n_jobs(jobs))
        batches += [sharing[start : start + size] for start in range(0, len(sharing), size)]
    tasks = (delayed(_replay_or_explain)(batch, contenders, protocol) for batch in batches)
    for outcomes in Parallel(n_jobs=jobs, return_as='generator', batch_size=1)(tasks):
        yield from outcomes


def replay(
    sequences: Sequence[LabelledSequence],
    contenders: Sequence[Contender],
    protocol: Protocol,
    source: Source | None = None,
) -> list[Outcome]:
    """Decode the footage that the sequences share once, and let the contenders take turns on each block of frames."""
    source = source or _open(sequences[0], contenders)
    trials = [_Trial(sequence, contenders, protocol, source.rate) for sequence in sequences]
    waiting = deque(sorted(trials, key=lambda trial: trial.first_frame))
    running: list[_Trial] = []
    for block in blocks(source, 64, lambda stamped: stamped.frame):
        while waiting and waiting[0].first_frame <= block[-1].position:
            running.append(waiting.popleft())
        for trial in running:
            trial.take(block)
        if not (running := [trial for trial in running if not trial.outcome]) and not waiting:
            break
    return [trial.outcome or trial.finish() for trial in trials]


def _replay_or_explain(
    sequences: Sequence[LabelledSequence], contenders: Sequence[Contender], protocol: Protocol
) -> list[Outcome]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            return replay(sequences, contenders, protocol)
    except Exception as error:
        return [_failed(sequence, error) for sequence in sequences]
    finally:
        cv2.setNumThreads(threads)


def _failed(sequence: LabelledSequence, error: Exception) -> Outcome:
    """Explain a bad sequence, which must not lose the others."""
    cause = str(error) if isinstance(error, (InputError, OSError)) else repr(error)
    return Outcome(sequence.name, sequence.group, error=f'{sequence.name}: {cause}')


class _Trial:
    """The contenders' runs on one sequence. It has an `outcome` once it is over."""

    def __init__(
        self, sequence: LabelledSequence, contenders: Sequence[Contender], protocol: Protocol, rate: float
    ) -> None:
        self.outcome: Outcome | None = None
        self.first_frame = 0 if sequence.labels.by_stamp else int(sequence.labels.keys[0])
        self._sequence, self._contenders, self._protocol = sequence, contenders, protocol
        self._matcher = Matcher(sequence.labels, sequence.footage, rate)
        self._logs: dict[tuple[str, int], _Log] = {}
        self._seen = 0

    def take(self, block: list[StampedFrame]) -> None:
        labels, protocol = self._sequence.labels, self._protocol
        chosen, enough = [], False
        try:
            for stamped in block:
                row = self._matcher.row(stamped)
                truth = None if row is None else labels.box(row)
                if truth and not self._logs:
                    self._start(truth)
                if self._logs and self._seen % protocol.every == 0:
                    chosen.append((stamped, row is not None, truth))
                self._seen += bool(self._logs)
                enough = bool(protocol.frames and self._seen > (protocol.frames - 1) * protocol.every)
                if enough or self._matcher.done:
                    break
            for log in self._logs.values():
                log.follow(chosen)
        except Exception as error:
            self.outcome = _failed(self._sequence, error)
        else:
            if enough or self._matcher.done:
                self.finish(whole=False)

    def finish(self, whole: bool = True) -> Outcome:
        sequence, logs, self._logs = self._sequence, self._logs, {}
        self.outcome = Outcome(sequence.name, sequence.group)
        try:
            if whole:
                self._matcher.finish()
            if not logs:
                raise FileError(f'{sequence.labels.origin} shows the target on no frame')
            for (name, _), log in logs.items():
                log.follower.finish()
                if not (run := log.run()).visible.any():
                    raise FileError(
                        f'{sequence.labels.origin} shows the target on no frame for which {name} has a result'
                    )
                self.outcome.runs.setdefault(name, []).append(run)
                self.outcome.failures.setdefault(name, log.failures)
        except InputError as error:
            self.outcome = _failed(sequence, error)
        return self.outcome

    def _start(self, truth: Box) -> None:
        protocol = self._protocol
        for one in self._contenders:
            for repeat in range(protocol.repeats):
                follower = one.follower(self._sequence, repeat)
                first_box = _jittered(truth, protocol.jitter, repeat)
                self._logs[one.name, repeat] = _Log(follower, first_box, protocol.pictures and repeat == 0)


def _open(sequence: LabelledSequence, contenders: Sequence[Contender]) -> Source:
    if sequence.labels.by_stamp and all(isinstance(one, Recorded) for one in contenders):
        with suppress(FileError):
            return sequence.open()
        return Moments(enumerate(sequence.labels.keys.tolist()))
    return sequence.open()


class Moments(Source):
    """Blank frames at given positions and times, for scoring recorded results without their images."""

    def __init__(self, moments: Iterable[tuple[int, int]], rate: float = DEFAULT_RATE) -> None:
        self._moments = list(moments)
        self.rate = rate

    def __iter__(self) -> Iterator[StampedFrame]:
        return (StampedFrame(*moment, as_frame(np.zeros((1, 1), np.uint8))) for moment in self._moments)


def _jittered(box: Box, jitter: float, seed: int) -> Box:
    dx, dy, across, down = np.random.default_rng(seed).uniform(-jitter, jitter, 4).tolist()
    return box.moved(dx * box.width, dy * box.height).scaled(1 + across, 1 + down) if jitter else box


class _Log:
    """One follower's results so far."""

    def __init__(self, follower: Follower, first_box: Box, pictures: bool) -> None:
        self.follower = follower
        self.failures: list[Failure] = []
        self._first_box = first_box
        self._rows = array('d')
        self._pictures_left = _MOST_FAILURES * pictures
        self._fault = ''

    def follow(self, frames: list[tuple[StampedFrame, bool, Box | None]]) -> None:
        results = [self.follower.step(stamped, self._first_box) for stamped, _, _ in frames]
        for (stamped, labelled, truth), result in zip(frames, results):
            if result:
                self._add(stamped, *result, labelled, truth)

    def _add(
        self, stamped: StampedFrame, estimate: Estimate, seconds: float, labelled: bool, truth: Box | None
    ) -> None:
        index = stamped.position
        self._rows.extend((index, *(estimate.box or _NO_BOX), estimate.confidence, seconds, *(truth or _NO_BOX)))
        self._rows.extend((labelled, stamped.stamp / NANOSECONDS))
        if self._pictures_left and labelled and stamped.frame.width > 1:
            fault = _fault(estimate.box, truth)
            if fault and fault != self._fault:
                self.failures.append(Failure(index + 1, fault, failure_picture(stamped.frame, estimate.box, truth)))
                self._pictures_left -= 1
            self._fault = fault

    def run(self) -> Run:
        rows = np.array(self._rows).reshape(-1, 13)
        return Run(rows[:, 0] + 1, rows[:, 1:5], rows[:, 5], rows[:, 6], rows[:, 7:11], rows[:, 11] > 0, rows[:, 12])


def _fault(box: Box | None, truth: Box | None) -> str:
    if box and truth:
        return 'off the target' if box.iou(truth) < ASTRAY_IOU else ''
    return 'claims an absent target' if box else 'lost a visible target' if truth else ''
