"""A one-dimensional correlation filter over sizes or angles of the box (DSST: Danelljan et al., BMVC 2014)."""

import math

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel
from visual_trackers.features.hog import CELL, COMPACT_CHANNELS, hog
from visual_trackers.features.patches import sample_turned, sample_zooms
from visual_trackers.learning.fourier import cyclic_offsets, vertex
from visual_trackers.trackers.parts.geometry import grid_shape

_SAMPLES = 7
_PLACES = np.arange(_SAMPLES) - _SAMPLES // 2
_CELLS = 36
_LABEL_WIDTH = 0.53
_CLEAR_PEAK = 0.23
_FIRST_SAMPLE_SHARE = 0.35


class SizeFilter:
    """Estimates by how much a box should grow. The first sample never quite fades, which limits drift."""

    def __init__(self, frame: Frame, box: Box, step: float) -> None:
        self._log_step = math.log(step)
        self._zooms = np.exp(np.outer(_PLACES, [self._log_step] * 2))
        rows, columns = grid_shape(box.width, box.height, _CELLS, 3)
        self._patches = np.empty((1, _SAMPLES * rows * CELL, columns * CELL), np.float32)
        self._features = np.empty((COMPACT_CHANNELS, _SAMPLES * rows, columns), np.float32)
        self._sample = np.empty((_SAMPLES, self._features.size // _SAMPLES), np.float32)
        self._template = np.zeros_like(self._sample)
        self._energy = np.zeros(_SAMPLES)
        self._label = np.fft.fft(np.exp(-0.5 * (cyclic_offsets(_SAMPLES) / _LABEL_WIDTH) ** 2)).real.copy()
        self._window = np.hanning(_SAMPLES + 2)[1:-1].astype(np.float32)
        self._describe(frame, box)
        self._first = self._sample.copy()
        self._learn(0.0, 1.0)

    def resize(self, frame: Frame, box: Box, rate: float, gain: float = 1.0) -> Box:
        """Move a box by `gain` towards the size that matches best, or less if none matches well, and learn it."""
        zoom = math.exp(gain * self.offset(frame, box, rate) * self._log_step)
        return box.scaled(zoom, zoom)

    def offset(self, frame: Frame, box: Box, rate: float) -> float:
        """Return how many steps away the best match lies, and learn it at a rate, which may be 0."""
        self._describe(frame, box)
        response = _respond(self._sample, self._template, self._window, self._energy, self._label).tolist()
        best = response.index(height := max(response))
        offset, _ = vertex(response[best - 1], height, response[(best + 1) % _SAMPLES])
        offset += best if 2 * best < _SAMPLES else best - _SAMPLES
        offset *= min(max(height / _CLEAR_PEAK, 0.0), 1.0)
        if rate:
            self._learn(offset, rate)
        return float(offset)

    def state_dict(self, name: str) -> dict[str, Array]:
        """Return the model, under names that begin with `name`."""
        return {f'{name}_first': self._first, f'{name}_template': self._template, f'{name}_energy': self._energy}

    def load_state_dict(self, archive: Archive, name: str) -> None:
        """Take over stored `state_dict`."""
        for key, array in self.state_dict(name).items():
            archive.fill(key, array, (-1e-3, 1e6) if array is self._energy else (-10, 10))

    def _learn(self, offset: float, rate: float) -> None:
        _blend(self._sample, offset, self._first, _FIRST_SAMPLE_SHARE, rate, self._window, self._template, self._energy)

    def _describe(self, frame: Frame, box: Box) -> None:
        _rows_by_size(hog(self._pixels(frame, box), self._features, _SAMPLES), self._sample)

    def _pixels(self, frame: Frame, box: Box) -> Array:
        return sample_zooms(frame, box, self._zooms, self._patches)


class AngleFilter(SizeFilter):
    """The same filter over turns of the box, `step` radians apart."""

    def __init__(self, frame: Frame, box: Box, step: float) -> None:
        self._turns = step * _PLACES
        super().__init__(frame, box, 1.0)

    def _pixels(self, frame: Frame, box: Box) -> Array:
        return sample_turned(frame, np.array([box] * _SAMPLES), frame.angle + self._turns, self._patches)


@kernel
def _rows_by_size(features: Array, out: Array) -> None:
    """Gather (channels, sizes * rows, columns) features into one row of `out` per size."""
    sizes, channels = len(out), len(features)
    cells = out.shape[1] // channels
    source = features.reshape(channels, sizes, cells)
    for size in range(sizes):
        for channel in range(channels):
            target, values = out[size, channel * cells :], source[channel, size]
            for i in range(cells):
                target[i] = values[i]


@kernel
def _cross_spectrum(z: Array, x: Array, window: Array) -> Array:
    """Return the spectrum along sizes of the windowed correlation, summed over features.

    Summing first leaves one short transform in place of one per feature.
    """
    sizes, length = z.shape
    spectrum = np.zeros(sizes, np.complex128)
    for lag in range(sizes):
        total = 0.0
        for size in range(sizes):
            shifted = (size + lag) % sizes
            a, b, product = z[shifted], x[size], np.float32(0)
            for i in range(length):
                product += a[i] * b[i]
            total += product * window[shifted] * window[size]
        turn, phase = np.exp(-2j * np.pi * lag / sizes), 1 + 0j
        for frequency in range(sizes):
            spectrum[frequency] += total * phase
            phase *= turn
    return spectrum


@kernel
def _respond(sample: Array, template: Array, window: Array, energy: Array, label: Array) -> Array:
    sizes = len(sample)
    spectrum = _cross_spectrum(sample, template, window)
    response = np.zeros(sizes)
    for lag in range(sizes):
        turn, phase = np.exp(2j * np.pi * lag / sizes), 1 + 0j
        for frequency in range(sizes):
            response[lag] += (spectrum[frequency] * phase).real * label[frequency] / (energy[frequency] + 0.01) / sizes
            phase *= turn
    return response


@kernel
def _blend(
    sample: Array,
    offset: float,
    first: Array,
    first_share: float,
    rate: float,
    window: Array,
    template: Array,
    energy: Array,
) -> None:
    sizes, length = sample.shape
    spectrum = _cross_spectrum(sample, sample, window)
    for size in range(sizes):
        energy[size] += rate * (spectrum[size].real - energy[size])
        position = min(max(size + offset, 0.0), sizes - 1.0)
        lower = min(int(position), sizes - 2)
        a, b, kept = sample[lower], sample[lower + 1], template[size]
        between, share = np.float32(position - lower), np.float32(rate)
        for i in range(length):
            fresh = a[i] + between * (b[i] - a[i])
            kept[i] += share * (fresh + np.float32(first_share) * (first[size, i] - fresh) - kept[i])
