"""Several targets on one camera, no two of which take the same object."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from visual_trackers.core.box import Box, checked_box
from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import BoxError, InputError
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import Array, Frame, as_frame
from visual_trackers.core.limits import MAX_DETECTIONS, MAX_TARGETS
from visual_trackers.core.observation import SAME_OBJECT_IOU, Observation, Proposal
from visual_trackers.core.target import Target
from visual_trackers.core.tracker import CheckedTracker, checked_stamp
from visual_trackers.trackers import DEFAULT_TRACKER, create_tracker


class MultiTracker:
    """Runs one method on each of its targets. Work on the whole image is done once for all of them.

    With `fusion`, an object goes to the target that has the best evidence for it, and is a distractor to the others.
    """

    def __init__(self, method: str = DEFAULT_TRACKER, **parameters: Any) -> None:
        self.method = method
        self.config = create_tracker(method, **parameters).config
        self.targets: dict[int, Target[CheckedTracker[Any]]] = {}
        self.last_id = 0

    def add(
        self, image: Array | Frame, box: Iterable[float], stamp: float | None = None, depth: Array | None = None
    ) -> int:
        """Start on a new target, and return its id. Ids count from 1, and are never reused."""
        frame, target = as_frame(image, depth), self.new_target()
        target.start(_nanoseconds(checked_stamp(stamp)), frame, checked_box(box, frame.width, frame.height))
        return self.adopt(target)

    def remove(self, identity: int) -> None:
        """Drop a target."""
        del self.targets[self.target(identity).id]

    def update(
        self,
        image: Array | Frame,
        stamp: float | None = None,
        detections: Iterable[Any] | None = None,
        depth: Array | None = None,
    ) -> dict[int, Estimate]:
        """Find every target in the next image. `detections` are a detector's latest boxes, which may be late."""
        observation = Observation(as_frame(image, depth), checked_stamp(stamp), _checked_detections(detections))
        self.follow(list(self.targets.values()), observation, _nanoseconds(observation.stamp))
        return {identity: target.estimate for identity, target in self.targets.items()}

    def new_target(self, label: str = '') -> Target[CheckedTracker[Any]]:
        """Return a target of this method and these parameters, to be started and then adopted."""
        return Target(create_tracker(self.method, **vars(self.config)), self.method, label=label)

    def adopt(self, target: Target[CheckedTracker[Any]]) -> int:
        """Give an id to a target that has been started or loaded."""
        if len(self.targets) >= MAX_TARGETS:
            raise InputError(f'the limit of {MAX_TARGETS} targets is reached: clear one first')
        target.id = self.last_id = self.last_id + 1
        self.targets[target.id] = target
        return target.id

    def target(self, identity: int) -> Target[CheckedTracker[Any]]:
        """Return a target by its id."""
        if identity not in self.targets:
            raise InputError(f'there is no target {identity}; the targets are {list(self.targets)}')
        return self.targets[identity]

    def follow(self, targets: Sequence[Target[CheckedTracker[Any]]], observation: Observation, stamp: int) -> None:
        """Update some of the targets at a time in nanoseconds. If that fails, none of them keeps its old box."""
        updated = {target.id for target in targets}
        resting = [one.estimate.box for one in self.targets.values() if one.id not in updated and one.estimate.box]
        if observation.frame.reducer and targets:
            observation.reduction = min(target.tracker.reduction(observation.frame) for target in targets)
        try:
            proposals = [_timed(target.tracker.propose, observation) for target in targets]
            won = _assign([proposal for proposal, _ in proposals])
            for index, (target, (proposal, before)) in enumerate(zip(targets, proposals)):
                estimate, after = _timed(
                    proposal.commit, resting + [box for owner, box in won.items() if owner != index]
                )
                target.record(stamp, observation.frame, estimate, before + after)
        except Exception:
            for target in targets:
                target.lose()
            raise


def _assign(proposals: Sequence[Proposal]) -> dict[int, Box]:
    """Give each target its best box that no stronger claim has taken. A tie goes to the older target."""
    claims = [(evidence, index, box) for index, one in enumerate(proposals) for evidence, box in one.claims]
    won: dict[int, Box] = {}
    for _, index, box in sorted(claims, key=lambda claim: -claim[0]):
        if index not in won and all(box.iou(other) <= SAME_OBJECT_IOU for other in won.values()):
            won[index] = box
    return won


def _timed(step: Callable[[Any], Any], argument: Any) -> tuple[Any, float]:
    started = time.perf_counter()
    return step(argument), time.perf_counter() - started


def _nanoseconds(stamp: float | None) -> int:
    return round((stamp or 0) * 1e9)


def _checked_detections(detections: Iterable[Any] | None) -> list[Box]:
    """Return the boxes of `Detection`s, or of rows of four numbers. One without any area says nothing."""
    try:
        rows = [one.box if isinstance(one, Detection) else one for one in (() if detections is None else detections)]
        boxes = [Box(*map(float, row)) for row in rows[: MAX_DETECTIONS + 1]]
    except (TypeError, ValueError, OverflowError):
        raise BoxError('a detection is a Detection, or four numbers (x, y, width, height)') from None
    if len(boxes) > MAX_DETECTIONS:
        raise BoxError(f'there are more detections than the limit of {MAX_DETECTIONS}')
    if bad := next((box for box in boxes if not all(abs(value) < 1e6 for value in box)), None):
        raise BoxError(f'the detection {bad} holds a value that is not finite, or far off any image')
    return [box for box in boxes if min(box[2:]) >= 1]
