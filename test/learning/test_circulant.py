import numpy as np
import pytest

from visual_trackers.learning.circulant import KERNEL_NAMES, CirculantRegression, KernelFunction
from visual_trackers.learning.fourier import cyclic_offsets, find_peak, gaussian_label, shift_spectrum


def spectrum(maps):
    return np.fft.rfft2(maps).astype(np.complex64, order='C')


def all_shifts(maps):
    return np.array([np.roll(maps, shift, (1, 2)).ravel() for shift in np.ndindex(maps.shape[1:])])


def kernel_matrix(name, a, b):
    products = a @ b.T / a.shape[1]
    distances = ((a[:, None] - b) ** 2).mean(axis=2)
    return {'linear': products, 'polynomial': (products + 1) ** 3, 'gaussian': np.exp(-distances / 0.7**2)}[name]


@pytest.mark.parametrize('name', KERNEL_NAMES)
@pytest.mark.parametrize('shape', [(1, 1, 1), (1, 6, 8), (3, 5, 7), (2, 4, 9)])
def test_equals_the_explicit_circulant_system(name, shape):
    x, z = np.random.default_rng(0).normal(0, 0.5, (2, *shape))
    label = gaussian_label(*shape[1:], 1.0)
    regression = CirculantRegression(label, shape[0], KernelFunction(name, 0.7, 1.0, 3), 0.01)
    regression.learn(spectrum(x), 1.0)

    samples = all_shifts(x)
    weights = np.linalg.solve(kernel_matrix(name, samples, samples) + 0.01 * np.eye(label.size), label.ravel())
    # The response at a shift says how well z, moved back by that shift, fits.
    candidates = np.array([np.roll(z, np.negative(shift), (1, 2)).ravel() for shift in np.ndindex(shape[1:])])
    expected = kernel_matrix(name, candidates, samples) @ weights
    assert regression.respond(spectrum(z)).ravel() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize('shape', [(16, 20), (15, 21)])
@pytest.mark.parametrize('shift', [(0, 0), (-3, 5), (4, -1)])
def test_the_peak_is_at_the_shift(shape, shift):
    x = np.random.default_rng(1).normal(0, 0.2, (2, *shape))
    regression = CirculantRegression(gaussian_label(*shape, 1.0), 2, KernelFunction(), 1e-4)
    regression.learn(spectrum(x), 1.0)
    moved = spectrum(np.roll(x, shift, (1, 2)))
    peak = find_peak(regression.respond(moved))
    assert (peak.dy, peak.dx) == pytest.approx(shift, abs=1e-3)
    shift_spectrum(moved, shape[1], peak.dx, peak.dy)
    assert moved == pytest.approx(spectrum(x), abs=0.05)


def test_peaks_are_found_between_cells():
    response = np.exp(-((cyclic_offsets(12)[:, None] + 0.3) ** 2 + (cyclic_offsets(16) - 2.4) ** 2) / 2)
    assert find_peak(response.astype(np.float32))[:3] == pytest.approx((2.4, -0.3, 1), abs=0.01)
