"""What a real stereo camera makes of a perfect rendering: blur, noise and holes."""

import cv2
import numpy as np

from visual_trackers.core.frame import Array, Size

_GRAIN = 2.5  # Grey levels.
# The deviation of disparity, per metre: depth's is this times its square, 1.2 cm at 2 m and 7.5 cm at 5 m.
_DISPARITY_NOISE = 0.003
_NEAREST, _FARTHEST = 0.3, 10.0
_BLOTCH, _HOLE_SHARE = 6, 0.03  # Pixels, and the share of the image.
_SHADOW, _SHADOW_STEP = 4, 0.08  # Pixels beside an edge that only one eye sees, and that edge's step in disparity.


class Sensor:
    """Noise is drawn once, and each frame takes another window of it."""

    def __init__(self, size: Size, random: np.random.Generator) -> None:
        self._size, self._random, shape = size, random, (2 * size[1], 2 * size[0])
        self._grain = random.normal(0, _GRAIN, (*shape, 3)).round().astype(np.int16)
        coarse = random.standard_normal((2, shape[0] // _BLOTCH, shape[1] // _BLOTCH), np.float32)
        errors, gaps = (cv2.resize(one, shape[::-1]) for one in coarse)
        self._errors, self._holes = errors * (_DISPARITY_NOISE / errors.std()), gaps < np.quantile(gaps, _HOLE_SHARE)

    def colour(self, image: Array) -> Array:
        """Return a BGR image with a lens's blur and a sensor's grain."""
        return np.asarray(cv2.add(cv2.GaussianBlur(image, (3, 3), 0.6), self._window(self._grain), dtype=cv2.CV_8U))

    def depth(self, disparity: Array) -> Array:
        """Turn one over metres into uint16 millimetres, with 0 for a hole."""
        shadow = cv2.dilate(disparity, np.ones((1, _SHADOW + 1), np.uint8), anchor=(0, 0)) - disparity > _SHADOW_STEP
        noisy = disparity + self._window(self._errors)
        seen = (noisy > 1 / _FARTHEST) & (noisy < 1 / _NEAREST) & ~(shadow | self._window(self._holes))
        return np.asarray(1000 / noisy.clip(1 / _FARTHEST) * seen).astype(np.uint16)

    def _window(self, noise: Array) -> Array:
        (x, y), (width, height) = self._random.integers(self._size), self._size
        return noise[y : y + height, x : x + width]
