"""KCF: circulant kernel regression on HOG (Henriques, Caseiro, Martins, Batista: PAMI 2015), with scale."""

from dataclasses import dataclass

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.features.hog import CELL, CHANNELS, COMPACT_CHANNELS, hog
from visual_trackers.features.patches import sample_patch
from visual_trackers.trackers.parts.circulant import CirculantConfig, CirculantTrack
from visual_trackers.trackers.parts.size_filter import SizeFilter


@dataclass(frozen=True)
class KcfConfig(CirculantConfig):
    """KCF's defaults, and its scale search."""

    full_hog: bool = parameter(False, "Use all of the paper's 31 HOG channels, not just the 9 unsigned ones.")
    scale_step: float = parameter(1.12, 'Ratio between the sizes that are compared.', (1.01, 1.2))
    scale_learning_rate: float = parameter(0.02, 'Weight of each new frame in the scale model.', (0, 1), live=True)


class KcfTrack(CirculantTrack[KcfConfig]):
    """Follows a target's position and scale."""

    likeness_power = 0.5

    def __init__(self, config: KcfConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box, CHANNELS if config.full_hog else COMPACT_CHANNELS, CELL)
        self._scale = SizeFilter(frame, box, config.scale_step)

    def describe(self, frame: Frame, region: Box, patch: Array) -> Array:
        """Return HOG and brightness on 4-pixel cells."""
        features = np.empty((len(self._spectrum), patch.shape[1] // CELL, patch.shape[2] // CELL), np.float32)
        return hog(sample_patch(frame, region, patch), features)

    def refine(self, frame: Frame, box: Box) -> Box:
        """Estimate the scale, and learn from it."""
        return self._scale.resize(frame, box, self.config.scale_learning_rate)
