"""A node's entry in /diagnostics: that it works, or why it does not."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.conversion import diagnostic_status

_LOG_PERIOD = 10.0
_FIGURES = re.compile(r'[-0-9.]+')


def own_diagnostics(node: ManagedNode[Any], statuses: Callable[[], Iterable[DiagnosticStatus]]) -> None:
    """Publish statuses on /diagnostics once a second."""
    publisher = node.own_publisher(DiagnosticArray, '/diagnostics')

    def report() -> None:
        message = DiagnosticArray(status=list(statuses()))
        message.header.stamp = node.get_clock().now().to_msg()
        publisher.publish(message)

    node.own_timer(1.0, report)


class Health:
    """The latest word on one of a node's jobs. Faults are logged too, each kind once in a while."""

    def __init__(self, node: ManagedNode[Any], job: str) -> None:
        self._node = node
        self._level, self._message = DiagnosticStatus.WARN, 'starting'
        self._logged: dict[str, float] = {}
        name = f'{node.get_fully_qualified_name()}: {job}'
        own_diagnostics(node, lambda: [diagnostic_status(name, self._level, self._message, {})])

    def working(self, message: str) -> None:
        """Say that the job is being done."""
        self._level, self._message = DiagnosticStatus.OK, message

    def waiting(self, cause: str) -> None:
        """Say that there is nothing to do, as when the target is lost."""
        self._level, self._message = DiagnosticStatus.WARN, cause

    def failing(self, cause: str) -> None:
        """Say what keeps the job from being done."""
        self._level, self._message = DiagnosticStatus.ERROR, cause
        now, kind = time.monotonic(), _FIGURES.sub('', cause)
        self._logged = {one: at for one, at in self._logged.items() if now - at < _LOG_PERIOD}
        if kind not in self._logged:
            self._logged[kind] = now
            self._node.get_logger().warning(cause)


def silence_cause(node: ManagedNode[Any], topic: str, message_type: Any, remedy: str) -> str:
    """Say why a topic may be silent. `remedy` names the setting that chooses the topic."""
    topic, wanted = node.resolve_topic_name(topic), message_type.__name__
    types = {one.topic_type.rpartition('/')[2] for one in node.get_publishers_info_by_topic(topic)}
    if wanted in types:
        return f'no {wanted} arrives on {topic}, although it has a publisher'
    found = f'it carries {", ".join(sorted(types))}' if types else 'it has no publisher'
    others = [
        name
        for name, kinds in node.get_topic_names_and_types()
        if any(kind.endswith(f'/{wanted}') for kind in kinds) and node.count_publishers(name)
    ]
    hint = f' (published: {", ".join(others)})' if others else ', unless its node is still starting'
    return f'no {wanted} arrives on {topic}: {found}; {remedy}{hint}'
