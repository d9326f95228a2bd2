"""ROS parameters, derived from `Settings` dataclasses."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from visual_trackers.core.errors import ParameterError, unknown_name
from visual_trackers.core.parameters import Parameter, Settings


class NodeParameters:
    """Declares groups of settings on a node, each under a prefix, and vets every change to them.

    A bad value given at start-up does not stop the node from being built: `read` reports it, so
    that configuring fails with the cause, and setting a good value cures it.
    """

    def __init__(self, node: Node, groups: Mapping[str, type[Settings]], on_live_change: Callable[[], None]) -> None:
        self.in_use: set[str] = set()
        self._node = node
        self._groups = groups
        self._on_live_change = on_live_change
        self._declared = {
            prefix + name: declared for prefix, group in groups.items() for name, declared in group.parameters().items()
        }
        self._values: dict[str, Any] = {}
        # rclpy offers no public way to see overrides that were never declared.
        overrides = dict(node._parameter_overrides)
        for name, declared in self._declared.items():
            self._values[name] = overrides[name].value if name in overrides else declared.default
            try:
                value = self._checked(name, self._values[name])
            except ParameterError:
                value = declared.default
            node.declare_parameter(name, value, _descriptor(declared), ignore_override=True)
        self._strangers = [name for name in overrides if not node.has_parameter(name)]
        node.add_on_set_parameters_callback(self._vet)

    def read(self, prefix: str = '') -> Any:
        """Return a group's present settings. Its fixed parameters are refused changes while `in_use`."""
        group = self._groups[prefix]
        values = {name: self._checked(prefix + name, self._values[prefix + name]) for name in group.parameters()}
        self.in_use.add(prefix)
        return group(**values)

    def refuse_misspellings(self) -> None:
        """Raise for a start-up parameter that resembles one of ours. Others may be meant for other nodes."""
        for name in self._strangers:
            if meant := [prefix + name for prefix in self.in_use if prefix + name in self._declared]:
                raise unknown_name('parameter', name, meant)
            ours = any(prefix and name.startswith(prefix) for prefix in self._groups)
            if ours or get_close_matches(name, self._declared, cutoff=0.75):
                raise unknown_name('parameter', name, self._declared)
        if unused := sorted({name.partition('.')[0] for name in self._strangers} - {'qos_overrides'}):
            self._node.get_logger().warning(f'this node has no parameter {", ".join(map(repr, unused))}')

    def _checked(self, name: str, value: Any) -> Any:
        declared = self._declared[name]
        # YAML turns a box into a list, a webcam's number into an integer, and the choice `true` into a boolean.
        if isinstance(value, bool) and str(value).lower() in declared.choices:
            value = str(value).lower()
        if isinstance(declared.default, str) and not isinstance(value, (str, bool, type(None))):
            value = str(value) if isinstance(value, (int, float)) else ','.join(map(str, value))
        return declared.checked(name, value)

    def _vet(self, changes: list[Any]) -> SetParametersResult:
        try:
            accepted = {one.name: self._checked(one.name, one.value) for one in changes if one.name in self._declared}
            for name, value in accepted.items():
                prefix = name[: name.find('.') + 1]
                if prefix in self.in_use and not self._declared[name].live and value != self._values[name]:
                    raise ParameterError(f'{name} is fixed while the node is configured: deactivate and clean up first')
        except ParameterError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._values.update(accepted)
        if self.in_use:
            self._on_live_change()
        return SetParametersResult(successful=True)


def _descriptor(declared: Parameter) -> ParameterDescriptor:
    # Dynamic typing lets `1` stand for `1.0`; types are checked against the declaration instead.
    descriptor = ParameterDescriptor(
        description=declared.description, additional_constraints=declared.allowed, dynamic_typing=True
    )
    if declared.bounds and isinstance(declared.default, int):
        low, high = map(int, declared.bounds)
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    elif declared.bounds:
        least, most = map(float, declared.bounds)
        descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
