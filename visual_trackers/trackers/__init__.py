"""The trackers by name. A tracker's module, and numba with it, loads on first use."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from visual_trackers.core.errors import ParameterError, unknown_name

if TYPE_CHECKING:
    from visual_trackers.core.tracker import CheckedTracker, TrackerConfig

# Name: module, its Track class and its config class.
_METHODS = {
    'csk': ('csk', 'CskTrack', 'CskConfig'),
    'kcf': ('kcf', 'KcfTrack', 'KcfConfig'),
    'ct': ('ct', 'CtTrack', 'CtConfig'),
    'tld': ('tld.track', 'TldTrack', 'TldConfig'),
    'srml': ('srml', 'SrmlTrack', 'SrmlConfig'),
    'cotrack': ('cotrack', 'CotrackTrack', 'CotrackConfig'),
    'fusion': ('fusion.track', 'FusionTrack', 'FusionConfig'),
}
TRACKER_NAMES = tuple(_METHODS)
DEFAULT_TRACKER = 'fusion'


def create_tracker(name: str = DEFAULT_TRACKER, **parameters: Any) -> CheckedTracker[Any]:
    """Create a tracker by name, with any parameters that should differ from the defaults."""
    from visual_trackers.core.tracker import CheckedTracker

    method, config = _load(name)
    return CheckedTracker(method, config.from_values(parameters))


def config_type(name: str) -> type[TrackerConfig]:
    """Return the dataclass that declares a tracker's parameters."""
    config: type[TrackerConfig] = _load(name)[1]
    return config


def paper_parameters(name: str) -> dict[str, Any]:
    """Return the parameters with which a tracker follows its paper, without our additions."""
    if not (values := config_type(name).PAPER):
        raise ParameterError(f'{name} is our own method, and has no paper to follow')
    return dict(values)


def name_of(tracker: CheckedTracker[Any]) -> str:
    """Return the name by which a tracker was created."""
    return next(name for name, (_, _, config) in _METHODS.items() if config == type(tracker.config).__name__)


@cache
def warm_up(name: str) -> None:
    """Compile or load every kernel of a tracker, so that no real frame waits for the compiler."""
    import numpy as np

    world = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8).repeat(6, axis=0).repeat(6, axis=1)
    held = [world[:, shift : shift + 160] for shift in range(12)]
    tracker = create_tracker(name)
    tracker.init(held[0], (60, 40, 40, 40))
    for image in (*held, *[held[0][::-1]] * 5, *[held[0] * 0] * 5, *held[:-6:-1]):
        tracker.update(image)


def _load(name: str) -> tuple[Any, Any]:
    if name not in TRACKER_NAMES:
        raise unknown_name('tracker', name, TRACKER_NAMES)
    module_name, method, config = _METHODS[name]
    module = import_module(f'{__name__}.{module_name}')
    return getattr(module, method), getattr(module, config)
