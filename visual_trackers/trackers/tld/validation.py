"""The two papers' rules for when a trajectory is trusted to teach the detector."""

import math
from collections import deque
from collections.abc import Callable

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.thumbnails import thumbnail
from visual_trackers.trackers.tld.config import TldConfig
from visual_trackers.trackers.tld.experts import TrainingSet

_FIRST_PATCH_CORRELATION = 0.8
_LONGEST_WAIT = 40
_LEAP = 2.0  # Sides. A leap is how a look-alike gets into the model.
_USUAL_RATE = 0.05
_FIRST_USUAL = 0.53
_MOST_USUAL = 0.65


class Validation:
    """`first_patch` (CVPR 2010): training sets wait until the tracked patch correlates with the first one by over 80%.

    `similarity` (PAMI 2012): a trajectory that once matched the model well stays valid until it looks like background,
    or its likeness to the early templates drops suddenly, as when the flow slips onto an occluder.
    """

    def __init__(self, config: TldConfig, frame: Frame, first: Box) -> None:
        self.valid = True
        self.first_patch: Array = thumbnail(frame, first)
        self._rule, self._rules = config.validation, config.rules
        self._last, self.elsewhere = first, False
        self._usual = _FIRST_USUAL
        self._waiting: deque[TrainingSet] = deque(maxlen=_LONGEST_WAIT)

    def interrupt(self) -> None:
        """End the trajectory, discarding what was not validated."""
        self.valid = False
        self._waiting.clear()

    def approve(
        self, frame: Frame, box: Box, relative: float, conservative: float, samples: Callable[[], TrainingSet]
    ) -> list[TrainingSet]:
        """Extend the trajectory by a box of these similarities, and return what may now be learned."""
        if self._rule == 'first_patch':
            self.valid = bool(thumbnail(frame, box) @ self.first_patch > _FIRST_PATCH_CORRELATION)
            self._waiting.append(samples())
            return [self._waiting.popleft() for _ in range(len(self._waiting) * self.valid)]
        rules = self._rules
        going_on = relative > rules.similar_to_go_on and conservative > self._usual - rules.most_drop
        leapt = math.dist(box.centre, self._last.centre) > _LEAP * box.side
        self._last, self.elsewhere = box, leapt or (self.elsewhere and not self.valid)
        needed = rules.similar_elsewhere if self.elsewhere else rules.similar_to_begin
        self.valid = going_on if self.valid else conservative > needed
        self._usual += _USUAL_RATE * (min(conservative, _MOST_USUAL) - self._usual) * self.valid
        return [samples()] if self.valid else []
