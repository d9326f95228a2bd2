"""Tracker parameters in YAML: the node's own parameter file, or a plain mapping."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from visual_trackers.core.errors import FileError
from visual_trackers.media.labels.tables import read_text

_MOST_CHARACTERS = 2**20
_DEEPEST_NESTING = 4


def read_config(path: Path) -> tuple[dict[str, str], bool]:
    """Return values as text under dotted names, and whether the file is a ROS parameter file."""
    text = read_text(path)
    if len(text) > _MOST_CHARACTERS:
        raise FileError(f'{path} is over 1 MB, too large for a parameter file')
    try:
        # Values stay text, because YAML 1.1 would take 1e-4 for a string and 010 for eight.
        document = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise FileError(f'{path} is not valid YAML: {" ".join(str(error).split())}') from None
    if not isinstance(document, dict):
        raise FileError(f'{path} should hold lines of the form "name: value"')
    values: dict[str, str] = {}
    for_ros = False
    for count, (name, value) in enumerate(_flattened(document, '', 0)):
        if count > 10_000 or value is None:
            raise FileError(f'{path} is nested too deeply or too widely for a parameter file')
        _, marker, name = name.rpartition('ros__parameters.')
        for_ros |= bool(marker)
        if values.setdefault(name, value) != value:
            raise FileError(f'{path} sets {name} to both {values[name]} and {value}')
    return values, for_ros


def _flattened(mapping: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, str | None]]:
    for name, value in mapping.items():
        if not isinstance(value, dict):
            yield prefix + name, value if isinstance(value, str) else '[a list]'
        elif depth > _DEEPEST_NESTING:
            yield name, None
        else:
            yield from _flattened(value, f'{prefix}{name}.', depth + 1)
