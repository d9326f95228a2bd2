"""What CSK and KCF share: a circulant regression on a window round the target."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.parameters import parameter
from visual_trackers.learning.circulant import KERNEL_NAMES, CirculantRegression, KernelFunction
from visual_trackers.learning.fourier import (
    Peak,
    cosine_window,
    empty_spectrum,
    fast_length,
    find_peak,
    gaussian_label,
    shift_spectrum,
    transform,
)
from visual_trackers.trackers.parts.additions import Adapted
from visual_trackers.trackers.parts.geometry import grid_shape
from visual_trackers.trackers.parts.local import LocalConfig, LocalTrack

_SMALLEST_WINDOW = 32.0
_HALVED_FROM = 100  # The authors halve the image for a target of this side.


@dataclass(frozen=True)
class CirculantConfig(Adapted, LocalConfig):
    """The window, the kernel and the regression."""

    window: float = parameter(2.5, 'Side of the search window, in target sizes.', (1.5, 5))
    cells: int = parameter(28, 'Working resolution: cells along a side of a square window.', (12, 128))
    label_width: float = parameter(0.1, 'Deviation of the Gaussian label, in target sizes.', (0.01, 0.5))
    kernel: str = parameter('gaussian', 'Kernel of the ridge regression.', choices=KERNEL_NAMES)
    kernel_sigma: float = parameter(0.5, 'Width of the Gaussian kernel.', (0.01, 10))
    polynomial_offset: float = parameter(1.0, 'Additive term of the polynomial kernel.', (0, 2))
    polynomial_degree: int = parameter(7, 'Degree of the polynomial kernel.', (1, 12))
    regularisation: float = parameter(1e-4, 'Ridge penalty.', (1e-8, 10))
    learning_rate: float = parameter(0.014, 'Weight of each new frame in the model.', (0, 1), live=True)


CirculantConfigT = TypeVar('CirculantConfigT', bound=CirculantConfig)


class CirculantTrack(LocalTrack[CirculantConfigT]):
    """Finds the shift of the window that the regression scores highest."""

    self_contained = True

    def __init__(
        self, config: CirculantConfigT, frame: Frame, box: Box, channels: int, cell: int, likeness_power: float = 0.0
    ) -> None:
        super().__init__(config, frame, box, likeness_power)
        # Part of the margin is equal on all sides, so that a thin target can move across its width.
        margin = 0.0 if config.as_published else (config.window - 1) * 0.6
        width, height = (max(side * (config.window - margin) + margin * box.side, _SMALLEST_WINDOW) for side in box[2:])
        pitch = cell * (2 if box.side >= _HALVED_FROM else 1)
        shape = (
            (height / pitch, width / pitch) if config.as_published else grid_shape(width, height, config.cells**2, 8)
        )
        rows, columns = map(fast_length, shape)
        self._stretch = (width / box.width, height / box.height)
        self._patch = np.empty((1, rows * cell, columns * cell), np.float32)
        self._window = cosine_window(rows, columns)
        self._spectrum = empty_spectrum(channels, rows, columns)
        cells_per_target = math.sqrt(rows * columns / math.prod(self._stretch))
        label = gaussian_label(rows, columns, max(config.label_width * cells_per_target, 0.5))
        function = KernelFunction(
            config.kernel, config.kernel_sigma, config.polynomial_offset, config.polynomial_degree
        )
        self._regression = CirculantRegression(label, channels, function, config.regularisation)
        self._regression.learn(self._sample(frame, box), 1.0)
        self._peak = find_peak(self._regression.respond(self._spectrum))
        self.expect_score(0.45 * self.score(self._peak))

    @abstractmethod
    def describe(self, frame: Frame, region: Box, patch: Array) -> Array:
        """Return the (channels, rows, columns) features of a region, using `patch` for its pixels."""

    def score(self, peak: Peak) -> float:
        """Return how good a match a peak is."""
        return peak.height

    def locate(self, frame: Frame, near: Box) -> tuple[Box, float]:
        """Return the box at the response's peak."""
        self._peak = peak = find_peak(self._regression.respond(self._sample(frame, near)))
        dx, dy = (round(peak.dx), round(peak.dy)) if self.config.as_published else peak[:2]
        rows, columns = self._window.shape
        across, down = self._stretch
        box = near.moved(dx * near.width * across / columns, dy * near.height * down / rows)
        return box, self.score(peak)

    def learn(self, frame: Frame, box: Box) -> None:
        """Blend in the window round the box."""
        peak = self._peak
        rows, columns = self._window.shape
        # After a small move, recentring the search window's spectrum is as good as sampling again.
        if max(abs(peak.dx) / columns, abs(peak.dy) / rows) < 0.04 and not self.config.as_published:
            shift_spectrum(self._spectrum, columns, peak.dx, peak.dy)
        else:
            self._sample(frame, box)
        self._regression.learn(self._spectrum, self.config.learning_rate)

    def model_statistics(self) -> tuple[int, int, Mapping[str, float]]:
        """Count the template as the one positive, and its cyclic shifts as negatives."""
        return 1, self._window.size - 1, {'peak': self._peak.height, 'sharpness': self._peak.psr}

    def _sample(self, frame: Frame, box: Box) -> Array:
        transform(self.describe(frame, box.scaled(*self._stretch), self._patch), self._window, self._spectrum)
        return self._spectrum
