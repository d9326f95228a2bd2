"""Which candidate goes to the target."""

import math
from collections.abc import Sequence

from visual_trackers.core.box import Box
from visual_trackers.core.observation import SAME_OBJECT_IOU
from visual_trackers.trackers.fusion.candidates import Candidate, Prediction
from visual_trackers.trackers.parts.geometry import BoxBounds

APART_IOU = 0.15
_IMPOSSIBLE = -20.0


def associate(
    prediction: Prediction, candidates: list[Candidate], others: Sequence[Box], bounds: BoxBounds
) -> tuple[Candidate, float]:
    """Return the first of the candidates that is free, and its odds against all else: nobody, or another candidate."""

    def is_free(one: Candidate) -> bool:
        box = one.sighting.box
        if one.peak.swept or bounds.has_left(box) or any(box.iou(other) > SAME_OBJECT_IOU for other in others):
            return False
        # Where the target is expected on a distractor, only the cues can tell which is in front.
        return box.iou(prediction.motion.expected) >= APART_IOU or not prediction.distractors.has(one.sighting)

    free = filter(is_free, candidates)
    if (best := next(free, None)) is None:
        return candidates[0], _IMPOSSIBLE
    rival = next((one.evidence for one in free if one.sighting.box.iou(best.sighting.box) < APART_IOU), _IMPOSSIBLE)
    return best, best.evidence - math.log1p(math.exp(min(rival, 50)))
