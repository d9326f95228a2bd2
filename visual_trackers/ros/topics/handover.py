"""Starting trackers on a detector's objects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from std_msgs.msg import Bool

from visual_trackers import msg
from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.estimate import State
from visual_trackers.core.limits import MAX_TARGETS
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_of, detection_message, stamp_of
from visual_trackers.robot.choosing import RULES
from visual_trackers.ros.lifecycle.managed import LATCHED, ManagedNode
from visual_trackers.ros.topics.consumer import ConsumerSettings, Results, TargetRequests

_SAME_OBJECT_SHARE = 0.4
_ANSWER_IMAGES = 150
_LONGEST_CARRY = 1.0


@dataclass(frozen=True)
class HandoverSettings(ConsumerSettings):
    """Which detections become targets, and for how long."""

    classes: str = parameter('', 'Comma-separated classes to hand over. Empty: all.', live=True)
    min_score: float = parameter(0.5, 'Least score of a detection that is handed over.', (0, 1), live=True)
    rule: str = parameter(RULES[0], 'Which detection is handed over first.', choices=RULES, live=True)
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
    """Gives the tracker a detection that it is not following. A lost target keeps its place until forgotten.

    It chooses for the consumers once. It chooses again only in place of a chosen target that it has forgotten.
    While a planner is in charge, it only passes the detections on.
    """

    def __init__(self, node: ManagedNode[Any], on_results: Callable[[Any], None] = lambda results: None) -> None:
        self._node, self._on_results = node, on_results
        self._requests = TargetRequests(node)
        self._run = self._chosen_id = 0
        self._may_choose = True
        self._answer: Any = None
        self._patience = 0
        self._confirmed: dict[int, int] = {}
        self._cleared: set[int] = set()
        self._planned = False
        tracker = node.settings.attach_to
        self._detections = node.own_publisher(msg.Detections, f'{tracker}/detections', 1)
        node.own_subscription(
            Bool, f'{tracker}/planner_in_charge', lambda one: setattr(self, '_planned', one.data), LATCHED
        )
        self._results = Results(node, self._receive, needed=lambda: node.settings.max_targets > 0)

    def offer(self, header: Any, detections: Sequence[Detection], may_start: Callable[[Box], bool] = bool) -> None:
        """Take one image's detections. They are dropped while the tracker is silent, since its targets are unknown."""
        if not self._results.fresh:
            return
        settings, targets = self._node.settings, self._results.latest.objects
        classes = {name.strip() for name in settings.classes.split(',')} - {''}
        wanted = [
            one for one in detections if one.score >= settings.min_score and (not classes or one.label in classes)
        ]
        self._detections.publish(
            msg.Detections(header=header, detections=[detection_message(msg, one) for one in wanted])
        )
        if self._planned:
            self._confirmed = {}
            return
        stamp = stamp_of(header.stamp)
        held = {result.id: _box_at(result, stamp) for result in targets if result.state != State.LOST}
        owners = [_owner(one.box, held) for one in wanted]
        self._forget(stamp, {result.id for result in targets}, set(owners))
        new = [one for one, owner in zip(wanted, owners) if not owner and may_start(one.box)]
        if new and len(targets) < settings.max_targets and not self._answer:
            self._patience = _ANSWER_IMAGES
            self._answer = self._requests.start(
                rule=settings.rule,
                among=[detection_message(msg, one) for one in new],
                stamp=header.stamp,
                keep_others=True,
                automatic=not self._may_choose,
            )

    def _receive(self, results: Any) -> None:
        if results.run != self._run:
            self._answer, self._confirmed, self._cleared = None, {}, set()
        if results.chosen_id and (results.run, results.chosen_id) != (self._run, self._chosen_id):
            self._may_choose = False
        self._run, self._chosen_id = results.run, results.chosen_id
        if self._answer:
            # Until the request shows in the results, asking again would double it.
            self._patience -= 1
            answer = self._answer.result() if self._answer.done() else None
            shown = answer and (not answer.success or any(one.id >= answer.id for one in results.objects))
            if shown or not self._patience:
                self._answer = None
        self._on_results(results)

    def _forget(self, stamp: int, ids: set[int], covered: set[int]) -> None:
        self._cleared &= ids
        self._confirmed = {
            key: stamp if key in covered else min(self._confirmed.get(key, stamp), stamp) for key in ids - self._cleared
        }
        for key, confirmed in self._confirmed.items():
            if 0 < self._node.settings.forget_after < (stamp - confirmed) / 1e9:
                self._requests.clear(key)
                self._cleared.add(key)
                self._may_choose |= key == self._chosen_id


def _box_at(result: Any, stamp: int) -> Box:
    """Carry a result to the time of a detection, since the tracker and the detector are seldom on the same frame."""
    seconds = min(max((stamp - stamp_of(result.header.stamp)) / 1e9, -_LONGEST_CARRY), _LONGEST_CARRY)
    return box_of(result.box).moved(result.velocity_x * seconds, result.velocity_y * seconds)


def _owner(found: Box, held: dict[int, Box]) -> int:
    """Return the id of the one target that a detection confirms, or 0."""
    on_it = [
        key
        for key, box in held.items()
        if box.intersection(found) > _SAME_OBJECT_SHARE * min(box.side, found.side) ** 2
    ]
    return max(on_it, key=lambda key: held[key].iou(found), default=0)
