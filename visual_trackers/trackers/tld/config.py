"""TLD's parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

from visual_trackers.core.parameters import Value, parameter
from visual_trackers.core.tracker import TrackerConfig
from visual_trackers.trackers.parts.additions import Adapted, Scaled
from visual_trackers.trackers.tld.rules import PUBLISHED, TUNED, Rules


@dataclass(frozen=True)
class TldConfig(Adapted, Scaled, TrackerConfig):
    """The detector cascade, the validation of trajectories and the experts."""

    PAPER: ClassVar[Mapping[str, Value]] = {
        'as_published': True,
        'scale_filter': False,
        'fern_depth': 8,
        'detection_threshold': 0.65,
        'lost_threshold': 0.0,
        'found_threshold': 0.0,
        'templates': 500,
        'windows_held': 250000,
    }

    ferns: int = parameter(10, 'Number of ferns.', (1, 50))
    fern_depth: int = parameter(5, 'Binary patterns per fern, of 2 bits each.', (2, 8))
    fern_threshold: float = parameter(0.5, 'Mean posterior at which the ferns pass a window.', (0, 1))
    detection_threshold: float = parameter(0.579, 'Similarity at which a window is a detection.', (0.5, 1))
    lost_threshold: float = parameter(0.502, 'Similarity below which the target is reported lost.', (0, 1), live=True)
    found_threshold: float = parameter(0.613, 'Similarity that ends a loss.', (0, 1), live=True)
    templates: int = parameter(100, 'Most positive templates held, and most negative ones.', (2, 2000))
    windows_held: int = parameter(6000, 'Windows scanned per frame away from a held target.', (0, 10**8), live=True)
    windows_lost: int = parameter(250000, 'Windows scanned per frame while it is lost.', (1000, 10**8), live=True)
    validation: str = parameter(
        'similarity',
        "When a trajectory may teach: `first_patch` is the 2010 paper's rule, and `similarity` the 2012 one.",
        choices=('first_patch', 'similarity'),
    )
    experts: str = parameter('both', 'Which constraints correct the detector.', choices=('both', 'p', 'n', 'none'))

    @property
    def rules(self) -> Rules:
        """The thresholds that are not parameters."""
        return PUBLISHED if self.as_published else TUNED
