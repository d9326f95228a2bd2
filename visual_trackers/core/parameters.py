"""Parameters, each declared once with its default, range and description."""

from __future__ import annotations

import dataclasses
import numbers
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from visual_trackers.core.errors import ParameterError, unknown_name

Value = bool | int | float | str
_V = TypeVar('_V', bool, int, float, str)
_S = TypeVar('_S', bound='Settings')
_KIND_NAMES = {bool: 'true or false', int: 'a whole number', float: 'a number', str: 'text'}


@dataclasses.dataclass(frozen=True)
class Parameter:
    """One declaration. ROS descriptors, `--set` and the docs' tables all derive from it."""

    default: Value
    description: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    live: bool = False

    @property
    def allowed(self) -> str:
        """The permitted values, in words."""
        if self.choices:
            return ', '.join(self.choices)
        if self.bounds:
            return '{:.10g} to {:.10g}'.format(*self.bounds)
        return _KIND_NAMES[type(self.default)]

    def checked(self, name: str, value: Any) -> Value:
        """Return the value as this parameter's type, or say what is wrong with it."""
        kind = type(self.default)
        accepted = {int: numbers.Integral, float: numbers.Real}.get(kind, kind)
        if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
            raise ParameterError(f'{name} must be {_KIND_NAMES[kind]}, not {value!r}')
        return self._within_range(name, value)

    def parsed(self, name: str, text: str) -> Value:
        """Read the value from text typed on a command line."""
        kind = type(self.default)
        try:
            value = {'true': True, 'false': False}[text.lower()] if kind is bool else kind(text)
        except (KeyError, ValueError):
            value = text
        return self.checked(name, value)

    def _within_range(self, name: str, value: Any) -> Value:
        if self.choices and value not in self.choices:
            raise unknown_name(name, value, self.choices)
        if self.bounds and not self.bounds[0] <= value <= self.bounds[1]:
            raise ParameterError(f'{name} must be from {self.allowed}, not {value!r}')
        return type(self.default)(value)


def parameter(
    default: _V,
    description: str,
    bounds: tuple[float, float] | None = None,
    *,
    choices: tuple[str, ...] = (),
    live: bool = False,
) -> _V:
    """Declare a field of a `Settings` dataclass. A `live` one may change in a running node."""
    declared = Parameter(default, description, bounds, choices, live)
    return dataclasses.field(default=default, metadata={'parameter': declared})


@dataclasses.dataclass(frozen=True)
class Settings:
    """A frozen group of checked parameters. A subclass changes a default with `name: type = value`."""

    def __post_init__(self) -> None:
        for name, declared in self.parameters().items():
            object.__setattr__(self, name, declared.checked(name, getattr(self, name)))

    @classmethod
    @cache
    def parameters(cls) -> Mapping[str, Parameter]:
        """Return every declaration by name, with this class's defaults."""
        found: dict[str, Parameter] = {}
        for base in reversed(cls.__mro__):
            for field in dataclasses.fields(base) if dataclasses.is_dataclass(base) else ():
                declared = field.metadata.get('parameter') or found[field.name]
                found[field.name] = dataclasses.replace(declared, default=field.default)
        return found

    @classmethod
    def from_values(cls: type[_S], values: Mapping[str, Any]) -> _S:
        """Build the settings from values by name, refusing names that are not declared."""
        for name in values:
            if name not in cls.parameters():
                raise unknown_name('parameter', name, cls.parameters())
        return cls(**values)
