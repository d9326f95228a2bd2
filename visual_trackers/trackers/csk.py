"""CSK: circulant kernel regression on grey pixels (Henriques, Caseiro, Martins, Batista: ECCV 2012)."""

from dataclasses import dataclass

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.thumbnails import standardise
from visual_trackers.learning.fourier import Peak
from visual_trackers.trackers.parts.circulant import CirculantConfig, CirculantTrack
from visual_trackers.trackers.parts.local import NEVER_LOST


@dataclass(frozen=True)
class CskConfig(CirculantConfig):
    """CSK's defaults."""

    PAPER = NEVER_LOST | {
        'as_published': True,
        'window': 2.0,
        'kernel_sigma': 0.2,
        'regularisation': 0.01,
        'learning_rate': 0.075,
    }

    window: float = 2.3
    cells: int = 24
    label_width: float = 0.0625
    kernel_sigma: float = 0.165
    regularisation: float = 0.025
    learning_rate: float = 0.05
    learn_threshold: float = 0.37
    lost_threshold: float = 0.31
    found_threshold: float = 0.45


class CskTrack(CirculantTrack[CskConfig]):
    """Follows a target at a fixed size."""

    def __init__(self, config: CskConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box, channels=1, cell=1)

    def describe(self, frame: Frame, region: Box, patch: Array) -> Array:
        """Return grey pixels of a standard mean and contrast, or as published from -0.5 to 0.5."""
        sample_patch(frame, region, patch)
        if self.config.as_published:
            return patch / 255 - 0.5
        standardise(patch, 0.33, 9.0)
        return patch

    def score(self, peak: Peak) -> float:
        """Ask for a sharp peak too, since raw pixels correlate with almost anything."""
        return max(peak.height, 0.0) * peak.psr
