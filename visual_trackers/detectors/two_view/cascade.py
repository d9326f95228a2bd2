"""One view's window classifier: boosted rectangle features, in stages that drop hopeless windows early."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.detectors.two_view.windows import CHANNELS, Windows
from visual_trackers.features.rectangles import RectangleFeatures
from visual_trackers.learning.logadaboost import Stumps, boost

REJECTED = -30.0
_POOL = 1500
_STAGE_ENDS = (4, 12, 32, 72)
_STAGE_SLACK = 3.0


class Cascade:
    """`rectangles` is (stumps, 2, 5) as channel, x, y, width and height in cells. A second one of no area is unused."""

    def __init__(self, rectangles: Array, thresholds: Array, votes: Array, floors: Array) -> None:
        self._arrays = {'rectangles': rectangles, 'thresholds': thresholds, 'votes': votes, 'floors': floors}
        ends = pairwise([0, *(end for end in _STAGE_ENDS if end < len(votes)), len(votes)])
        self._stages = [(_features(rectangles[a:b]), thresholds[a:b], votes[a:b], floors[b - 1]) for a, b in ends]

    @classmethod
    def trained(
        cls, windows: Windows, positives: Sequence[Array], negatives: Sequence[Array], stumps: int, seed: int
    ) -> Cascade:
        """Boost on the windows' integrals."""
        random = np.random.default_rng(seed)
        pool, samples = _random_rectangles(windows, random), np.array([*positives, *negatives])
        corners = np.array([(0, index * samples.shape[1]) for index in range(len(samples))])
        values = _features(pool).measure(samples.reshape(-1, samples.shape[2]), corners)
        chosen: Stumps = boost(values, np.arange(len(samples)) < len(positives), stumps, random)
        floors = (
            np.minimum(np.quantile(chosen.running_scores(values[:, : len(positives)]), 0.01, axis=1), 0) - _STAGE_SLACK
        )
        return cls(pool[chosen.features], chosen.thresholds, chosen.votes, floors.astype(np.float32))

    def scores(self, lattices: Sequence[tuple[Array, Array]], wanted: Array | None = None) -> Array:
        """Return each window's score. It is REJECTED for one that a stage dropped, or that is not `wanted`."""
        scores, start = np.full(sum(len(corners) for _, corners in lattices), REJECTED, np.float32), 0
        for lattice, corners in lattices:
            alive = np.arange(len(corners)) if wanted is None else np.flatnonzero(wanted[start : start + len(corners)])
            totals = np.zeros(len(alive), np.float32)
            for features, thresholds, votes, floor in self._stages:
                kept = _vote(features.measure(lattice, corners[alive]), thresholds, votes, totals) > floor
                alive, totals = alive[kept], totals[kept]
            scores[start + alive] = totals
            start += len(corners)
        return scores

    def state_dict(self, view: str) -> dict[str, Array]:
        """Return the stumps, under names that begin with the view's."""
        return {f'{view}_{name}': array for name, array in self._arrays.items()}

    @classmethod
    def from_state_dict(cls, archive: Archive, view: str, windows: Windows) -> Cascade:
        """Rebuild a cascade from stored `state_dict`."""
        rectangles = archive.take(f'{view}_rectangles', (None, 2, 5), np.int64, (0, 1000))
        count, ends = len(rectangles), rectangles[:, :, 1:3] + rectangles[:, :, 3:]
        if not count or (rectangles[:, :, 0] >= CHANNELS).any() or (ends > (windows.columns, windows.rows)).any():
            raise FileError(f'its {view} features do not fit its window')
        shapes = {'thresholds': (count,), 'votes': (count, 2), 'floors': (count,)}
        return cls(rectangles, *(archive.take(f'{view}_{name}', shape) for name, shape in shapes.items()))


def _random_rectangles(windows: Windows, random: np.random.Generator) -> Array:
    """Draw single rectangles, and pairs of one channel whose means are compared."""
    window = np.array([windows.columns, windows.rows])
    sizes = 1 + (random.random((_POOL, 2, 2)) ** 1.5 * 0.7 * window).astype(np.int64)
    corners = random.integers(0, window - sizes + 1)
    sizes[random.random(_POOL) < 0.3, 1] = 0
    channels = random.choice([0, *range(CHANNELS)], (_POOL, 1, 1)).repeat(2, axis=1)
    return np.concatenate([channels, corners, sizes], axis=2)


def _features(rectangles: Array) -> RectangleFeatures:
    channel, x, y, width, height = rectangles.transpose(2, 0, 1)
    areas = width * height
    return RectangleFeatures(
        np.dstack([x, y * CHANNELS + channel, width, height * CHANNELS]), (areas > 0) / np.maximum(areas, 1) * (1, -1)
    )


@kernel
def _vote(values: Array, thresholds: Array, votes: Array, totals: Array) -> Array:
    for stump in range(len(values)):
        row, threshold, below, above = values[stump], thresholds[stump], votes[stump, 0], votes[stump, 1]
        for i in range(len(totals)):
            totals[i] += above if row[i] > threshold else below
    return totals
