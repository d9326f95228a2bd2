"""One image with all that is known about it, shared by the targets that look at it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import Frame

_T = TypeVar('_T')
# Boxes that overlap by more are on one object.
SAME_OBJECT_IOU = 0.5


class Observation:
    """A frame, its time in seconds if that is known, and a detector's latest boxes.

    Targets that share it also share a `reduction` of its resolution, so that it is decoded once.
    """

    reduction: int | None = None

    def __init__(self, frame: Frame, stamp: float | None = None, detections: Sequence[Box] = ()) -> None:
        self.frame, self.stamp, self.detections = frame, stamp, detections
        self._derived: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], _T]) -> _T:
        """Compute something about the whole image for the first target that asks, and give it to the others."""
        if key not in self._derived:
            self._derived[key] = compute()
        value: _T = self._derived[key]
        return value


class Proposal(NamedTuple):
    """The boxes that a tracker would take, each after its evidence, and the step that ends its frame.

    `commit` is given the boxes that other targets have won.
    """

    claims: Sequence[tuple[float, Box]]
    commit: Callable[[Sequence[Box]], Estimate]
