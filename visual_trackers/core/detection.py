"""What a detector says about one object."""

from typing import NamedTuple

from visual_trackers.core.box import Box


class Detection(NamedTuple):
    """A box, a score from 0 to 1, and the name of its class."""

    box: Box
    score: float
    label: str
