"""When a glance will do: the response alone, without the cues and the refinement that cost half of a frame."""

from __future__ import annotations

from typing import NamedTuple

from visual_trackers.trackers.fusion.candidates import Candidate, Prediction
from visual_trackers.trackers.fusion.cues import PLACES
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.short_term import Look, ShortTerm

_MOST_IN_A_ROW = 3
_LEAST_HEIGHT = 0.8  # A share of the height of the last peak that was described.
_MOST_SECOND = 0.6  # A share of the peak's own height.
_MOST_CROSSING = 0.2
_PERSON_TALLNESS = 0.6  # Glances double the switches in a crowd, where the neighbours must be watched on every frame.
# A box that refinement still moves by more than this is changing, or being drawn off by the background.
_SETTLED_IOU, _SETTLED_TURN = 0.96, 0.015


class Glances(NamedTuple):
    """The `last` candidate that was described, if it was sure and settled, and the glances `taken` since."""

    last: Candidate | None = None
    taken: int = 0

    def carried(self, prediction: Prediction, short_term: ShortTerm, look: Look) -> Candidate | None:
        """Give the last candidate's cues and evidence to the highest peak, unless anything calls for new ones."""
        if not self.last or self.taken >= _MOST_IN_A_ROW or prediction.scene.cut or prediction.frame.depth:
            return None
        evidence, described, sighting, cues, outline, reading, _ = self.last
        peak = short_term.highest(look)
        rivalled = peak.second > _MOST_SECOND * peak.height or prediction.crossing > _MOST_CROSSING
        if rivalled or peak.height < _LEAST_HEIGHT * described.height:
            return None
        response = short_term.filter.cues(peak.maps.shape, peak.dx, peak.dy)
        cues = response + cues[len(response) :]
        return Candidate(evidence, peak, sighting._replace(box=peak.box), cues, outline, reading, carried=True)

    def after(self, best: Candidate, evidence: float, refined: Pose) -> Glances:
        """Take a frame on which the target was sure."""
        if best.carried:
            return Glances(self.last, self.taken + 1)
        box, angle = best.peak.pose
        settled = refined.box.iou(box) > _SETTLED_IOU and abs(refined.angle - angle) < _SETTLED_TURN
        return Glances(
            best._replace(evidence=evidence) if settled and best.cues[PLACES['tallness']] < _PERSON_TALLNESS else None
        )
