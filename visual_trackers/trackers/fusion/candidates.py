"""Candidates for the target on one frame: predicting, proposing and describing. Nothing here changes any state."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.trackers.fusion import distractors
from visual_trackers.trackers.fusion.appearance import appearances
from visual_trackers.trackers.fusion.distractors import Distractor, Sighting
from visual_trackers.trackers.fusion.identity import Identity
from visual_trackers.trackers.fusion.motion import Motion
from visual_trackers.trackers.fusion.scene import Scene
from visual_trackers.trackers.fusion.short_term import Peak, ShortTerm
from visual_trackers.trackers.fusion.templates import Templates
from visual_trackers.trackers.fusion.weights import Weights

_CLEARANCE_ZOOM = 1.6
_LONGEST_LOSS = 100  # Frames. A longer loss says no more.


class Prediction(NamedTuple):
    """The target, its distractors and the search box, moved on to a frame."""

    motion: Motion
    distractors: list[Distractor]
    search_box: Box
    scene: Scene
    frames_lost: int
    crossing: float
    frames_unsure: int


class Candidate(NamedTuple):
    """A peak with its appearance and cues, and the log odds that it is the target."""

    evidence: float
    peak: Peak
    sighting: Sighting
    cues: tuple[float, ...]


class Describer:
    """Asks each part of the tracker for its cues, and weighs them."""

    def __init__(self, frame: Frame, box: Box, parts: tuple[ShortTerm, Templates, Identity], weights: Weights) -> None:
        self._short_term, self._templates, self._identity = parts
        self._weights = weights
        # A first box may lie partly off the image, and that must not count against it.
        self._first_inside = (1.0, 1.0)
        self._first_inside = self._inside(frame, box)

    def describe(self, frame: Frame, prediction: Prediction, peaks: list[Peak]) -> list[Candidate]:
        """Return the peaks as candidates."""
        descriptors, signatures, contrasts = appearances(frame, [peak.box for peak in peaks])
        motion, camera = prediction.motion, prediction.scene.camera
        situation = (
            self._inside(frame, motion.expected)[0],
            math.log1p(min(prediction.frames_lost, _LONGEST_LOSS)),
            math.log1p(math.hypot(camera.dx, camera.dy) / motion.expected.side),
            camera.continuity,
            prediction.scene.familiar,
            prediction.scene.light_change,
            prediction.crossing,
            min(max(math.log(motion.expected.height / motion.expected.width), 0), 1),
            math.log1p(min(prediction.frames_unsure, _LONGEST_LOSS)),
        )
        sightings = [Sighting(peak.box, descriptors[row], signatures[row]) for row, peak in enumerate(peaks)]
        cues = [
            (
                *self._short_term.cues(peak),
                *templates,
                self._templates.detail(contrast),
                *identity,
                *distractors.cues(prediction.distractors, sighting, templates[3], self._identity.recent),
                *motion.cues(peak.box, prediction.frames_lost),
                *self._inside(frame, peak.box),
                *situation,
            )
            for peak, sighting, templates, identity, contrast in zip(
                peaks, sightings, self._templates.cues(descriptors), self._identity.cues(signatures), contrasts
            )
        ]
        network = self._weights.lost if prediction.frames_lost else self._weights.held
        return list(map(Candidate, network(np.array(cues)).tolist(), peaks, sightings, cues))

    def _inside(self, frame: Frame, box: Box) -> tuple[float, float]:
        """Return the shares of a box, and of a margin round it, that are on the image."""
        clear = box.scaled(_CLEARANCE_ZOOM, _CLEARANCE_ZOOM).share_inside(frame.width, frame.height)
        inside = 1.0 if clear == 1 else box.share_inside(frame.width, frame.height)
        return min(inside / self._first_inside[0], 1.0), min(clear / self._first_inside[1], 1.0)
