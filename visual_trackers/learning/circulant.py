"""Kernel ridge regression over all cyclic shifts of a sample (Henriques et al., ECCV 2012, PAMI 2015)."""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel, rocket_fft

KERNEL_NAMES = ('linear', 'polynomial', 'gaussian')
_LINEAR, _POLYNOMIAL = 0, 1


class KernelFunction(NamedTuple):
    """A kernel by name, with the Gaussian's width and the polynomial's offset and degree."""

    name: str = 'gaussian'
    sigma: float = 0.5
    offset: float = 1.0
    degree: int = 7


class CirculantRegression:
    """Learns to give `label` (rows, columns) over the cyclic shifts of its samples.

    Samples are half spectra, complex64 (channels, rows, columns // 2 + 1). The template and the
    spectrum of the kernel matrix are running means, and the dual weights are solved from the latter.
    """

    def __init__(self, label: Array, channels: int, function: KernelFunction, regularisation: float) -> None:
        self._label = np.fft.rfft2(label).astype(np.complex64, order='C')
        self._template = np.zeros((channels, *self._label.shape), np.complex64)
        self._eigenvalues = np.zeros(self._label.shape, np.float32)
        self._function = (KERNEL_NAMES.index(function.name), function.sigma, function.offset, function.degree)
        self._regularisation = regularisation
        self._response = np.empty(label.shape, np.float32)

    def learn(self, sample: Array, rate: float) -> None:
        """Blend a sample into the model. A rate of 1 replaces the model."""
        _learn(sample, rate, *self._function, self._template, self._eigenvalues, self._response)

    def respond(self, sample: Array) -> Array:
        """Return the prediction for every cyclic shift of a sample, in a buffer that is reused."""
        _respond(
            sample,
            *self._function,
            self._template,
            self._eigenvalues,
            self._label,
            self._regularisation,
            self._response,
        )
        return self._response


@kernel
def _squared_norm(spectrum: Array, columns: int) -> float:
    """Return the squared norm of a map by Parseval, counting mirrored columns twice."""
    channels, rows, half = spectrum.shape
    values = spectrum.reshape(spectrum.size).view(np.float32)
    total, unmirrored = np.float32(0), np.float32(0)
    for i in range(len(values)):
        total += values[i] * values[i]
    for line in range(channels * rows):
        first, last = np.uint64(2 * half * line), np.uint64(2 * half * (line + 1) - 2)
        unmirrored += values[first] ** 2 + values[first + np.uint64(1)] ** 2
        if columns % 2 == 0:
            unmirrored += values[last] ** 2 + values[last + np.uint64(1)] ** 2
    return float(2.0 * total - unmirrored) / (rows * columns)


@kernel
def _negative_exp(x: np.float32) -> np.float32:
    """Return exp(-x) for x >= 0 within 1e-6, as a series raised to the 8th power, which vectorises."""
    t = min(x, np.float32(16)) * np.float32(0.125)
    series = np.float32(1 / 720) + t * np.float32(1 / 5040)
    series = np.float32(1 / 24) + t * (np.float32(1 / 120) + t * series)
    series = np.float32(0.5) + t * (np.float32(1 / 6) + t * series)
    value = np.float32(1) / (np.float32(1) + t * (np.float32(1) + t * series))
    value *= value
    value *= value
    return value * value


@kernel
def _kernel_spectrum(z: Array, x: Array, kind: int, sigma: float, offset: float, degree: int, scratch: Array) -> Array:
    """Return the spectrum of the kernel between x and every cyclic shift of z."""
    channels, rows, half = z.shape
    elements = scratch.size * channels
    spectrum = np.zeros((rows, half), np.complex64)
    cross, scale = spectrum.reshape(rows * half), np.float32(1 / elements)
    for channel in range(channels):
        a, b = z[channel].reshape(rows * half), x[channel].reshape(rows * half)
        for i in range(len(cross)):
            product = a[i] * b[i].conjugate()
            cross[i] += complex(product.real * scale, product.imag * scale)
    if kind == _LINEAR:
        return spectrum
    axes, values = np.arange(2), scratch.reshape(scratch.size)
    rocket_fft.c2r(spectrum, scratch, axes, False, np.float32(1 / scratch.size), 1)
    if kind == _POLYNOMIAL:
        for i in range(len(values)):
            values[i] = (values[i] + np.float32(offset)) ** degree
    else:
        norms = np.float32((_squared_norm(z, scratch.shape[1]) + _squared_norm(x, scratch.shape[1])) / elements)
        precision = np.float32(1 / sigma**2)
        for i in range(len(values)):
            values[i] = _negative_exp(max(norms - values[i] - values[i], np.float32(0)) * precision)
    rocket_fft.r2c(scratch, spectrum, axes, True, np.float32(1), 1)
    return spectrum


@kernel
def _learn(
    sample: Array,
    rate: float,
    kind: int,
    sigma: float,
    offset: float,
    degree: int,
    template: Array,
    eigenvalues: Array,
    scratch: Array,
) -> None:
    share = np.float32(rate)
    fresh = _kernel_spectrum(sample, sample, kind, sigma, offset, degree, scratch).reshape(eigenvalues.size)
    kept = eigenvalues.reshape(eigenvalues.size)
    for i in range(len(kept)):
        kept[i] += share * (max(fresh[i].real, np.float32(0)) - kept[i])
    old, new = template.reshape(template.size).view(np.float32), sample.reshape(sample.size).view(np.float32)
    for i in range(len(old)):
        old[i] += share * (new[i] - old[i])


@kernel
def _respond(
    sample: Array,
    kind: int,
    sigma: float,
    offset: float,
    degree: int,
    template: Array,
    eigenvalues: Array,
    label: Array,
    regularisation: float,
    response: Array,
) -> None:
    spectrum = _kernel_spectrum(sample, template, kind, sigma, offset, degree, response)
    values, wanted, divisors = spectrum.reshape(label.size), label.reshape(label.size), eigenvalues.reshape(label.size)
    for i in range(len(values)):
        product, gain = values[i] * wanted[i], np.float32(1) / (divisors[i] + np.float32(regularisation))
        values[i] = complex(product.real * gain, product.imag * gain)
    rocket_fft.c2r(spectrum, response, np.arange(2), False, np.float32(1 / response.size), 1)
