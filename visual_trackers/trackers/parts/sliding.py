"""What SRML and Co-Tracking share: they score a grid of candidates, then estimate the scale."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.trackers.parts.additions import NO_ADDITIONS, Aligned
from visual_trackers.trackers.parts.candidates import CandidateGrid
from visual_trackers.trackers.parts.local import NEVER_LOST, LocalConfig, LocalTrack
from visual_trackers.trackers.parts.refiner import Refiner

_POSITIVE_GAP = 3
_SCALE_STEP = 1.15
_SCALE_RATE = 0.021
_LIKENESS_POWER = 0.7


@dataclass(frozen=True)
class SlidingConfig(Aligned, LocalConfig):
    """The search and the store of samples."""

    PAPER = NEVER_LOST | NO_ADDITIONS

    search_radius: float = parameter(0.8, 'How far the target may move in a frame, in target sizes.', (0.6, 2))
    positives: int = parameter(24, 'Most samples of the target held.', (4, 500))
    negatives: int = parameter(60, 'Most samples of the background held.', (20, 1000))
    distractors: int = parameter(3, 'Negatives mined in each frame.', (1, 10), live=True)


SlidingConfigT = TypeVar('SlidingConfigT', bound=SlidingConfig)


class SlidingTrack(LocalTrack[SlidingConfigT]):
    """Holds the grid, the aligner and the scale filter."""

    uses_blas = True

    def __init__(self, config: SlidingConfigT, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box, _LIKENESS_POWER * config.likeness_check)
        self.grid = CandidateGrid(box, config.search_radius)
        self._refiner = Refiner(config, frame, box, _SCALE_STEP, _SCALE_RATE)

    @property
    def wants_positive(self) -> bool:
        """Whether to store this frame's match. Skipping some lets the store reach further back."""
        return self.updates < 2 * _POSITIVE_GAP or self.updates % _POSITIVE_GAP == 0

    def refine(self, frame: Frame, box: Box) -> Box:
        """Align the box to its pixels, and estimate the scale."""
        return self._refiner.refine(frame, box)
