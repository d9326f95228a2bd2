"""Median flow with forward-backward error (Kalal, Mikolajczyk, Matas: ICPR 2010)."""

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.patches import sample_patch

_SIDE = 80
_MARGIN = 2.6
_SMALLEST_REGION = 49.0
_GRID = np.array([(x, y) for y in np.linspace(-0.5, 0.5, 7) for x in np.linspace(-0.5, 0.5, 7)], np.float32)
_GRID_SHARE = 0.77
_GUESS_CONTEXT = 1.3
_GUESS_PRIOR = 0.34
_MOST_ERROR = 6.8
_NCC_SIDE = 7
_LUCAS_KANADE = {
    'winSize': (12, 12),
    'maxLevel': 0,
    'criteria': (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03),
    'flags': cv2.OPTFLOW_USE_INITIAL_FLOW,
}
_DISTANCES = np.hypot(*np.meshgrid(*[np.linspace(-1, 1, _SIDE // 2 + 1, dtype=np.float32)] * 2))


class MedianFlow:
    """Follows a grid of points from one frame to the next, in a patch round the box at a fixed resolution.

    The points start from a coarse match of the whole box. A pyramid's large windows would follow the background.
    With `scaling`, the box also grows by the median ratio of the distances between the points.
    """

    def __init__(self, scaling: bool = False) -> None:
        self._box: Box | None = None
        self._scaling = scaling

    def stop(self) -> None:
        """Follow nothing until the next `start`."""
        self._box = None

    def start(self, frame: Frame, box: Box | None) -> None:
        """Remember how the box looks now. None stops the flow."""
        self._box = box
        if box:
            self._region = Box.around(
                *box.centre, *(max(side + _MARGIN * box.side, _SMALLEST_REGION) for side in box[2:])
            )
            self._before = self._sample(frame)

    def follow(self, frame: Frame) -> Box | None:
        """Return where the box has moved to, or None if the points disagree."""
        if not (box := self._box):
            return None
        before, after = self._before, self._sample(frame)
        across, down = _SIDE / self._region.width, _SIDE / self._region.height
        size = np.array([box.width * across, box.height * down], np.float32)
        points, guess = (
            _GRID * (size * np.float32(_GRID_SHARE)) + np.float32((_SIDE - 1) / 2),
            _coarse_shift(before, after, size),
        )
        moved, found, _ = cv2.calcOpticalFlowPyrLK(before, after, points, points + guess, **_LUCAS_KANADE)
        returned, found_again, _ = cv2.calcOpticalFlowPyrLK(after, before, moved, moved - guess, **_LUCAS_KANADE)
        dx, dy, error = _consensus(before, after, points, moved, returned, kept := (found & found_again).ravel())
        if error > _MOST_ERROR:
            return None
        box = box.moved(dx / across, dy / down)
        return box.scaled(*[_growth(points[kept > 0], moved[kept > 0])] * 2) if self._scaling else box

    def _sample(self, frame: Frame) -> Array:
        """Return the region as uint8 of a standard brightness, which keeps detail in the dark."""
        patch = sample_patch(frame, self._region, np.empty((1, _SIDE, _SIDE), np.float32))[0]
        return np.asarray(cv2.convertScaleAbs(patch, alpha=255 / min(max(2.5 * cv2.mean(patch)[0], 10), 255)))


def _growth(points: Array, moved: Array) -> float:
    first, second = np.triu_indices(len(points), 1)
    before, after = (np.linalg.norm(one[first] - one[second], axis=1) for one in (points, moved))
    return float(np.clip(np.median(after / before), 0.5, 2))


def _coarse_shift(before: Array, after: Array, size: Array) -> Array:
    """Return the shift of the central box by correlation at half resolution, favouring small ones."""
    first, second = (cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for image in (before, after))
    middle = _SIDE // 4
    across, down = (middle - min(max(round(side * _GUESS_CONTEXT / 4), 3), middle - 2) for side in size.tolist())
    scores = cv2.matchTemplate(second, first[down:-down, across:-across], cv2.TM_CCOEFF_NORMED)
    distances = _DISTANCES[middle - down : middle + down + 1, middle - across : middle + across + 1]
    x, y = cv2.minMaxLoc(scores - _GUESS_PRIOR * distances)[3]
    return np.array([2 * (x - across), 2 * (y - down)], np.float32)


@kernel
def _median(values: Array) -> float:
    """Select the median by partitioning a copy. numba's own takes seconds to compile."""
    work, low, high, middle = values.copy(), 0, len(values) - 1, len(values) // 2
    while low < high:
        pivot, i, j = work[middle], low, high
        while i <= j:
            while work[i] < pivot:
                i += 1
            while work[j] > pivot:
                j -= 1
            if i <= j:
                work[i], work[j] = work[j], work[i]
                i, j = i + 1, j - 1
        low, high = i if j < middle else low, j if middle < i else high
    return float(work[middle])


@kernel
def _correlation(before: Array, after: Array, start: Array, end: Array) -> float:
    """Return the NCC of the neighbourhoods of two points, or -1 if one is off its image."""
    reach, size = _NCC_SIDE // 2, len(before)
    if not (
        reach <= min(start[0], start[1], end[0], end[1]) and max(start[0], start[1], end[0], end[1]) < size - reach - 1
    ):
        return -1.0
    x0, y0, x1, y1 = int(start[0] + 0.5), int(start[1] + 0.5), int(end[0] + 0.5), int(end[1] + 0.5)
    sum_a = sum_b = sum_aa = sum_bb = sum_ab = np.int64(0)
    for dy in range(-reach, reach + 1):
        row_a, row_b = before[y0 + dy, x0 - reach :], after[y1 + dy, x1 - reach :]
        for dx in range(_NCC_SIDE):
            a, b = np.int64(row_a[dx]), np.int64(row_b[dx])
            sum_a, sum_b, sum_aa, sum_bb, sum_ab = sum_a + a, sum_b + b, sum_aa + a * a, sum_bb + b * b, sum_ab + a * b
    count = _NCC_SIDE**2
    return float(
        (count * sum_ab - sum_a * sum_b)
        / np.sqrt((count * sum_aa - sum_a**2 + 1.0) * (count * sum_bb - sum_b**2 + 1.0))
    )


@kernel
def _consensus(
    before: Array, after: Array, points: Array, moved: Array, returned: Array, found: Array
) -> tuple[float, float, float]:
    """Return the median shift of the more reliable points, which alone stay `found`, and the median FB error."""
    count = len(points)
    errors, correlations = np.full(count, 1e9), np.full(count, -1.0)
    for i in range(count):
        if found[i]:
            errors[i] = np.hypot(returned[i, 0] - points[i, 0], returned[i, 1] - points[i, 1])
            correlations[i] = _correlation(before, after, points[i], moved[i])
    error, correlation = _median(errors), _median(correlations)
    dx, dy, kept = np.empty(count), np.empty(count), 0
    for i in range(count):
        if found[i] and errors[i] <= error and correlations[i] >= correlation:
            dx[kept], dy[kept] = moved[i, 0] - points[i, 0], moved[i, 1] - points[i, 1]
            kept += 1
        else:
            found[i] = 0
    if kept < 3:
        return 0.0, 0.0, 1e9
    return _median(dx[:kept]), _median(dy[:kept]), error
