"""OpenCV's and dlib's trackers behind our interface, at their default settings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

import cv2

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Array, Frame, as_frame
from visual_trackers.evaluation.contenders import Follower, LiveFollower
from visual_trackers.evaluation.sequences import LabelledSequence

_OPENCV_FACTORIES = {
    'cv-mosse': 'legacy.TrackerMOSSE_create',
    'cv-kcf': 'TrackerKCF_create',
    'cv-csrt': 'TrackerCSRT_create',
    'cv-mil': 'TrackerMIL_create',
    'cv-tld': 'legacy.TrackerTLD_create',
    'cv-medianflow': 'legacy.TrackerMedianFlow_create',
    'cv-nano': 'TrackerNano_create',
}
PEER_NAMES = (*_OPENCV_FACTORIES, 'dlib')
_NO_LEARNING = Learning(False, 0, 0, 0, {})
_LOST = Estimate(None, 0.0, State.LOST, _NO_LEARNING)


@dataclass(frozen=True)
class Peer:
    """A peer by name. NanoTrack needs the folder of its two ONNX files."""

    name: str
    models: Path | None = None

    def describe(self) -> Mapping[str, Any]:
        """Return the library's version."""
        return {'version': import_module('dlib' if self.name == 'dlib' else 'cv2').__version__}

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Create the tracker."""
        return LiveFollower(self.create())

    def create(self) -> _OpenCvTracker | _DlibTracker:
        """Create the tracker, or say what to install."""
        if self.name == 'dlib':
            try:
                return _DlibTracker(import_module('dlib'))
            except ImportError:
                raise InputError('dlib is not installed: pip install dlib') from None
        try:
            factory = attrgetter(_OPENCV_FACTORIES[self.name])(cv2)
        except AttributeError:
            raise InputError(f'{self.name} needs opencv-contrib-python in place of opencv-python') from None
        return _OpenCvTracker(factory(self._nano_parameters()) if self.name == 'cv-nano' else factory())

    def _nano_parameters(self) -> Any:
        parameters = cv2.TrackerNano_Params()
        for attribute, pattern in (('backbone', '*backbone*.onnx'), ('neckhead', '*head*.onnx')):
            if not (files := sorted(self.models.glob(pattern)) if self.models else []):
                raise InputError(f'cv-nano needs --nanotrack, naming a folder that holds {pattern}')
            setattr(parameters, attribute, str(files[0]))
        return parameters


class _OpenCvTracker:
    def __init__(self, tracker: Any) -> None:
        self._tracker = tracker

    def init(self, image: Array | Frame, box: Iterable[float], stamp: float | None = None) -> None:
        try:
            self._tracker.init(_bgr(image), tuple(round(value) for value in box))
        except cv2.error:
            self._tracker = None

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        try:
            found, box = self._tracker.update(_bgr(image)) if self._tracker else (False, ())
        except cv2.error:  # Several assert near the border; that counts as a loss.
            return _LOST
        return Estimate(Box(*box), 1.0, State.TRACKING, _NO_LEARNING) if found and min(box[2:]) > 0 else _LOST


class _DlibTracker:
    def __init__(self, dlib: Any) -> None:
        self._dlib = dlib
        self._tracker = dlib.correlation_tracker()

    def init(self, image: Array | Frame, box: Iterable[float], stamp: float | None = None) -> None:
        x, y, width, height = box
        self._tracker.start_track(_bgr(image), self._dlib.drectangle(x, y, x + width, y + height))

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        self._tracker.update(_bgr(image))
        place = self._tracker.get_position()
        box = Box(place.left(), place.top(), place.right() - place.left(), place.bottom() - place.top())
        return Estimate(box, 1.0, State.TRACKING, _NO_LEARNING)


def _bgr(image: Array | Frame) -> Array:
    frame = as_frame(image)
    return frame.to_array() if frame.channels == 3 else cv2.cvtColor(frame.to_array(), cv2.COLOR_GRAY2BGR)
