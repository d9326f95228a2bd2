"""Other people's trackers behind our interface, at their default settings. A peer's score is its confidence."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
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
from visual_trackers.core.tracker import Tracker
from visual_trackers.evaluation.contenders import Follower, LiveFollower
from visual_trackers.evaluation.nanotrack import NanoTrack, import_openvino
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.media.sources.source import StampedFrame

_OPENCV_FACTORIES = {
    'cv-mosse': 'legacy.TrackerMOSSE_create',
    'cv-kcf': 'TrackerKCF_create',
    'cv-csrt': 'TrackerCSRT_create',
    'cv-mil': 'TrackerMIL_create',
    'cv-tld': 'legacy.TrackerTLD_create',
    'cv-medianflow': 'legacy.TrackerMedianFlow_create',
    'cv-nano': 'TrackerNano_create',
}
PEER_NAMES = (*_OPENCV_FACTORIES, 'nano3', 'dlib')
SCORING_PEERS = ('cv-nano', 'nano3', 'dlib')
_HALF_SURE_PSR = 10
_NO_LEARNING = Learning(False, 0, 0, 0, {})
_LOST = Estimate(None, 0.0, State.LOST, _NO_LEARNING)


@dataclass(frozen=True)
class Peer:
    """A peer by name. NanoTrack needs the folder of its two ONNX files."""

    name: str
    models: Path | None = None

    def describe(self) -> Mapping[str, Any]:
        """Return the library's version."""
        if self.name == 'nano3':
            return {'version': import_openvino().__version__}
        return {'version': import_module('dlib' if self.name == 'dlib' else 'cv2').__version__}

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Create the tracker."""
        return _PeerFollower(self.create())

    def create(self) -> Tracker:
        """Create the tracker, or say what to install."""
        if self.name == 'nano3':
            return _NanoTracker(NanoTrack(*self._files('--nanotrack3')))
        if self.name == 'dlib':
            try:
                return _DlibTracker(import_module('dlib'))
            except ImportError:
                raise InputError('dlib is not installed: pip install dlib') from None
        try:
            factory = attrgetter(_OPENCV_FACTORIES[self.name])(cv2)
        except AttributeError:
            raise InputError(f'{self.name} needs opencv-contrib-python in place of opencv-python') from None
        if self.name != 'cv-nano':
            return _OpenCvTracker(factory(), scoring=False)
        parameters = cv2.TrackerNano_Params()
        parameters.backbone, parameters.neckhead = map(str, self._files('--nanotrack'))
        return _OpenCvTracker(factory(parameters), scoring=True)

    def _files(self, option: str) -> Iterator[Path]:
        for pattern in ('*backbone*.onnx', '*head*.onnx'):
            if not (files := sorted(self.models.glob(pattern)) if self.models else []):
                raise InputError(f'{self.name} needs {option}, naming a folder that holds {pattern}')
            yield files[0]


class _PeerFollower(LiveFollower):
    def step(self, stamped: StampedFrame, first_box: Box) -> tuple[Estimate, float]:
        """Decode the whole image first, so that this is not timed."""
        return super().step(stamped._replace(frame=as_frame(_bgr(stamped.frame))), first_box)


class _NanoTracker:
    def __init__(self, tracker: NanoTrack) -> None:
        self._tracker = tracker

    def init(self, image: Array | Frame, box: Iterable[float], stamp: float | None = None) -> None:
        self._tracker.start(_bgr(image), Box(*box))

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        return Estimate(*self._tracker.follow(_bgr(image)), State.TRACKING, _NO_LEARNING)


class _OpenCvTracker:
    def __init__(self, tracker: Any, scoring: bool) -> None:
        self._tracker, self._scoring = tracker, scoring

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
        if not found or min(box[2:]) <= 0:
            return _LOST
        return Estimate(
            Box(*box), self._tracker.getTrackingScore() if self._scoring else 1.0, State.TRACKING, _NO_LEARNING
        )


class _DlibTracker:
    def __init__(self, dlib: Any) -> None:
        self._dlib = dlib
        self._tracker = dlib.correlation_tracker()

    def init(self, image: Array | Frame, box: Iterable[float], stamp: float | None = None) -> None:
        x, y, width, height = box
        self._tracker.start_track(_bgr(image), self._dlib.drectangle(x, y, x + width, y + height))

    def update(self, image: Array | Frame, stamp: float | None = None) -> Estimate:
        psr = max(0.0, self._tracker.update(_bgr(image)))
        place = self._tracker.get_position()
        box = Box(place.left(), place.top(), place.right() - place.left(), place.bottom() - place.top())
        return Estimate(box, psr / (psr + _HALF_SURE_PSR), State.TRACKING, _NO_LEARNING)


def _bgr(image: Array | Frame) -> Array:
    frame = as_frame(image)
    return frame.to_array() if frame.channels == 3 else cv2.cvtColor(frame.to_array(), cv2.COLOR_GRAY2BGR)
