"""Starting trackers on a detector's objects."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.estimate import State
from visual_trackers.core.limits import MAX_TARGETS
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.consumer import ConsumerSettings, TargetRequests, on_results

_SAME_OBJECT_SHARE = 0.4
_ANSWER_SECONDS = 1.0


@dataclass(frozen=True)
class HandoverSettings(ConsumerSettings):
    """Which detections become targets, and for how long."""

    classes: str = parameter('', 'Comma-separated classes to hand over. Empty: all.', live=True)
    min_score: float = parameter(0.5, 'Least score of a detection that is handed over.', (0, 1), live=True)
    max_targets: int = parameter(
        1, 'Hand over only while the tracker has fewer targets. 0: never.', (0, MAX_TARGETS), live=True
    )
    forget_after: float = parameter(
        0.0,
        'Seconds after which a target that is lost, or that no detection covers, is cleared. 0: never.',
        (0, 3600),
        live=True,
    )


class Handover:
    """Gives the tracker the best detection that it is not following. A lost target keeps its place until forgotten."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._requests = TargetRequests(node)
        self._results: list[Any] = []
        self._heard_at = self._asked_at = -_ANSWER_SECONDS
        self._answer: Any = None
        self._confirmed: dict[int, int] = {}
        self._cleared: set[int] = set()
        on_results(node, self._on_results)

    def offer(self, header: Any, detections: Sequence[Detection], may_start: Callable[[Box], bool] = bool) -> None:
        """Take one image's detections."""
        settings, now = self._node.settings, time.monotonic()
        if now - self._heard_at > _ANSWER_SECONDS:
            self._results = []  # A tracker without targets is silent.
        classes = {name.strip() for name in settings.classes.split(',')} - {''}
        wanted = [
            one for one in detections if one.score >= settings.min_score and (not classes or one.label in classes)
        ]
        stamp = stamp_of(header.stamp)
        held = {result.id: _box_at(result, stamp) for result in self._results if result.state != State.LOST}
        owners = [_owner(one.box, held) for one in wanted]
        self._forget(stamp, set(owners))
        new = [one for one, owner in zip(wanted, owners) if not owner and may_start(one.box)]
        if new and len(self._results) < settings.max_targets and not self._awaiting(now):
            best = max(new, key=lambda one: one.score)
            self._answer = self._requests.start(best.box, stamp=header.stamp, label=best.label, keep_others=True)
            self._asked_at = now

    def _on_results(self, results: list[Any]) -> None:
        self._results, self._heard_at = results, time.monotonic()

    def _awaiting(self, now: float) -> bool:
        """Say whether the last request has yet to show in the results, so that asking again would double it."""
        if not self._answer or now - self._asked_at > 5 * _ANSWER_SECONDS:
            return False
        if not self._answer.done():
            return True
        answer = self._answer.result()
        if not answer.success or any(result.id >= answer.id for result in self._results):
            self._answer = None
        return self._answer is not None

    def _forget(self, stamp: int, covered: set[int]) -> None:
        self._cleared &= {result.id for result in self._results}
        ids = [result.id for result in self._results if result.id not in self._cleared]
        self._confirmed = {key: stamp if key in covered else min(self._confirmed.get(key, stamp), stamp) for key in ids}
        for key, confirmed in self._confirmed.items():
            if 0 < self._node.settings.forget_after < (stamp - confirmed) / 1e9:
                self._requests.clear(key)
                self._cleared.add(key)


def _box_at(result: Any, stamp: int) -> Box:
    """Carry a result to the time of a detection, since the tracker and the detector are seldom on the same frame."""
    seconds = min(max((stamp - stamp_of(result.header.stamp)) / 1e9, -_ANSWER_SECONDS), _ANSWER_SECONDS)
    return box_of(result.box).moved(result.velocity_x * seconds, result.velocity_y * seconds)


def _owner(found: Box, held: dict[int, Box]) -> int:
    """Return the id of the one target that a detection confirms, or 0."""
    on_it = [
        key
        for key, box in held.items()
        if box.intersection(found) > _SAME_OBJECT_SHARE * min(box.side, found.side) ** 2
    ]
    return max(on_it, key=lambda key: held[key].iou(found), default=0)
