"""A learned target as a file, so that the search for it can go on after a restart."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

from visual_trackers.core.errors import FileError
from visual_trackers.core.tracker import CheckedTracker
from visual_trackers.media.model_file import read_model, refuse_empty_file, write_model
from visual_trackers.trackers import create_tracker, name_of

_KIND = 'target'


def save_target(tracker: CheckedTracker[Any], path: str | Path, label: str = '') -> None:
    """Save what a `fusion` or `tld` tracker has learned, with its parameters."""
    arrays = tracker.state_dict()
    header = {'tracker': name_of(tracker), 'label': label, 'parameters': dataclasses.asdict(tracker.config)}
    if (path := Path(path).expanduser()).suffix != '.npz':
        refuse_empty_file(path)
    write_model(path, _KIND, header, arrays)


def load_target(path: str | Path, only: str | None = None) -> tuple[CheckedTracker[Any], str]:
    """Return a tracker that is searching for a saved target, ready for `update`, and the target's label.

    With `only`, a target of any other tracker is refused.
    """
    with read_model(Path(path).expanduser(), _KIND) as (header, archive):
        if only not in (None, header['tracker']):
            raise FileError(f'it was learned by {header["tracker"]}, not by {only}')
        tracker = create_tracker(header['tracker'], **_migrated(header['tracker'], header['parameters']))
        tracker.load_state_dict(archive)
        return tracker, str(header['label'])


def _migrated(name: str, parameters: dict[str, Any]) -> dict[str, Any]:
    """Drop those of `fusion`'s parameters that meant something else when an older file was written."""
    # Each ending changed its meaning when the parameter beside it was added.
    outdated = tuple(
        ending for ending, since in (('_threshold', 'weights'), ('_gain', 'angle_gain')) if since not in parameters
    )
    return {key: value for key, value in dict(parameters).items() if not (name == 'fusion' and key.endswith(outdated))}
