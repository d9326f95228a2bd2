"""TLD's cascade of variance filter, ferns and nearest neighbour."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.features import descriptors, thumbnails
from visual_trackers.features.binary_patterns import WINDOW, BinaryPatterns
from visual_trackers.features.patches import sample_patch
from visual_trackers.features.pyramid import Pyramid
from visual_trackers.learning.ferns import Ferns
from visual_trackers.learning.templates import NearestNeighbour
from visual_trackers.trackers.tld.config import TldConfig
from visual_trackers.trackers.tld.grid import Tile


class Scan(NamedTuple):
    """The windows that passed the ferns, best first, and how many were left after each stage."""

    boxes: Array
    leaves: Array
    descriptors: Array
    similarities: Array
    stages: tuple[int, int, int, int]


class Detector:
    """Finds windows that look like the target."""

    def __init__(self, config: TldConfig) -> None:
        self.patterns = BinaryPatterns(config.ferns, config.fern_depth, config.seed)
        self.ferns = Ferns(config.ferns, 4**config.fern_depth, config.fern_threshold)
        self.describe = thumbnails.thumbnails if config.as_published else descriptors.descriptors
        self.templates = NearestNeighbour(
            thumbnails.LENGTH if config.as_published else descriptors.LENGTH,
            config.templates,
            config.detection_threshold,
            config.rules.learning_margin,
            config.rules.known_background,
        )
        self.least_variance = 0.0

    def scan(self, pyramid: Pyramid, tiles: Sequence[Tile], most: int, least_vote: float) -> Scan:
        """Run the cascade, passing at most `most` windows to its last stage."""
        found, scanned, varied = [], 0, 0
        for region, rows, columns in tiles:
            level = pyramid.level_for(min(region.width / columns, region.height / rows))
            leaves, variances = self.patterns.scan(
                sample_patch(level, region, np.empty((1, rows, columns), np.float32))[0]
            )
            place = (float(region.x), float(region.y), region.width / columns, region.height / rows)
            survivors, count = _survivors(
                self.ferns.votes(leaves), variances, leaves, columns + 1, place, self.least_variance, least_vote
            )
            found.append(survivors)
            scanned, varied = scanned + (rows - WINDOW + 1) * (columns - WINDOW + 1), varied + count
        passed = np.concatenate(found)
        best = passed[np.argsort(-passed[:, 4], kind='stable')[:most]]
        boxes = best[:, :4].copy()
        pictures = self.describe(pyramid.frame, boxes)
        similarities = self.templates.similarity(pictures)
        stages = (scanned, varied, len(passed), int((similarities > self.templates.threshold).sum()))
        return Scan(boxes, best[:, 5:].astype(np.uint16), pictures, similarities, stages)

    def state_dict(self) -> dict[str, Array]:
        """Return what each stage has learned."""
        return {
            'least_variance': np.array(self.least_variance),
            'fern_counts': self.ferns.counts,
            **self.templates.state_dict(),
        }

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        self.least_variance = float(archive.take('least_variance', (), float, (0, 255**2)))
        self.ferns.load_state_dict(archive.take('fern_counts', self.ferns.counts.shape, np.int32, (0, 2**30)))
        self.templates.load_state_dict(archive)


@kernel
def _survivors(
    votes: Array,
    variances: Array,
    leaves: Array,
    pitch: int,
    place: tuple[float, float, float, float],
    least_variance: float,
    threshold: float,
) -> tuple[Array, int]:
    """Return box, vote and leaves of each window that passes both stages, and the count after the first."""
    varied = passed = 0
    floor, bar = np.float32(least_variance), np.float32(threshold)
    for i in range(len(votes)):
        varied += variances[i] >= floor
        passed += (variances[i] >= floor) & (votes[i] > bar)
    rows = np.empty((passed, 5 + len(leaves)))
    left, top, across, down = place
    for i in range(len(votes) if passed else 0):
        if votes[i] > bar and variances[i] >= floor:
            passed -= 1
            row = rows[passed]
            row[0], row[1] = left + i % pitch * across, top + i // pitch * down
            row[2], row[3], row[4] = WINDOW * across, WINDOW * down, votes[i]
            for fern in range(len(leaves)):
                row[5 + fern] = leaves[fern, i]
    return rows, varied
