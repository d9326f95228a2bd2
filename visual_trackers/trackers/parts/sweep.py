"""The order in which a frame is searched for a lost target."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from visual_trackers.core.box import Box

_MOST_PLACES_A_SIDE = 128
_SMALLEST_SIDE = 8


def sweep(
    size: tuple[int, int], last_seen: Box, pitch: tuple[float, float] = (1, 1), zooms: Sequence[float] = (1,)
) -> Iterator[Box]:
    """Cycle through boxes that tile a frame `pitch` sizes apart, from the last sighting outwards, at each zoom."""
    boxes = [last_seen.scaled(zoom, zoom) for zoom in zooms]
    plausible = [box for box in boxes if box.width <= size[0] and box.height <= size[1] and box.side >= _SMALLEST_SIDE]
    for box in cycle(plausible or [last_seen]):
        across, down = _centres(size[0], box.width, pitch[0]), _centres(size[1], box.height, pitch[1])
        distances = np.hypot(np.array(across) - box.centre[0], np.array(down)[:, None] - box.centre[1])
        for index in np.argsort(distances, axis=None).tolist():
            yield Box.around(across[index % len(across)], down[index // len(across)], box.width, box.height)


def _centres(length: int, side: float, pitch: float) -> list[float]:
    count = min(max(math.ceil((length - side / 2) / (side * pitch)), 1), _MOST_PLACES_A_SIDE)
    return [(index + 0.5) * length / count for index in range(count)]
