"""What the moving region of one object looks like, and the structural constraints that pick such regions out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array, Size
from visual_trackers.detectors.background import Background
from visual_trackers.detectors.footage import Footage, Labelled
from visual_trackers.detectors.regions import (
    centres,
    continuations,
    moving_regions,
    perspective,
    sides,
    usual,
    usual_aspect,
)
from visual_trackers.features.overlap import overlaps

_LEAST_EXAMPLES = 3
_SURE_SHIFT = 5  # Standard errors.
_LEAST_MOTION = 0.04  # Sides in two frames. Where the background holds somebody who has left, a still ghost remains.
# In logs of ratios. The perspective of a few labels is rough, so it is refitted within ever closer bounds.
_SHAPE_TOLERANCE = 0.25
_SIZE_TOLERANCES = (0.4, 0.3, 0.25, 0.25)


class Silhouette(NamedTuple):
    """A label's shift from its region and its side, in the region's heights; both their aspects; and the perspective.

    Height is the measure because, unlike width, it does not change with an object's heading or stride.
    """

    dx: float
    dy: float
    zoom: float
    region_aspect: float
    aspect: float
    slope: float
    offset: float

    @classmethod
    def fitted(cls, background: Background, labelled: Sequence[Labelled]) -> Silhouette | None:
        """Compare one class's labels with their regions, unless too few have a region of their own."""
        pairs = []
        for one in labelled:
            found = moving_regions(background.difference(one.picture))
            on = overlaps(one.boxes[:, None], found) > 0.5
            pairs += [(one.boxes[label], found[region]) for label, region in np.argwhere(on)]
        if len(pairs) < _LEAST_EXAMPLES:
            return None
        (labels, regions), boxes = map(np.array, zip(*pairs)), np.vstack([one.boxes for one in labelled])
        ratios = np.column_stack([centres(labels) - centres(regions), sides(labels), regions[:, 2]]) / regions[:, 3:]
        # A shift counts only if it is beyond doubt, as a shadow's is. Labels that lag behind walkers mimic one.
        means = usual(ratios)
        means[:2] *= np.abs(means[:2]) > _SURE_SHIFT * ratios[:, :2].std(axis=0) / len(ratios) ** 0.5
        return cls._make([*means.tolist(), usual_aspect(boxes), *perspective(boxes, background.size[1])])

    def boxes(self, regions: Array) -> Array:
        """Return the boxes that the labeller would draw round objects with these regions."""
        sizes = regions[:, 3:] * self.zoom * np.array([self.aspect**0.5, self.aspect**-0.5])
        return np.hstack([centres(regions) + regions[:, 3:] * (self.dx, self.dy) - sizes / 2, sizes])

    def size_errors(self, regions: Array) -> Array:
        """Return the log of each region's height over that of one object in its place."""
        boxes = self.boxes(regions)
        return np.asarray(np.log(sides(boxes) / np.maximum(self.offset + self.slope * centres(boxes)[:, 1], 1)))

    def shape_errors(self, regions: Array) -> Array:
        """Return the log of each region's aspect over that of one object."""
        return np.asarray(np.log(regions[:, 2] / regions[:, 3] / self.region_aspect))

    def lone_objects(self, regions: Mapping[int, Array], size: Size) -> tuple[Silhouette, dict[int, Array]]:
        """Return this with its perspective refitted, and by frame the boxes of the regions that are surely one object.

        Such a region is wholly in view, has an object's shape and size, and moves on through both adjacent frames.
        """
        steady = {}
        for index, own in regions.items():
            kept = (own[:, :2] > 0).all(axis=1) & (own[:, :2] + own[:, 2:] < size).all(axis=1)
            before, after = (_continued(own, regions.get(index + step, own[:0])) for step in (-1, 1))
            kept &= np.linalg.norm(after - before, axis=1) > _LEAST_MOTION * sides(own)
            steady[index] = own[kept & (np.abs(self.shape_errors(own)) < _SHAPE_TOLERANCE)]
        refitted, pooled = self, np.vstack(list(steady.values()))
        for tolerance in _SIZE_TOLERANCES:
            if len(near := pooled[np.abs(refitted.size_errors(pooled)) < tolerance]) >= _LEAST_EXAMPLES:
                slope, offset = perspective(self.boxes(near), size[1])
                refitted = self._replace(slope=slope, offset=offset)
        return refitted, {
            index: self.boxes(own[np.abs(refitted.size_errors(own)) < _SIZE_TOLERANCES[-1]])
            for index, own in steady.items()
        }


def unlabelled_regions(footage: Footage) -> dict[int, Array]:
    """Return the moving regions of each unlabelled picture."""
    return {index: moving_regions(footage.background.difference(one)) for index, one in footage.unlabelled.items()}


def _continued(boxes: Array, others: Array) -> Array:
    """Return each box's centre in an adjacent frame, or NaN."""
    return np.asarray(np.vstack([centres(others), (np.nan, np.nan)])[continuations(boxes, others)])
