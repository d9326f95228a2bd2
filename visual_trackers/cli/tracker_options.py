"""The options that choose trackers and set their parameters."""

import argparse
from collections.abc import Sequence
from typing import Any

from visual_trackers.cli.console import user_path
from visual_trackers.core.errors import ParameterError, unknown_name
from visual_trackers.trackers import DEFAULT_TRACKER, TRACKER_NAMES, config_type, paper_parameters

_MOST_SETTINGS = 100


def add_tracker_options(parser: argparse.ArgumentParser, several: bool) -> None:
    """Add --tracker, --set and --config."""
    names = ', '.join(TRACKER_NAMES)
    parser.add_argument(
        '--tracker',
        action='extend',
        nargs='+' if several else 1,
        metavar='NAME',
        help=f'{names}; kcf:cells=20,window=3 is one setting of kcf, and kcf:paper follows its paper',
    )
    parser.add_argument(
        '--set', action='append', default=[], metavar='NAME=VALUE', help='a parameter; kcf.NAME sets it for kcf alone'
    )
    parser.add_argument('--config', type=user_path, metavar='YAML', help="a parameter file, such as the node's")
    parser.set_defaults(sweep=[])
    if several:
        parser.add_argument('--sweep', action='append', metavar='NAME=A,B,C', help='run each of these values')


def chosen_trackers(
    options: argparse.Namespace, default: Sequence[str] = (DEFAULT_TRACKER,)
) -> dict[str, dict[str, Any]]:
    """Return the parameters of each chosen setting, under a name such as `kcf` or `kcf:cells=20`.

    A setting's own values beat `--set`, which beats the file. `--tracker` beats the file's choice.
    """
    in_file: dict[str, str] = {}
    for_ros = False
    if options.config:
        from visual_trackers.media.config_file import read_config

        in_file, for_ros = read_config(options.config)
    named_in_file = [in_file.pop('tracker')] if 'tracker' in in_file else None
    names = list(options.tracker or named_in_file or default)
    chosen: dict[str, dict[str, Any]] = {name.partition(':')[0]: {} for name in names}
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
    for sweep in options.sweep:
        names = _swept(names, *split_setting(sweep))
    return {name: _setting(name, chosen) for name in names}


def _swept(names: list[str], full_name: str, text: str) -> list[str]:
    """Replace each setting whose tracker has the parameter by one for each value."""
    values, parameter = text.replace(',', ' ').split(), full_name.rpartition('.')[2]
    reached: dict[str, dict[str, Any]] = {name.partition(':')[0]: {} for name in names}
    if not _assign(reached, full_name, values[0] if values else ''):
        raise ParameterError(f'{full_name} is for a tracker that was not chosen')
    swept = []
    for name in names:
        variants = [f'{name}{"," if ":" in name else ":"}{parameter}={value}' for value in values]
        swept += variants if reached[name.partition(':')[0]] else [name]
    if len(swept) > _MOST_SETTINGS:
        raise ParameterError(f'that sweep makes {len(swept)} settings; the limit is {_MOST_SETTINGS}')
    return swept


def _setting(name: str, shared: dict[str, dict[str, Any]]) -> dict[str, Any]:
    method, _, own = name.partition(':')
    setting = {method: dict(shared[method])}
    for assignment in filter(None, own.split(',')):
        if assignment == 'paper':
            setting[method] = paper_parameters(method) | setting[method]
        else:
            _assign(setting, *split_setting(assignment))
    return setting[method]


def split_setting(setting: str) -> tuple[str, str]:
    """Return the name and the value of a `--set`."""
    name, equals, text = setting.partition('=')
    if not equals:
        raise ParameterError(f'a parameter is set as NAME=VALUE, not {setting!r}')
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
