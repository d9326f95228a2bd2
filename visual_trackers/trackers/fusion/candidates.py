"""Candidates for the target on one frame: predicting, proposing and describing. Nothing here changes any state."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.trackers.fusion.appearance import appearances
from visual_trackers.trackers.fusion.distractors import Distractors, Sighting
from visual_trackers.trackers.fusion.memory import Memory
from visual_trackers.trackers.fusion.motion import Motion
from visual_trackers.trackers.fusion.outline import UNREAD, Outline, outlines_of, place_in
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.ranging import Ranging, Reading
from visual_trackers.trackers.fusion.scene import Scene
from visual_trackers.trackers.fusion.short_term import Peak, ShortTerm
from visual_trackers.trackers.fusion.weights import Weights

_CLEARANCE_ZOOM = 1.6
_CONTENDER = 0.55  # A peak below this share of the first one's height seldom wins, so its outline is not read.
_LONGEST_LOSS = 100  # Frames. A longer loss says no more.


class Prediction(NamedTuple):
    """A frame in the light that was learned, and the target, its distractors and the `focus` moved on to it.

    The focus is where the first window looks.
    """

    frame: Frame
    motion: Motion
    angle: float
    distractors: Distractors
    focus: Pose
    scene: Scene
    frames_lost: int
    crossing: float
    frames_unsure: int
    ranging: Ranging


class Candidate(NamedTuple):
    """A peak with its appearance and cues, and the log odds that it is the target. A glance has them `carried` over."""

    evidence: float
    peak: Peak
    sighting: Sighting
    cues: tuple[float, ...]
    outline: Outline
    reading: Reading
    carried: bool = False


class Describer:
    """Asks each part of the tracker for its cues, and weighs them."""

    def __init__(self, frame: Frame, box: Box, short_term: ShortTerm, memory: Memory, weights: Weights) -> None:
        self._short_term, self._templates, self._identity = short_term, memory.templates, memory.identity
        self._memory, self._weights = memory, weights
        # A first box may lie partly off the image, and that must not count against it.
        self._first_inside = (1.0, 1.0)
        self._first_inside = self._inside(frame, box)
        self.first_outline = self._outlines([short_term.first])[0]

    def describe(self, prediction: Prediction, peaks: list[Peak]) -> list[Candidate]:
        """Return one window's peaks, or the sweep's, as candidates."""
        frame, motion, camera = prediction.frame, prediction.motion, prediction.scene.camera
        descriptors, signatures, contrasts = appearances(frame, [peak.pose for peak in peaks])
        spread = motion.spread(prediction.frames_lost, reckoned := prediction.scene.reckoned)
        situation = (
            max(self._inside(frame, motion.expected)[0], _may_be_inside(frame, motion.expected, reckoned)),
            math.log1p(min(prediction.frames_lost, _LONGEST_LOSS)),
            math.log1p(math.hypot(camera.dx, camera.dy) / motion.expected.side),
            camera.continuity,
            prediction.scene.familiar,
            prediction.scene.strange,
            prediction.scene.light_change,
            prediction.scene.noise,
            prediction.crossing,
            min(max(math.log(motion.expected.height / motion.expected.width), 0), 1),
            math.log1p(min(prediction.frames_unsure, _LONGEST_LOSS)),
        )
        sightings = [Sighting(peak.box, descriptors[row], signatures[row]) for row, peak in enumerate(peaks)]
        outlines = self._outlines(peaks)
        cues = [
            (
                *self._short_term.cues(peak),
                *outline.cues,
                self._memory.usual_outline,
                *templates,
                self._templates.detail(contrast),
                *identity,
                *prediction.distractors.cues(sighting, templates[3], self._identity.recent),
                *motion.cues(peak.pose.box, spread),
                min(abs(math.remainder(peak.pose.angle - prediction.angle, math.tau)), 1.0),
                *self._inside(frame, sighting.box),
                *situation,
            )
            for peak, outline, sighting, templates, identity, contrast in zip(
                peaks,
                outlines,
                sightings,
                self._templates.cues(descriptors),
                self._identity.cues(signatures),
                contrasts,
            )
        ]
        network = self._weights.lost if prediction.frames_lost else self._weights.held
        readings = [prediction.ranging.read(frame, peak.pose) for peak in peaks]
        evidence = [seen + reading.evidence for seen, reading in zip(network(np.array(cues)).tolist(), readings)]
        return list(map(Candidate, evidence, peaks, sightings, cues, outlines, readings))

    def _outlines(self, peaks: list[Peak]) -> list[Outline]:
        """Read the outlines of one window's peaks. A sweep's are not worth the time, since they get a second look."""
        if peaks[0].swept:
            return [UNREAD] * len(peaks)
        read = 1 + max(at for at, peak in enumerate(peaks) if peak.height >= _CONTENDER * peaks[0].height)
        places = [place_in(peak.window, peak.pose.box) for peak in peaks[:read]]
        return outlines_of(self._weights.outline, peaks[0].planes, places) + [UNREAD] * (len(peaks) - read)

    def _inside(self, frame: Frame, box: Box) -> tuple[float, float]:
        """Return the shares of a box, and of a margin round it, that are on the image."""
        clear = box.scaled(_CLEARANCE_ZOOM, _CLEARANCE_ZOOM).share_inside(frame.width, frame.height)
        inside = 1.0 if clear == 1 else box.share_inside(frame.width, frame.height)
        return min(inside / self._first_inside[0], 1.0), min(clear / self._first_inside[1], 1.0)


def _may_be_inside(frame: Frame, expected: Box, reckoned: float) -> float:
    """Return from 0 to 0.5 how easily an error in the camera's path would put an expected box on the image."""
    x, y = expected.centre
    outside = math.hypot(max(-x, x - frame.width, 0), max(-y, y - frame.height, 0)) + expected.side
    return 0.5 * reckoned / (reckoned + outside)
