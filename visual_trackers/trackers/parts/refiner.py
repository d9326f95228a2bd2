"""Improving a classifier's coarse match with the aligner and the scale filter."""

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.trackers.parts.additions import Aligned
from visual_trackers.trackers.parts.aligner import Aligner
from visual_trackers.trackers.parts.size_filter import SizeFilter


class Refiner:
    """Runs those of the two that are switched on. `step`, `rate` and `gain` are the scale filter's."""

    def __init__(self, config: Aligned, frame: Frame, box: Box, step: float, rate: float, gain: float = 1.0) -> None:
        self._aligner = Aligner(frame, box) if config.aligner else None
        self._scale = SizeFilter(frame, box, step) if config.scale_filter else None
        self._rate, self._gain = rate, gain

    def refine(self, frame: Frame, box: Box, resize: bool = True) -> Box:
        """Return the improved box, and learn from it."""
        if self._aligner:
            box = self._aligner.align(frame, box)
        if self._scale and resize:
            box = self._scale.resize(frame, box, self._rate, self._gain)
        if self._aligner:
            self._aligner.learn(frame, box)
        return box
