import math

import numpy as np
import pytest

from visual_trackers import Box, BoxError
from visual_trackers.core.box import checked_box, parse_box
from visual_trackers.features.overlap import overlaps


def test_overlap_equals_a_count_of_pixels():
    random = np.random.default_rng(0)
    for pair in random.integers(1, 15, (200, 2, 4)):
        masks = np.zeros((2, 30, 30), bool)
        for mask, (x, y, width, height) in zip(masks, pair):
            mask[y : y + height, x : x + width] = True
        expected = masks.all(axis=0).sum() / masks.any(axis=0).sum()
        assert Box(*pair[0]).iou(Box(*pair[1])) == pytest.approx(expected)
        assert overlaps(*pair) == pytest.approx(expected)


@pytest.mark.parametrize(
    ('values', 'cause'),
    [
        ((1, 2, 3), 'four numbers'),
        ('1234', 'four numbers'),
        (None, 'four numbers'),
        ((1, 2, math.nan, 4), 'not finite'),
        ((1, 2, 0, 4), 'empty'),
        ((9, 9, -5, -5), 'empty'),
        ((320, 0, 10, 10), 'outside the 320x240'),
        ((0, 0, 1e9, 10), 'times the size'),
    ],
)
def test_a_bad_box_is_refused_with_its_cause(values, cause):
    with pytest.raises(BoxError, match=cause):
        checked_box(values, 320, 240)


@pytest.mark.parametrize('text', ['1,2.5,3,4', '1, 2.5, 3, 4', '[1 2.5 3 4]', '(1;2.5;3;4)'])
def test_typed_boxes(text):
    assert parse_box(text) == (1, 2.5, 3, 4)
