"""What nodes that work with a tracker node share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from visual_trackers import msg, srv
from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.limits import MAX_TARGETS
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_message
from visual_trackers.ros.lifecycle.managed import ManagedNode, ManagedSettings


@dataclass(frozen=True)
class ConsumerSettings(ManagedSettings):
    """Which tracker to work with."""

    attach_to: str = parameter('tracker', "The tracker node's name, which prefixes its topics and services.")


@dataclass(frozen=True)
class OneTargetSettings(ConsumerSettings):
    """Which of its targets to work with."""

    target_id: int = parameter(0, 'The target to act on. 0 is the newest.', (0, 2**32 - 1), live=True)


def chosen_target(results: list[Any], settings: OneTargetSettings) -> Any:
    """Return the result that the settings ask for, or None."""
    wanted = settings.target_id or max(result.id for result in results)
    return next((result for result in results if result.id == wanted), None)


def on_results(node: ManagedNode[Any], callback: Callable[[list[Any]], None]) -> None:
    """Call back once per image, with all of its `TrackedObject` messages."""
    gathered: list[Any] = []

    def gather(result: Any) -> None:
        if gathered and (gathered[-1].header != result.header or gathered[-1].id >= result.id):
            gathered.clear()  # Part of that image's results never came.
        gathered.append(result)
        if len(gathered) >= result.target_count:
            results = gathered.copy()
            gathered.clear()
            callback(results)

    node.own_subscription(msg.TrackedObject, f'{node.settings.attach_to}/tracked_object', gather, 2 * MAX_TARGETS)


class TargetRequests:
    """Asks the tracker node to start and clear targets without waiting for it, and logs its answers."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._init = node.own_client(srv.InitTarget, f'{node.settings.attach_to}/init_target')
        self._clear = node.own_client(srv.ClearTarget, f'{node.settings.attach_to}/clear_target')

    def start(self, box: Box, **fields: Any) -> Any:
        """Request a target, and return the future of the answer."""
        return self._call(self._init, srv.InitTarget.Request(box=box_message(msg, box), **fields))

    def clear(self, identity: int) -> None:
        """Request that a target be dropped."""
        self._call(self._clear, srv.ClearTarget.Request(id=identity))

    def _call(self, client: Any, request: Any) -> Any:
        if not client.service_is_ready():
            raise InputError(f'nobody serves {client.srv_name}: is the tracker running, and `attach_to` its name?')
        future = client.call_async(request)
        future.add_done_callback(self._log)
        return future

    def _log(self, future: Any) -> None:
        if future.cancelled():
            return
        if future.result().success:
            self._node.get_logger().info(future.result().message)
        else:
            self._node.get_logger().warning(f'the tracker refused: {future.result().message}')
