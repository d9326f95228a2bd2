import numpy as np
import pytest

from visual_trackers.features.hog import CHANNELS, COMPACT_CHANNELS, hog


def described(patch, depth=CHANNELS, stacked=1):
    return hog(patch, np.empty((depth, patch.shape[1] // 4, patch.shape[2] // 4), np.float32), stacked)


def obvious_hog(patch):
    _, height, width = patch.shape
    rows, columns = height // 4, width // 4
    votes = np.zeros((18, rows, columns))
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            gradients = (patch[:, y, x + 1] - patch[:, y, x - 1]) + 1j * (patch[:, y + 1, x] - patch[:, y - 1, x])
            strongest = max(gradients, key=abs)
            down = np.maximum(1 - abs((y + 0.5) / 4 - 0.5 - np.arange(rows)), 0)
            across = np.maximum(1 - abs((x + 0.5) / 4 - 0.5 - np.arange(columns)), 0)
            votes[round(np.angle(strongest, deg=True) / 20) % 18] += abs(strongest) * np.outer(down, across)
    unsigned = votes[:9] + votes[9:]
    energy = np.pad((unsigned**2).sum(axis=0), 1, 'edge')
    blocks = 1 / np.sqrt(energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:] + 4)
    factors = np.array([blocks[y : y + rows, x : x + columns] for y in (0, 1) for x in (0, 1)])[:, None]
    signed = np.minimum(votes * factors, 0.2)
    brightness = patch[len(patch) // 2].reshape(1, rows, 4, columns, 4).mean(axis=(2, 4)) / 255 - 0.5
    unsigned = 0.5 * np.minimum(unsigned * factors, 0.2).sum(axis=0)
    return np.concatenate([unsigned, brightness, 0.2357 * signed.sum(axis=1), 0.5 * signed.sum(axis=0)])


@pytest.mark.parametrize('shape', [(1, 4, 4), (1, 12, 20), (3, 28, 8)])
@pytest.mark.parametrize('contrast', [0, 255])
def test_matches_an_obvious_implementation(shape, contrast):
    patch = np.random.default_rng(0).uniform(255 - contrast, 255, shape).astype(np.float32)
    assert described(patch) == pytest.approx(obvious_hog(patch), abs=1e-4)
    assert described(patch, COMPACT_CHANNELS) == pytest.approx(described(patch)[:COMPACT_CHANNELS])


def test_stacked_patches_do_not_touch_each_other():
    patches = np.random.default_rng(1).uniform(0, 255, (3, 1, 12, 16)).astype(np.float32)
    singles = np.concatenate([described(patch) for patch in patches], axis=1)
    assert described(np.concatenate(patches, axis=1), stacked=3) == pytest.approx(singles, abs=1e-5)
