"""Removing a node's publishers, subscriptions, timers, services and clients while an executor spins it."""

from collections.abc import Callable
from typing import Any

from rclpy.publisher import Publisher
from rclpy.service import Service


def retire(remove: Callable[[Any], Any], entity: Any) -> None:
    """Take an entity off its node with `remove`, and leave its handle to be freed with its last reference.

    Another thread of the executor may be about to use the handle, and dies with InvalidHandle if that was destroyed.
    """
    # Nobody waits on a publisher itself, only on its events.
    awaited = entity.event_handlers if isinstance(entity, Publisher) else [entity]
    for one in awaited:
        one.destroy = _nothing
    remove(entity)
    if not isinstance(entity, Service):  # A request that was taken must still be answered.
        entity.callback = _nothing
    entity.event_handlers = []


def _nothing(*_: Any) -> None:
    pass
