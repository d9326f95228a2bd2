"""A linear correlation filter that is confined to the target and changes as little as it can.

These are STRCF's spatial and temporal regularisers (Li et al., CVPR 2018), applied by turns: `fit` takes a step
towards one sample while staying near the previous filter, and `confine` wears down what lies outside the target.
"""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel, rocket_fft
from visual_trackers.learning.fourier import empty_spectrum

_OVERSHOOT = 1.3
_LOW_BACKGROUND_WEIGHT = 0.55
_LEAK = 0.0032


class Label(NamedTuple):
    """The wanted response: a Gaussian at a shift, in cells."""

    dx: float
    dy: float
    deviation: float


class RegularisedDcf:
    """Samples are half spectra (channels, rows, columns // 2 + 1). `outside` is 0 on the target, rising to 1."""

    def __init__(self, channels: int, outside: Array) -> None:
        self.spectrum = empty_spectrum(channels, *outside.shape)
        self._outside = outside
        self._next_channel = 0
        self._kept: dict[float, Array] = {}

    def respond(self, sample: Array, earlier: Array | None = None) -> Array:
        """Return the response to every cyclic shift of a sample, of the filter or of an `earlier` spectrum of it."""
        return _respond(self.spectrum if earlier is None else earlier, sample, self._outside.shape[1])

    def turned(self, directions: int) -> Array:
        """Return the filter turned anticlockwise by each multiple of 180 / `directions` degrees.

        Its first channels are that many unsigned directions of edges, which such a turn permutes exactly.
        """
        return _turned(self.spectrum, self._outside.shape[1], directions)

    def respond_turned(self, sample: Array, turned: Array, added: Array) -> tuple[int, Array]:
        """Return which of the `turned` filters gives the highest response once a map is `added`, and that response."""
        return _respond_best(turned, sample, added)

    def fit(
        self, sample: Array, response: Array, label: Label, temporal_weight: float, suspects: Array, emphasis: float
    ) -> None:
        """Move the `response` to a sample towards a label, at a cost of `temporal_weight` for any change.

        Background that scores too high counts 1 + `emphasis` * `suspects` times.
        """
        errors = _errors(response, *label, suspects, emphasis, _LOW_BACKGROUND_WEIGHT)
        _step(self.spectrum, sample, errors, temporal_weight, _OVERSHOOT)

    def confine(self, channels: int, decay: float) -> None:
        """Shrink the next few channels by exp(-decay) outside the target."""
        if decay not in self._kept:
            self._kept[decay] = np.exp(-decay * self._outside - _LEAK).astype(np.float32)
        start = self._next_channel
        _confine(self.spectrum[start : start + channels], self._kept[decay])
        self._next_channel = start + channels if start + channels < len(self.spectrum) else 0


@kernel
def _add_products(total: Array, values: Array, weights: Array) -> None:
    """Add `values` times the conjugate of `weights`. Written as pairs of floats, the loop vectorises."""
    size = total.size
    sums, x = total.reshape(size).view(np.float32), values.reshape(size).view(np.float32)
    w = weights.reshape(size).view(np.float32)
    for i in range(size):
        sums[2 * i] += x[2 * i] * w[2 * i] + x[2 * i + 1] * w[2 * i + 1]
        sums[2 * i + 1] += x[2 * i + 1] * w[2 * i] - x[2 * i] * w[2 * i + 1]


@kernel
def _respond(spectrum: Array, sample: Array, columns: int) -> Array:
    channels, rows, half = sample.shape
    summed, response = np.zeros((rows, half), np.complex64), np.empty((rows, columns), np.float32)
    for channel in range(channels):
        _add_products(summed, sample[channel], spectrum[channel])
    rocket_fft.c2r(summed, response, np.arange(2), False, np.float32(1 / response.size), 1)
    return response


@kernel
def _bell(count: int, centre: float, deviation: float) -> Array:
    values = np.empty(count, np.float32)
    for i in range(count):
        values[i] = np.exp(-0.5 * min((((i - centre + count / 2) % count - count / 2) / deviation) ** 2, 40.0))
    return values


