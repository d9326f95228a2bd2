"""The parameters of `fusion`."""

from dataclasses import dataclass

from visual_trackers.core.parameters import parameter
from visual_trackers.core.tracker import TrackerConfig
from visual_trackers.trackers.fusion.weights import load_weights


@dataclass(frozen=True)
class FusionConfig(TrackerConfig):
    """The window, the weight of each part, and thresholds on the evidence, which is in log odds."""

    weights: str = parameter('', 'A file from `visual-trackers fit`. Empty: the shipped weights.')
    window: float = parameter(3.6, 'Side of the search window, in target sizes.', (2.5, 6))
    cells: int = parameter(28, 'Working resolution: cells along a side of a square window.', (20, 100))
    rehearsals: int = parameter(30, 'Earlier windows that the filter keeps learning from.', (0, 200))
    colour_weight: float = parameter(1.0, "Weight of colour's response where it separates well.", (0, 5))
    co_teaching: float = parameter(3.0, 'Extra weight of background that fools the other response.', (0, 5))
    aspect_gain: float = parameter(1.0, 'Share of an estimated change of shape that is applied.', (0, 1.5))
    angle_gain: float = parameter(0.5, "Share of an estimated turn that is applied, beside the camera's roll.", (0, 1))
    outline_gain: float = parameter(0.35, "How fast the box's edges move to a clear outline.", (0, 1))
    momentum: float = parameter(0.78, 'Share of the recent velocity that is expected to go on.', (0, 1), live=True)
    distance_penalty: float = parameter(0.51, 'Share of a response that is lost far from the expected place.', (0, 1))
    templates: int = parameter(60, 'Most views of the target remembered, and most distractors.', (1, 1000))
    learn_threshold: float = parameter(
        0.0, 'Evidence below which the target is uncertain, and nothing is learned.', (-20, 20), live=True
    )
    lost_threshold: float = parameter(-0.8, 'Running evidence below which the target is lost.', (-20, 20), live=True)
    found_threshold: float = parameter(
        0.0, 'Evidence that a lost target needs, on each frame of its probation.', (-20, 20), live=True
    )
    least_confidence: float = parameter(0.15, 'Confidence below which the target is lost.', (0, 1), live=True)
    search_windows: int = parameter(
        5, 'Windows searched in each frame of a loss. A brief doubt gets two in five.', (0, 500), live=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weights:
            load_weights(self.weights)  # So that a bad file is refused before there is a target.
