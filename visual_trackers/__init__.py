"""Follow one object through a video from a single box, on a CPU."""

from visual_trackers.core.box import Box
from visual_trackers.core.errors import BoxError, FileError, ImageError, InputError, ParameterError
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.trackers import TRACKER_NAMES, create_tracker

__all__ = [
    'TRACKER_NAMES',
    'Box',
    'BoxError',
    'Estimate',
    'FileError',
    'ImageError',
    'InputError',
    'Learning',
    'ParameterError',
    'State',
    'create_tracker',
]
