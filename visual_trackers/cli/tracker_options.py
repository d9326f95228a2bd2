"""The options that choose trackers and set their parameters."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from visual_trackers.core.errors import ParameterError, unknown_name
from visual_trackers.trackers import DEFAULT_TRACKER, TRACKER_NAMES, config_type


def add_tracker_options(parser: argparse.ArgumentParser, several: bool) -> None:
    """Add --tracker, --set and --config."""
    names = ', '.join(TRACKER_NAMES)
    parser.add_argument('--tracker', action='extend', nargs='+' if several else 1, metavar='NAME', help=names)
    parser.add_argument(
        '--set', action='append', default=[], metavar='NAME=VALUE', help='a parameter; kcf.NAME sets it for kcf alone'
    )
    parser.add_argument('--config', type=Path, metavar='YAML', help="a parameter file, such as the node's")


def chosen_trackers(
    options: argparse.Namespace, default: Sequence[str] = (DEFAULT_TRACKER,)
) -> dict[str, dict[str, Any]]:
    """Return each chosen tracker's parameters. `--set` beats the file, and `--tracker` the file's choice."""
    in_file: dict[str, str] = {}
    for_ros = False
    if options.config:
        from visual_trackers.media.config_file import read_config

        in_file, for_ros = read_config(options.config)
    named_in_file = [in_file.pop('tracker')] if 'tracker' in in_file else None
    chosen: dict[str, dict[str, Any]] = {name: {} for name in options.tracker or named_in_file or default}
    undotted = {name for tracker in chosen for name in config_type(tracker).parameters()}
    for name, text in in_file.items():
        # The rest of a node's file is about topics and timing. A method's parameter needs its prefix there.
        if not for_ros or ('.' in name and not name.startswith('qos_overrides.')):
            _assign(chosen, name, text)
        elif name in undotted:
            raise unknown_name('parameter', name, [f'{tracker}.{name}' for tracker in chosen])
    for name, text in map(split_setting, options.set):
        if not _assign(chosen, name, text):
            raise ParameterError(f'{name} is for a tracker that was not chosen')
    return chosen


def split_setting(setting: str) -> tuple[str, str]:
    """Return the name and the value of a `--set`."""
    name, equals, text = setting.partition('=')
    if not equals:
        raise ParameterError(f'--set takes NAME=VALUE, not {setting!r}')
    return name.strip(), text.strip()


def _assign(chosen: dict[str, dict[str, Any]], full_name: str, text: str) -> bool:
    """Set a parameter on the chosen trackers that have it, and say whether there were any."""
    prefix, _, name = full_name.rpartition('.')
    declared = {tracker: config_type(tracker).parameters() for tracker in ([prefix] if prefix else chosen)}
    values = {tracker: known[name].parsed(full_name, text) for tracker, known in declared.items() if name in known}
    if not values:
        raise unknown_name('parameter', name, {name for known in declared.values() for name in known})
    for tracker in values.keys() & chosen.keys():
        chosen[tracker][name] = values[tracker]
    return bool(values.keys() & chosen.keys())
