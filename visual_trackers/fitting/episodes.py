"""Running `fusion` on labelled frames, and recording its candidates with the truth about each."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, as_frame
from visual_trackers.core.observation import Observation
from visual_trackers.evaluation.metrics import ASTRAY_IOU, Run
from visual_trackers.fitting.moves import Shot
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.cues import CUES
from visual_trackers.trackers.fusion.track import FusionTrack
from visual_trackers.trackers.fusion.weights import HISTORY, Weights

_ON_TARGET_IOU = 0.3
# Shares of the target that show. Between them, nobody can say whether it should be reported.
_VISIBLE, _HIDDEN = 0.55, 0.2
# Once the tracker has learned something else for this many frames, its cues describe that, and teach nothing.
_LONGEST_MISTAKE = 15
_FRAMES_TO_SWITCH = 5
_CONTENDERS = 4  # Wrong candidates below this rank are many, and teach little.
_NO_BOX = (math.nan,) * 4


class Episode(NamedTuple):
    """One run: candidates' cues and reported boxes' inputs, each row ending in its label; and how it went."""

    kind: str
    candidates: Array
    reports: Array
    run: Run
    wrong: float
    switched: bool


class Tally:
    """Scores any tracker's boxes against the shots, from the first one's box."""

    def __init__(self, first: Box) -> None:
        self._rows = [(*first, 1.0, *first, 1)]
        self._wrong = self._streak = self._longest = 0

    def add(self, shot: Shot, box: Box | None, confidence: float) -> None:
        """Take the result for the next shot."""
        labelled, visible = not math.isnan(shot.shown), shot.box is not None and shot.shown >= _VISIBLE
        astray = bool(box) and labelled and (_overlap(box, shot) < ASTRAY_IOU or shot.shown == 0)
        self._streak = self._streak + 1 if box and astray and any(box.iou(other) > 0.5 for other in shot.others) else 0
        self._wrong, self._longest = self._wrong + astray, max(self._longest, self._streak)
        scored = labelled and (visible or astray or shot.shown == 0)
        self._rows.append((*(box or _NO_BOX), confidence, *(shot.box if shot.box and visible else _NO_BOX), scored))

    def episode(
        self, kind: str, candidates: Sequence[Sequence[float]] = (), reports: Sequence[Sequence[float]] = ()
    ) -> Episode:
        """Return how the run went, with what was recorded of `fusion`."""
        table = np.array(self._rows)
        run = Run(
            np.arange(len(table)), table[:, :4], table[:, 4], np.zeros(len(table)), table[:, 5:9], table[:, 9] > 0
        )
        return Episode(
            kind,
            np.array(candidates, np.float32).reshape(-1, len(CUES) + 2),
            np.array(reports, np.float32).reshape(-1, len(CUES) + len(HISTORY) + 1),
            run,
            self._wrong / len(table),
            self._longest >= _FRAMES_TO_SWITCH,
        )


def run_episode(kind: str, shots: Iterable[Shot], weights: Weights, config: FusionConfig) -> Episode:
    """Start on the first shot's box, and never restart."""
    frames = iter(shots)
    first = next(frames)
    assert first.box
    track = FusionTrack(config, as_frame(first.image), first.box, weights)
    candidates: list[tuple[float, ...]] = []
    reports: list[tuple[float, ...]] = []
    tally, mistaken = Tally(first.box), 0
    for shot in frames:
        observation = Observation(as_frame(shot.image))
        prediction, found = track.survey(observation)
        box, confidence, _, learning = track.commit(observation, prediction, found)
        if mistaken <= _LONGEST_MISTAKE and not found[0].carried:
            judged = ((one, _verdict(one.peak.box, shot)) for one in found)
            candidates += [
                (*one.cues, _is_costly(one.peak.box, shot), verdict)
                for rank, (one, verdict) in enumerate(judged)
                if verdict is not None and (verdict or rank < _CONTENDERS)
            ]
        tally.add(shot, box, confidence)
        if box and not math.isnan(shot.shown):
            overlap = _overlap(box, shot)
            reports.append((*track.confidence_inputs, overlap > 0.5 and shot.shown > 0))
            mistaken = (
                (mistaken + learning.learning) if _verdict(box, shot) is False else 0 if overlap > 0.5 else mistaken
            )
    return tally.episode(kind, candidates, reports)


def _overlap(box: Box | None, shot: Shot) -> float:
    return box.iou(shot.box) if box and shot.box else 0.0


def _is_costly(box: Box, shot: Shot) -> bool:
    """Say whether taking a box, if it is wrong, would mean leaving with a stranger or with what hides the target."""
    return shot.shown < _HIDDEN or any(box.iou(other) > _ON_TARGET_IOU for other in shot.others)


def _verdict(box: Box, shot: Shot) -> bool | None:
    """Say whether a box is on the target, or return None if the labels leave that open."""
    if math.isnan(shot.shown):
        return None
    own = _overlap(box, shot)
    other = max(map(box.iou, shot.others), default=0.0)
    if own < ASTRAY_IOU or shot.shown < _HIDDEN or (other > 0.5 and other > own + 0.2):
        return False
    return True if own > _ON_TARGET_IOU and own >= other and shot.shown >= _VISIBLE else None