@kernel
def _errors(
    response: Array, dx: float, dy: float, deviation: float, suspects: Array, emphasis: float, low_weight: float
) -> Array:
    """Return the weighted shortfall of a response. Background that scores below zero is hardly a mistake."""
    rows, columns = response.shape
    across, down = _bell(columns, dx, deviation), _bell(rows, dy, deviation)
    errors, one = np.empty((rows, columns), np.float32), np.float32(1)
    for row in range(rows):
        for column in range(columns):
            label = down[row] * across[column]
            error = label - response[row, column]
            suspicion = min(max(suspects[row, column], np.float32(0)), one)
            weight = np.float32(low_weight) if error > 0 else one + np.float32(emphasis) * suspicion
            errors[row, column] = error * (weight if label < np.float32(0.05) else one)
    return errors


@kernel
def _step(spectrum: Array, sample: Array, errors: Array, temporal_weight: float, overshoot: float) -> None:
    """Apply the rank-one solve at each frequency: F += x conj(E) / (x^H x + T temporal_weight)."""
    channels, rows, half = sample.shape
    size = rows * half
    transformed = np.empty((rows, half), np.complex64)
    rocket_fft.r2c(errors, transformed, np.arange(2), True, np.float32(overshoot), 1)
    steps, squares = transformed.reshape(size).view(np.float32), np.zeros(2 * size, np.float32)
    for channel in range(channels):
        parts = sample[channel].reshape(size).view(np.float32)
        for i in range(2 * size):
            squares[i] += parts[i] * parts[i]
    for i in range(size):
        gain = np.float32(1) / (squares[2 * i] + squares[2 * i + 1] + np.float32(temporal_weight * errors.size))
        steps[2 * i], steps[2 * i + 1] = steps[2 * i] * gain, steps[2 * i + 1] * gain
    for channel in range(channels):
        _add_products(spectrum[channel], sample[channel], transformed)


@kernel
def _confine(spectrum: Array, kept: Array) -> None:
    maps, axes = np.empty((len(spectrum), *kept.shape), np.float32), np.arange(1, 3)
    rocket_fft.c2r(spectrum, maps, axes, False, np.float32(1 / kept.size), 1)
    weights = kept.reshape(kept.size)
    for channel in range(len(maps)):
        plane = maps[channel].reshape(kept.size)
        for i in range(len(plane)):
            # An unused channel would otherwise decay into slow denormal numbers.
            plane[i] = plane[i] * weights[i] if abs(plane[i]) > np.float32(1e-12) else np.float32(0)
    rocket_fft.r2c(maps, spectrum, axes, True, np.float32(1), 1)


@kernel
def _turned(spectrum: Array, columns: int, directions: int) -> Array:
    channels, rows, _ = spectrum.shape
    maps, axes = np.empty((channels, rows, columns), np.float32), np.arange(1, 3)
    rocket_fft.c2r(spectrum, maps, axes, False, np.float32(1 / (rows * columns)), 1)
    spectra, turned = np.empty((2 * directions, *spectrum.shape), np.complex64), np.empty_like(maps)
    for step in range(2 * directions):
        cos, sin = np.cos(np.pi * step / directions), np.sin(np.pi * step / directions)
        for row in range(rows):
            for column in range(columns):
                x, y = column - (columns - 1) / 2, row - (rows - 1) / 2
                u, v = x * cos - y * sin + (columns - 1) / 2, x * sin + y * cos + (rows - 1) / 2
                inside = 0 <= u < columns - 1 and 0 <= v < rows - 1
                i, j = int(u) * inside, int(v) * inside
                for channel in range(channels):
                    plane = maps[(channel + step) % directions if channel < directions else channel]
                    upper = plane[j, i] + (u - i) * (plane[j, i + 1] - plane[j, i])
                    lower = plane[j + 1, i] + (u - i) * (plane[j + 1, i + 1] - plane[j + 1, i])
                    turned[channel, row, column] = (upper + (v - j) * (lower - upper)) * inside
        rocket_fft.r2c(turned, spectra[step], axes, True, np.float32(1), 1)
    return spectra


@kernel
def _respond_best(spectra: Array, sample: Array, added: Array) -> tuple[int, Array]:
    best, scores, top, extra = 0, added, np.float32(-np.inf), added.reshape(added.size)
    for index in range(len(spectra)):
        response = _respond(spectra[index], sample, added.shape[1])
        flat = response.reshape(response.size)
        for i in range(len(flat)):
            if flat[i] + extra[i] > top:
                best, scores, top = index, response, flat[i] + extra[i]
    return best, scores
