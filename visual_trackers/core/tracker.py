"""The interface of a tracker, and the checks that all trackers share."""

from __future__ import annotations

import copy
import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box, checked_box
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import Array, Frame, as_frame
from visual_trackers.core.framing import Framing, framings
from visual_trackers.core.limits import MAX_IMAGE_SIDE
from visual_trackers.core.observation import Observation, Proposal
from visual_trackers.core.parameters import Settings, Value, parameter

# Pixels that a target keeps across when an image is decoded at reduced size. The methods resample it to fewer.
_LEAST_SIDE = 28
_REDUCTIONS = (8, 4, 2)


class Tracker(Protocol):
    """Follows one object from a first box."""

    def init(self, image: Array | Frame, box: Iterable[float], stamp: float | None = None) -> None:
        """Start on a new target, forgetting any earlier one."""

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        """Find the target in the next image."""


@dataclass(frozen=True)
class TrackerConfig(Settings):
    """What every tracker accepts. `PAPER` holds the values that come nearest to the method's paper."""

    PAPER: ClassVar[Mapping[str, Value]] = {}

    seed: int = parameter(0, 'Seed of the random numbers, if the method draws any.', (0, 2**31 - 1))


ConfigT = TypeVar('ConfigT', bound=TrackerConfig)


class Track(ABC, Generic[ConfigT]):
    """One method's state for one target. It is given only checked input, at one resolution."""

    # Large matrix products round differently on more threads, so such a method is run on one.
    uses_blas = False
    # Whether `update` does all that `propose` and its commit would.
    self_contained = False

    def __init__(self, config: ConfigT, frame: Frame, box: Box) -> None:
        self.config = config
        self.box = box

    @abstractmethod
    def update(self, frame: Frame) -> Estimate:
        """Find the target in the next frame."""

    def propose(self, observation: Observation) -> Proposal:
        """Begin the next frame. A method that can make way for other targets claims boxes here, and changes nothing."""

        def commit(others: Sequence[Box]) -> Estimate:
            with _threads_for(type(self)):
                return self.update(observation.frame)

        return Proposal((), commit)

    def state_dict(self) -> dict[str, Array]:
        """Return what is needed to find the target again."""
        raise InputError('this method cannot save a target: `fusion` and `tld` can')

    def load_state_dict(self, archive: Archive) -> None:
        """Take over the `state_dict` of a track of the same config and first box, and start searching."""
        raise InputError('this method cannot load a target: `fusion` and `tld` can')


