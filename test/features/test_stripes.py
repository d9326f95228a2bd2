import numpy as np
import pytest

from visual_trackers.features.stripes import STRIPES, stripe_histograms


def dressed(top, bottom):
    return np.repeat(np.array([top, bottom], np.float32).T[:, :, None], 12, axis=1).repeat(24, axis=2)


def test_a_signature_knows_which_colour_is_where():
    blue, white, black = (200, 40, 30), (255, 255, 255), (0, 0, 0)
    people = [dressed(blue, black), dressed((180, 38, 30), black), dressed(black, blue), dressed(white, black)]
    signatures = stripe_histograms(np.concatenate(people, axis=1), 4)
    assert (signatures**2).reshape(4, STRIPES, -1).sum(axis=2) == pytest.approx(
        np.full((4, STRIPES), 1 / STRIPES), abs=1e-4
    )
    assert signatures @ signatures[0] == pytest.approx([1, 0.97, 0, 0.5], abs=0.05)
