"""Parting objects that touch, by covering their region with the mean silhouette of one.

After Zhao and Nevatia (CVPR 2003), with a greedy cover in place of their sampling.
"""

from __future__ import annotations

import cv2
import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.detectors.footage import Footage
from visual_trackers.detectors.regions import moving_mask
from visual_trackers.detectors.silhouettes import Silhouette
from visual_trackers.features.overlap import best_overlaps

_GRID = (12, 8)
_MOST_EXAMPLES = 60
_LEAST_EXAMPLES = 10
_SIZE_TOLERANCE, _MOST_WIDENING = 0.2, 0.35  # In logs of ratios.
_BARE_COST = 0.7
_LEAST_COVER = 0.15
_MOST_PARTS = 60
_OCCUPIED = 0.15


class Splitter:
    """`template` is how often each cell of a lone object's box moves."""

    def __init__(self, silhouette: Silhouette, template: Array) -> None:
        self._silhouette, self._template = silhouette, template

    @classmethod
    def fitted(cls, footage: Footage, label: int, regions: dict[int, Array]) -> Splitter | None:
        """Average a class's lone objects in the unlabelled pictures, if there are enough."""
        background = footage.background
        silhouette = Silhouette.fitted(background, [one.only(label) for one in footage.training + footage.validation])
        if not silhouette:
            return None
        silhouette, lone = silhouette.lone_objects(regions, background.size)
        frames, masks = [index for index, boxes in lone.items() if len(boxes)], []
        for index in frames[:: len(frames) // _MOST_EXAMPLES + 1]:
            mask = moving_mask(background.difference(footage.unlabelled[index]))
            for x, y, width, height in lone[index].tolist():
                crop = cv2.getRectSubPix(
                    mask, (round(width), round(height)), (x + width / 2 - 0.5, y + height / 2 - 0.5)
                )
                masks.append(cv2.resize(crop, _GRID[::-1], interpolation=cv2.INTER_AREA))
        return cls(silhouette, np.mean(masks, axis=0) / 255) if len(masks) >= _LEAST_EXAMPLES else None

    def split(self, mask: Array, regions: Array) -> tuple[Array, Array]:
        """Return a box for each object in a mask and for each region that none explains, and how well each fits."""
        silhouette = self._silhouette
        single = np.abs(silhouette.size_errors(regions)) < _SIZE_TOLERANCE
        single &= silhouette.shape_errors(regions) < _MOST_WIDENING
        parts = _cover(mask, regions[~single], self._template, silhouette.aspect, silhouette.slope, silhouette.offset)
        boxes = np.vstack([silhouette.boxes(regions[single]), parts[:, :4]])
        rest = regions[~single][best_overlaps(regions[~single], boxes) < 0.05]
        return np.vstack([boxes, rest]), np.concatenate(
            [np.ones(single.sum()), parts[:, 4], np.full(len(rest), _LEAST_COVER)]
        )

    def state_dict(self) -> dict[str, Array]:
        """Return the silhouette and its template."""
        return {'silhouette': np.array(self._silhouette), 'template': self._template}

    @classmethod
    def from_state_dict(cls, archive: Archive) -> Splitter:
        """Rebuild a splitter from stored `state_dict`."""
        silhouette = Silhouette(*archive.take('silhouette', (len(Silhouette._fields),), float, (-1e4, 1e4)).tolist())
        if min(silhouette.zoom, silhouette.region_aspect, silhouette.aspect) <= 0:
            raise FileError('its silhouette is of no possible shape')
        return cls(silhouette, archive.take('template', _GRID, float, (0, 1)))


@kernel
def _gain(values: Array, template: Array, x: float, y: float, width: float, height: float) -> float:
    rows, columns = template.shape
    total = 0.0
    for row in range(rows):
        v = int(y + height * ((row + 0.5) / rows - 0.5))
        for column in range(columns if 0 <= v < len(values) else 0):
            u = int(x + width * ((column + 0.5) / columns - 0.5))
            if 0 <= u < values.shape[1]:
                total += template[row, column] * values[v, u]
    return total / (template.sum() + 1e-9)


@kernel
def _cover(mask: Array, regions: Array, template: Array, aspect: float, slope: float, offset: float) -> Array:
    """Return rows of box and cover. Each takes the place where the template finds most that is not yet explained."""
    values, places, count = np.full(mask.shape, -_BARE_COST, np.float32), np.empty((mask.size // 4 + 1, 5)), 0
    for region in regions:
        for v in range(int(region[1]), int(region[1] + region[3])):
            side = max(offset + slope * v, 4.0)
            for u in range(int(region[0]), int(region[0] + region[2])):
                if mask[v, u] and values[v, u] < 0:
                    values[v, u] = 1
                    if u % 2 and v % 2:
                        place = places[count]
                        place[0], place[1], place[2], place[3] = (
                            u + 0.5,
                            v + 0.5,
                            side * aspect**0.5,
                            side / aspect**0.5,
                        )
                        place[4], count = 2.0, count + 1
    parts, found = np.empty((_MOST_PARTS, 5)), 0
    while found < _MOST_PARTS:
        # A gain only falls as pixels are explained, so an old one that is below the best needs no second look.
        best, most = -1, _LEAST_COVER
        for index in range(count):
            place = places[index]
            if place[4] > most:
                place[4] = _gain(values, template, place[0], place[1], place[2], place[3])
                if place[4] > most:
                    best, most = index, place[4]
        if best < 0:
            break
        x, y, width, height = places[best, 0], places[best, 1], places[best, 2], places[best, 3]
        part, left, top, found = parts[found], x - width / 2, y - height / 2, found + 1
        part[0], part[1], part[2], part[3], part[4] = left, top, width, height, most
        for v in range(max(int(top + 0.5), 0), min(int(top + height), len(values))):
            cells = template[min(max(int((v + 0.5 - top) / height * len(template)), 0), len(template) - 1)]
            for u in range(max(int(left + 0.5), 0), min(int(left + width), values.shape[1])):
                if cells[min(max(int((u + 0.5 - left) / width * len(cells)), 0), len(cells) - 1)] > _OCCUPIED:
                    values[v, u] = min(values[v, u], 0)
    return parts[:found]
