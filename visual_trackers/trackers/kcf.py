"""KCF: circulant kernel regression on HOG (Henriques, Caseiro, Martins, Batista: PAMI 2015), with scale."""

from dataclasses import dataclass

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.features.hog import CELL, CHANNELS, COMPACT_CHANNELS, UNSIGNED_BINS, hog
from visual_trackers.features.patches import sample_patch
from visual_trackers.trackers.parts.additions import Checked
from visual_trackers.trackers.parts.circulant import CirculantConfig, CirculantTrack
from visual_trackers.trackers.parts.local import NEVER_LOST
from visual_trackers.trackers.parts.size_filter import SizeFilter

_LIKENESS_POWER = 0.5


@dataclass(frozen=True)
class KcfConfig(Checked, CirculantConfig):
    """KCF's defaults, and its scale search."""

    PAPER = NEVER_LOST | {
        'as_published': True,
        'scale_filter': False,
        'likeness_check': False,
        'full_hog': True,
        'learning_rate': 0.02,
    }

    full_hog: bool = parameter(False, "Use all of the paper's 31 HOG channels, not just the 9 unsigned ones.")
    scale_step: float = parameter(1.12, 'Ratio between the sizes that are compared.', (1.01, 1.2))
    scale_learning_rate: float = parameter(0.02, 'Weight of each new frame in the scale model.', (0, 1), live=True)


class KcfTrack(CirculantTrack[KcfConfig]):
    """Follows a target's position and scale."""

    def __init__(self, config: KcfConfig, frame: Frame, box: Box) -> None:
        channels = CHANNELS if config.full_hog else COMPACT_CHANNELS
        super().__init__(config, frame, box, channels, CELL, _LIKENESS_POWER * config.likeness_check)
        self._scale = SizeFilter(frame, box, config.scale_step) if config.scale_filter else None

    def describe(self, frame: Frame, region: Box, patch: Array) -> Array:
        """Return HOG on 4-pixel cells, with their brightness unless as published."""
        features = np.empty((len(self._spectrum), patch.shape[1] // CELL, patch.shape[2] // CELL), np.float32)
        hog(sample_patch(frame, region, patch), features)
        if self.config.as_published:
            features[UNSIGNED_BINS] = 0
        return features

    def refine(self, frame: Frame, box: Box) -> Box:
        """Estimate the scale, and learn from it."""
        return self._scale.resize(frame, box, self.config.scale_learning_rate) if self._scale else box