class CheckedTracker(Generic[ConfigT]):
    """The `Tracker` that users hold: it checks their input and runs a `Track`."""

    def __init__(self, method: type[Track[ConfigT]], config: ConfigT) -> None:
        self.config = config
        self._method = method
        self._track: Track[ConfigT] | None = None
        self._size = (0, 0)
        self._first = Box(0, 0, 0, 0)
        self._framing: Framing | None = None
        self._lost = False

    def init(
        self, image: Array | Frame, box: Iterable[float], stamp: float | None = None, depth: Array | None = None
    ) -> None:
        """Start on a new target, forgetting any earlier one."""
        frame, _ = as_frame(image, depth), checked_stamp(stamp)
        first = checked_box(box, frame.width, frame.height)
        with _threads_for(self._method):
            self._track = self._method(self.config, frame.reduced(_reduction(first)), first)
        self._first, self._size = first, (frame.width, frame.height)
        self._framing, self._lost = None, False

    def update(self, image: Array | Frame, stamp: float | None = None, depth: Array | None = None) -> Estimate:
        """Find the target in the next image. One of another size is taken as the same view, resized or cropped."""
        frame, stamp, track = as_frame(image, depth), checked_stamp(stamp), self._track
        # For the quickest methods, the two halves would take as long as a tenth of their work.
        if track and track.self_contained and not frame.reducer and (frame.width, frame.height) == self._size:
            return track.update(frame)
        return self.propose(Observation(frame, stamp)).commit(())

    def reduction(self, frame: Frame) -> int:
        """Return by what factor a frame may be decoded smaller. A lost target may come back smaller too."""
        if not self._track or (frame.width, frame.height) != self._size:
            return 1
        return _reduction(self._track.box.scaled(0.5, 0.5) if self._lost else self._track.box)

    def propose(self, observation: Observation) -> Proposal:
        """Do the first half of `update`, for a caller who shares the image among several trackers."""
        if self._track is None:
            raise InputError('there is no target yet: call init(image, box) before update(image)')
        with _threads_for(self._method):
            return self._propose(self._track, observation)

    def _propose(self, track: Track[ConfigT], observation: Observation) -> Proposal:
        frame = observation.frame
        size = (frame.width, frame.height)
        if size == self._size and frame.reducer:
            return self._propose_reduced(track, observation)
        if size == self._size:
            return track.propose(observation)
        if not self._framing or self._framing.size != size:
            self._framing = _best_framing(track, frame, framings(self._size, size))
        framing = self._framing
        detections = [framing.in_view(box) for box in observation.detections]
        view = observation.once(framing, lambda: Observation(framing.view(frame), observation.stamp, detections))
        proposal = track.propose(view)

        def commit(others: Sequence[Box]) -> Estimate:
            estimate = proposal.commit([framing.in_view(box) for box in others])
            return estimate._replace(box=estimate.box and framing.in_image(estimate.box))

        return Proposal([(evidence, framing.in_image(box)) for evidence, box in proposal.claims], commit)

    def _propose_reduced(self, track: Track[ConfigT], observation: Observation) -> Proposal:
        frame, factor = observation.frame, observation.reduction or self.reduction(observation.frame)
        proposal = track.propose(
            observation.once(
                factor, lambda: Observation(frame.reduced(factor), observation.stamp, observation.detections)
            )
        )

        def commit(others: Sequence[Box]) -> Estimate:
            estimate = proposal.commit(others)
            self._lost = estimate.box is None
            return estimate

        return Proposal(proposal.claims, commit)

    def state_dict(self) -> dict[str, Array]:
        """Return what has been learned, as named arrays."""
        if self._track is None:
            raise InputError('there is no target yet: call init(image, box) before saving')
        boxes = {'first_box': np.array(self._first, float), 'last_box': np.array(self._track.box, float)}
        return {'image_size': np.array(self._size, np.int64), **boxes, **self._track.state_dict()}

    def load_state_dict(self, archive: Archive) -> None:
        """Search for the target of stored `state_dict`, in place of `init`."""
        width, height = archive.take('image_size', (2,), np.int64, (1, MAX_IMAGE_SIDE)).tolist()
        first, last = (
            checked_box(archive.take(name, (4,), float), width, height) for name in ('first_box', 'last_box')
        )
        track = self._method(self.config, as_frame(np.zeros((8, 8), np.uint8)).seen_as(width, height), first)
        track.box = last
        track.load_state_dict(archive)
        self._track, self._first, self._size = track, first, (width, height)
        self._framing, self._lost = None, True

    def retune(self, config: ConfigT) -> None:
        """Adopt a config's `live` parameters, keeping what was learned."""
        live = {name: getattr(config, name) for name, declared in config.parameters().items() if declared.live}
        self.config = replace(self.config, **live)
        if self._track:
            self._track.config = self.config


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api='blas')


def _threads_for(method: type[Track[Any]]) -> AbstractContextManager[None]:
    return _one_thread() if method.uses_blas else nullcontext()


@contextmanager
def _one_thread() -> Iterator[None]:
    # threadpoolctl's own `limit` surveys the libraries each time, which takes 3% of a frame.
    threaded = [(one, count) for one in _blas().lib_controllers if (count := one.get_num_threads()) != 1]
    for library, _ in threaded:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in threaded:
            library.set_num_threads(count)


def _reduction(box: Box) -> int:
    side = min(box.side, 1.5 * min(box[2:]))
    return next((factor for factor in _REDUCTIONS if side >= factor * _LEAST_SIDE), 1)


def checked_stamp(stamp: float | None) -> float | None:
    """Return a caller's time in seconds as a float."""
    if stamp is not None and not (isinstance(stamp, numbers.Real) and math.isfinite(stamp)):
        raise InputError(f'a stamp is a finite number of seconds, not {stamp!r:.80}')
    return None if stamp is None else float(stamp)


def _best_framing(track: Track[ConfigT], frame: Frame, possible: list[Framing]) -> Framing:
    """Return the framing in which a copy of the track sees its target best, or the most usual if none shows it."""

    def confidence(framing: Framing) -> float:
        estimate = copy.deepcopy(track).update(framing.view(frame))
        # A confidence near 1 hardly tells the right shape from a wrong one, but a filter's response does.
        return estimate.learning.details.get('response', estimate.confidence) if estimate.box else -math.inf

    return max(possible, key=confidence) if len(possible) > 1 else possible[0]
