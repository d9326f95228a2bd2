"""TLD's P-N learning: what is on a valid trajectory is the target, and what is far from it is not."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.features.binary_patterns import WINDOW
from visual_trackers.features.overlap import overlaps
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.pyramid import Pyramid
from visual_trackers.learning.pn import Corrections, PnLearner
from visual_trackers.trackers.tld.config import TldConfig
from visual_trackers.trackers.tld.detector import Detector, Scan
from visual_trackers.trackers.tld.grid import Tile

_FIRST_WARPS = 300
_WARPS_A_FRAME = 20
_WARP_DEGREES = 6.0
_WARP_ZOOM = 0.078
_WARP_SHIFT = 0.41
_FIRST_ROUNDS = 3
_FIRST_LEAST_VOTE = 0.09
_FIRST_WINDOWS = 200
_NEIGHBOUR_DISTANCE = 0.83
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_ON, _NEAR, _FAR = 1, 0, -1


class TrainingSet(NamedTuple):
    """One frame's unlabelled samples for each classifier, with their places: on, near or far from the trajectory."""

    leaves: Array
    leaf_places: Array
    descriptors: Array
    descriptor_places: Array


class Experts:
    """Gathers training sets and teaches them to a detector, counting the corrections."""

    def __init__(self, detector: Detector, first: Box, config: TldConfig) -> None:
        self.corrections = Corrections(0, 0)
        self._detector, self._rules = detector, config.rules
        self._warps = _warp_maps(first.width / first.height, np.random.default_rng(config.seed))
        self._sets = 0

    def teach_first_frame(self, pyramid: Pyramid, box: Box, tiles: Sequence[Tile]) -> None:
        """Train on warps of the box, then on whatever else the detector responds to."""
        detector, warps = self._detector, self._warped(pyramid, box, 0, _FIRST_WARPS)
        detector.least_variance = self._rules.variance_share * float(warps.reshape(-1, WINDOW**2).var(axis=1).mean())
        positives = detector.patterns.describe(warps)
        detector.templates.positives.add(detector.describe(pyramid.frame, np.array([box]))[0])
        for _ in range(_FIRST_ROUNDS):
            detector.ferns.train(positives, np.ones(_FIRST_WARPS, bool))
            scan = detector.scan(pyramid, tiles, _FIRST_WINDOWS, _FIRST_LEAST_VOTE)
            self.teach(self.training_set(pyramid, box, scan), 'both')
        self.corrections = Corrections(0, 0)

    def training_set(self, pyramid: Pyramid, box: Box, scan: Scan) -> TrainingSet:
        """Gather what a frame can teach if the box proves to be right.

        Its neighbours are included, so that the background is known before the flow can slip onto it.
        """
        self._sets += 1
        warps = self._warped(pyramid, box, self._sets * _WARPS_A_FRAME % _FIRST_WARPS, _WARPS_A_FRAME)
        angles = [
            (self._sets * self._rules.neighbours + index) * _GOLDEN_ANGLE for index in range(self._rules.neighbours)
        ]
        across, down = _NEIGHBOUR_DISTANCE * box.width, _NEIGHBOUR_DISTANCE * box.height
        neighbours = [box.moved(math.cos(angle) * across, math.sin(angle) * down) for angle in angles]
        places = np.where(overlaps(scan.boxes, box) < self._rules.far_overlap, _FAR, _NEAR).tolist()
        return TrainingSet(
            np.concatenate([self._detector.patterns.describe(warps), scan.leaves]),
            np.array([_ON] * _WARPS_A_FRAME + places),
            np.concatenate([self._detector.describe(pyramid.frame, np.array([box, *neighbours])), scan.descriptors]),
            np.array([_ON] + [_FAR] * self._rules.neighbours + places),
        )

    def teach(self, samples: TrainingSet, experts: str) -> None:
        """Let the P-expert, the N-expert, both or none correct each classifier."""
        positive = _on_trajectory if experts in ('both', 'p') else None
        negative = _far_from_trajectory if experts in ('both', 'n') else None
        first = PnLearner(self._detector.ferns, positive, negative).correct(samples.leaves, samples.leaf_places)
        last = PnLearner(self._detector.templates, positive, negative).correct(
            samples.descriptors, samples.descriptor_places
        )
        self.corrections = Corrections(*map(sum, zip(self.corrections, first, last)))

    def _warped(self, pyramid: Pyramid, box: Box, start: int, count: int) -> Array:
        """Return a plane of affine warps of a box, stacked."""
        source = np.empty((1, 2 * WINDOW, 2 * WINDOW), np.float32)
        sample_patch(pyramid.level_for(min(box[2:]) / WINDOW), box.scaled(2, 2), source)
        maps = self._warps[start * WINDOW : (start + count) * WINDOW]
        return np.asarray(cv2.remap(source[0], maps, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))


def _on_trajectory(places: Array, verdicts: Array) -> Array:
    return np.asarray(places == _ON)


def _far_from_trajectory(places: Array, verdicts: Array) -> Array:
    return np.asarray(places == _FAR)


def _warp_maps(aspect: float, random: np.random.Generator) -> Array:
    """Return, for each warp, where each pixel of the window lies in a patch of twice the box's size."""
    offsets = np.arange(WINDOW) - (WINDOW - 1) / 2
    aspect = min(max(aspect, 1 / 3), 3)
    spread = np.array([np.radians(_WARP_DEGREES), _WARP_ZOOM, _WARP_SHIFT, _WARP_SHIFT])
    angle, zoom, dx, dy = (random.uniform(-1, 1, (_FIRST_WARPS, 4)) * spread).T[:, :, None, None]
    x, y = np.exp(zoom) * offsets, np.exp(zoom) * offsets[:, None]
    across = np.cos(angle) * x - np.sin(angle) * y / aspect + dx
    down = np.sin(angle) * x * aspect + np.cos(angle) * y + dy
    return (np.stack([across, down], axis=3) + WINDOW - 0.5).astype(np.float32).reshape(-1, WINDOW, 2)
