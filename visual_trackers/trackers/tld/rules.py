"""TLD's thresholds: those that we tuned, and those of the authors' code."""

import math
from typing import NamedTuple


class Rules(NamedTuple):
    """Similarities are relative ones, from 0 to 1, and places are IoUs."""

    # Validation: a trajectory begins to teach, begins after a leap, goes on, and may fall below its usual level.
    similar_to_begin: float
    similar_elsewhere: float
    similar_to_go_on: float
    most_drop: float
    # Reporting, and keeping the flow alive. The border may cut a find, and a part is easily mistaken.
    similar_at_border: float
    least_correlation: float
    similar_to_flow_on: float
    penalty_a_frame: float
    early_share: float
    # The integrator.
    near_place: float
    same_place: float
    jump_margin: float
    lone_margin: float
    flow_weight: float
    # The cascade and the experts.
    variance_share: float
    most_windows: int
    most_windows_lost: int
    learning_margin: float
    known_background: float
    far_overlap: float
    neighbours: int


TUNED = Rules(
    similar_to_begin=0.551,
    similar_elsewhere=0.6,
    similar_to_go_on=0.485,
    most_drop=0.07,
    similar_at_border=0.75,
    least_correlation=0.22,
    similar_to_flow_on=0.31,
    penalty_a_frame=0.001,
    early_share=0.3,
    near_place=0.5,
    same_place=0.62,
    jump_margin=0.024,
    lone_margin=0.043,
    flow_weight=2.8,
    variance_share=0.3,
    most_windows=12,
    most_windows_lost=40,
    learning_margin=0.05,
    known_background=0.414,
    far_overlap=0.15,
    neighbours=2,
)
PUBLISHED = Rules(
    similar_to_begin=0.7,
    similar_elsewhere=0.7,
    similar_to_go_on=0.5,
    most_drop=math.inf,
    similar_at_border=0.0,
    least_correlation=-math.inf,
    similar_to_flow_on=0.0,
    penalty_a_frame=0.0,
    early_share=1.0,
    near_place=0.7,
    same_place=0.5,
    jump_margin=0.0,
    lone_margin=1.0,
    flow_weight=10.0,
    variance_share=0.5,
    most_windows=100,
    most_windows_lost=100,
    learning_margin=0.0,
    known_background=0.5,
    far_overlap=0.2,
    neighbours=0,
)
