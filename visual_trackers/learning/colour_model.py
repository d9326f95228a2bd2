"""How much more often each colour is on the target than round it (as in Staple: Bertinetto et al., CVPR 2016)."""

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

_LEVELS = 16
_BACKGROUND_WEIGHT = 1.2
_UNSEEN_COUNT = 0.00062
_UNSEEN_LIKELIHOOD = 0.24
_RIM = 2.4
_FIRST_SHARE = 0.18


class ColourModel:
    """Joint BGR histograms of the target and of its rim. Pictures have two pixels to a cell, and boxes are in cells."""

    def __init__(self, width: float, height: float) -> None:
        self.histograms = np.zeros((3, _LEVELS**3), np.float32)  # The target, the rim, and the target at first.
        self._size = (max(width, 1.0), max(height, 1.0))

    def likelihood(self, bins: Array) -> Array:
        """Return, for each pixel, how likely its colour is to be the target's."""
        return _likelihood(bins, self.histograms, _BACKGROUND_WEIGHT, _UNSEEN_COUNT, _UNSEEN_LIKELIHOOD, _FIRST_SHARE)

    def learn(self, bins: Array, dx: float, dy: float, rate: float, suspects: Array, emphasis: float) -> None:
        """Blend in a box at a shift. Its rim counts 1 + `emphasis` * `suspects` times, a cyclic map of cells."""
        _learn(bins, dx, dy, *self._size, _RIM, suspects, emphasis, rate, self.histograms)
        if rate == 1:
            self.histograms[2] = self.histograms[0]


@kernel
def colour_bins(colours: Array) -> Array:
    """Return the histogram bin of each pixel of float32 BGR planes."""
    size, scale, levels = colours[0].size, np.float32(_LEVELS / 256), np.int32(_LEVELS)
    blue, green, red = colours[0].reshape(size), colours[1].reshape(size), colours[2].reshape(size)
    bins = np.empty(size, np.uint16)
    for i in range(size):
        bins[i] = (np.int32(blue[i] * scale) * levels + np.int32(green[i] * scale)) * levels + np.int32(red[i] * scale)
    return bins.reshape(colours[0].shape)


@kernel
def _likelihood(
    bins: Array, histograms: Array, rim_weight: float, unseen: float, prior: float, first_share: float
) -> Array:
    target, rim, first = histograms[0], histograms[1], histograms[2]
    table = np.empty(len(target), np.float32)
    for i in range(len(table)):
        count = target[i] + np.float32(first_share) * (first[i] - target[i])
        table[i] = (count + np.float32(prior * unseen)) / (count + np.float32(rim_weight) * rim[i] + np.float32(unseen))
    likelihood, flat = np.empty(bins.size, np.float32), bins.reshape(bins.size)
    for i in range(len(flat)):
        likelihood[i] = table[flat[i]]
    return likelihood.reshape(bins.shape)


@kernel
def _learn(
    bins: Array,
    dx: float,
    dy: float,
    width: float,
    height: float,
    rim: float,
    suspects: Array,
    emphasis: float,
    rate: float,
    histograms: Array,
) -> None:
    rows, columns = bins.shape
    fresh = np.zeros((2, histograms.shape[1]), np.float32)
    centre_x, centre_y, reach = 2 * dx + (columns - 1) / 2, 2 * dy + (rows - 1) / 2, rim * np.sqrt(width * height)
    on_target = on_rim = 1e-6
    for row in range(max(int(centre_y - height - reach), 0), min(int(centre_y + height + reach) + 1, rows)):
        down = abs(row - centre_y) / height
        line = suspects[(row // 2 + rows // 4) % (rows // 2)]
        for column in range(max(int(centre_x - width - reach), 0), min(int(centre_x + width + reach) + 1, columns)):
            across = abs(column - centre_x) / width
            if max(across, down) > 1:
                weight = 1 + emphasis * max(line[column // 2 - columns // 4], 0)  # Negative indices wrap, as shifts do.
                fresh[1, bins[row, column]] += weight
                on_rim += weight
            else:
                weight = max(1 - across * across - down * down, 0.0)
                fresh[0, bins[row, column]] += weight
                on_target += weight
    for kind in range(2):
        kept, new, share = histograms[kind], fresh[kind], np.float32(rate / (on_rim if kind else on_target))
        for i in range(len(kept)):
            # The floor keeps old colours from decaying into slow denormal numbers.
            kept[i] = max(kept[i] * np.float32(1 - rate) + share * new[i], np.float32(1e-12))
