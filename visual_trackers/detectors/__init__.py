"""The static-camera detectors by name. A detector's module, and numba with it, loads on first use."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from visual_trackers.core.errors import unknown_name

if TYPE_CHECKING:
    from visual_trackers.detectors.base import Detector

# Name: its Detector class.
_METHODS = {'two_view': 'TwoViewDetector', 'progressive': 'ProgressiveDetector'}
DETECTOR_NAMES = tuple(_METHODS)


def detector_type(name: str) -> type[Detector[Any]]:
    """Return the class of a method, which has a `config_type`."""
    if name not in DETECTOR_NAMES:
        raise unknown_name('detector', name, DETECTOR_NAMES)
    method: type[Detector[Any]] = getattr(import_module(f'{__name__}.{name}.detector'), _METHODS[name])
    return method
