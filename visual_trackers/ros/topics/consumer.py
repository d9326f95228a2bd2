"""What nodes that work with a tracker node share."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from visual_trackers import msg, srv
from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.parameters import parameter
from visual_trackers.media.messages import box_message
from visual_trackers.ros.lifecycle.managed import ManagedNode, ManagedSettings
from visual_trackers.ros.topics.health import Health, silence_cause

_SILENCE = 1.5


@dataclass(frozen=True)
class ConsumerSettings(ManagedSettings):
    """Which tracker to work with."""

    attach_to: str = parameter('tracker', "The tracker node's name, which prefixes its topics and services.")


class Results:
    """Calls back with the tracker's `TrackedObjectArray` for each image, and says why when none comes.

    The callback may overrule `health`, which is `working` whenever results arrive.
    """

    def __init__(
        self,
        node: ManagedNode[Any],
        callback: Callable[[Any], None],
        job: str = 'results',
        needed: Callable[[], bool] = lambda: True,
    ) -> None:
        self.health = Health(node, job)
        self.latest: Any = None
        self._node, self._callback, self._needed = node, callback, needed
        self._topic = f'{node.settings.attach_to}/tracked_objects'
        self._heard_at = time.monotonic()
        node.own_subscription(msg.TrackedObjectArray, self._topic, self._receive)
        node.own_timer(0.5, self._watch)

    @property
    def fresh(self) -> bool:
        """Whether `latest` still tells what the tracker is doing."""
        return self.latest is not None and time.monotonic() - self._heard_at < _SILENCE

    def _receive(self, results: Any) -> None:
        self.latest, self._heard_at = results, time.monotonic()
        self.health.working('receiving results')
        self._callback(results)

    def _watch(self) -> None:
        if not self._needed():
            self.health.working('no tracker is needed')
        elif time.monotonic() - self._heard_at > _SILENCE:
            remedy = "set `attach_to` to the tracker node's name"
            cause = silence_cause(self._node, self._topic, msg.TrackedObjectArray, remedy)
            idle = self._node.count_publishers(self._node.resolve_topic_name(self._topic))
            self.health.failing(cause + ': is the tracker active, and do images reach its `image` topic?' * bool(idle))


class TargetRequests:
    """Asks the tracker node to start and clear targets without waiting for it, and logs its answers."""

    def __init__(self, node: ManagedNode[Any]) -> None:
        self._node = node
        self._init = node.own_client(srv.InitTarget, f'{node.settings.attach_to}/init_target')
        self._clear = node.own_client(srv.ClearTarget, f'{node.settings.attach_to}/clear_target')

    def start(self, box: Box | None = None, **fields: Any) -> Any:
        """Request a target, and return the future of the answer."""
        return self._call(self._init, srv.InitTarget.Request(box=box_message(msg, box or Box(0, 0, 0, 0)), **fields))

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
