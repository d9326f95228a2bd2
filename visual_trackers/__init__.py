"""Follow one object through a video from a single box, on a CPU."""

from typing import TYPE_CHECKING, Any

from visual_trackers.core.box import Box
from visual_trackers.core.errors import BoxError, FileError, ImageError, InputError, ParameterError
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.trackers import TRACKER_NAMES, create_tracker, paper_parameters

if TYPE_CHECKING:
    from visual_trackers.trackers.multi import MultiTracker

__all__ = [
    'TRACKER_NAMES',
    'Box',
    'BoxError',
    'Estimate',
    'FileError',
    'ImageError',
    'InputError',
    'Learning',
    'MultiTracker',
    'ParameterError',
    'State',
    'create_tracker',
    'paper_parameters',
]


def __getattr__(name: str) -> Any:
    """Load `MultiTracker`, and NumPy with it, on first use."""
    if name == 'MultiTracker':
        from visual_trackers.trackers.multi import MultiTracker

        return MultiTracker
    raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
