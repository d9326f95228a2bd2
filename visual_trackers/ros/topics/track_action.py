"""The `~/track` action, for behaviour trees: one goal at a time, which owns one target."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from rclpy.action import ActionServer, CancelResponse

from visual_trackers import action
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import State
from visual_trackers.media.messages import box_of, stamp_of
from visual_trackers.robot.choosing import NothingToChooseError
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.targets import Targets

Result = action.Track.Result
_WATCH_PERIOD = 0.05


@dataclass
class _Goal:
    handle: Any
    seen_at: int
    id: int = 0
    chosen_before: int = 0
    waiting_for: str = ''


class _Server(ActionServer):
    """Runs no task while a goal executes: one that waits would starve an executor that is spun step by step."""

    def notify_execute(self, goal_handle: Any, execute_callback: Any) -> None:
        pass

    def conclude(self, handle: Any, result: Any) -> None:
        (handle.canceled if handle.is_cancel_requested else handle.abort)()
        super().notify_execute(handle, lambda _: result)


class TrackAction:
    """Lives as long as its node, so that a result can still be fetched after a deactivation."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._targets: Targets | None = None
        self._goal: _Goal | None = None
        self._server = _Server(
            node,
            action.Track,
            '~/track',
            lambda _: Result(),
            handle_accepted_callback=self._accept,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def destroy(self) -> None:
        """Stop serving."""
        self._server.destroy()

    def activate(self, targets: Targets, on_goal: Callable[[], None]) -> None:
        """Take goals until the node is deactivated. `on_goal` hears of each that is not refused."""
        self._targets, self._on_goal = targets, on_goal
        self._node.own_timer(_WATCH_PERIOD, self.watch)
        self._node.on_release(setattr, self, '_targets', None)
        self._node.on_release(self._end, Result.CLEARED, 'the node was deactivated')

    def watch(self) -> None:
        """End the goal if it is over."""
        if not ((goal := self._goal) and (targets := self._targets)):
            return
        now, timeout = self._now(), goal.handle.request.lost_timeout
        # Simulated time starts at zero until its clock is heard, and may jump back.
        goal.seen_at = min(goal.seen_at or now, now)
        if goal.handle.is_cancel_requested:
            self._end(Result.CANCELLED, 'cancelled')
        elif targets.chosen_id != (goal.id or goal.chosen_before):
            self._end(Result.REPLACED, f'replaced by target {targets.chosen_id}')
        elif goal.id and goal.id not in targets.trackers.targets:
            self._end(Result.CLEARED, f'target {goal.id} was cleared')
        elif 0 < timeout < (now - goal.seen_at) / 1e9:
            cause = f'target {goal.id} has not been seen' if goal.id else goal.waiting_for
            self._end(Result.LOST, f'for {timeout:g} s, {cause}')

    def choose(self) -> None:
        """Try a waiting goal's rule on a new image."""
        self.watch()
        if (goal := self._goal) and self._targets and not goal.id:
            try:
                goal.id = self._targets.start_by_rule(goal.handle.request.rule, goal.handle.request.label)
            except InputError as error:
                goal.waiting_for = str(error)

    def report(self, results: Sequence[Any]) -> None:
        """Send the goal's result for an image as feedback."""
        if (goal := self._goal) and (own := next((one for one in results if one.id == goal.id), None)):
            goal.seen_at = goal.seen_at if own.state == State.LOST else self._now()
            goal.handle.publish_feedback(action.Track.Feedback(tracked_object=own))

    def _accept(self, handle: Any) -> None:
        """Start a goal. A bad one is aborted, since a rejection could not say why."""
        goal = _Goal(handle, self._now())
        handle.execute()
        try:
            self._start(goal)
        except (InputError, OSError) as error:
            self._finish(goal, Result.REFUSED, str(error))
            return
        self._end(Result.REPLACED, 'replaced by another goal')
        self._goal = goal
        self._on_goal()

    def _start(self, goal: _Goal) -> None:
        request, box, targets = goal.handle.request, box_of(goal.handle.request.box), self._targets
        if not targets:
            raise InputError('the node is not active')
        if any(box) + bool(request.path) + bool(request.rule) != 1:
            raise InputError('a goal has exactly one of box, path and rule')
        if not 0 <= request.lost_timeout < math.inf:
            raise InputError(f'lost_timeout is seconds from 0 up, not {request.lost_timeout:g}')
        if request.path:
            goal.id = targets.load(request.path, request.label)
        elif not request.rule:
            goal.id = targets.start(box, stamp_of(request.stamp), request.label)
        else:
            try:
                goal.id = targets.start_by_rule(request.rule, request.label)
            except NothingToChooseError as error:
                targets.trackers.targets.clear()
                goal.chosen_before, goal.waiting_for = targets.chosen_id, str(error)

    def _end(self, reason: int, message: str) -> None:
        goal, self._goal = self._goal, None
        if goal and self._targets:
            self._targets.trackers.targets.pop(goal.id, None)
            self._finish(goal, reason, message)

    def _finish(self, goal: _Goal, reason: int, message: str) -> None:
        self._node.get_logger().info(f'the goal has ended: {message}')
        if self._node.executor:
            self._server.conclude(goal.handle, Result(reason=reason, message=message, id=goal.id))

    def _now(self) -> int:
        return int(self._node.get_clock().now().nanoseconds)
