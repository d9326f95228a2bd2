from contextlib import suppress

import cv2
import numpy as np
import pytest

from visual_trackers import Box
from visual_trackers.core.depth import NoRangeError
from visual_trackers.features.surfaces import object_depth

BOX = Box(100, 40, 60, 150)
HOLES = [('f4', one) for one in (0, np.nan, np.inf, -1, 65.535, 3.4e38)] + [('u2', 0), ('u2', 65535)]


def silhouette(shape):
    mask = np.zeros((240, 320), np.uint8)
    if shape == 'person':
        cv2.circle(mask, (130, 52), 11, 1, -1)
        mask[62:125, 104:156] = mask[125:190, 111:127] = mask[125:190, 133:149] = 1
    elif shape == 'oval':
        cv2.ellipse(mask, (130, 115), (28, 73), 0, 0, 360, 1, -1)
    else:
        mask[40:190, slice(100, 160) if shape == 'crate' else slice(122, 138)] = 1
    return mask > 0


def room(shape='person', target=3.0, wall=8.0, seed=0):
    """A target that stands on a floor before a wall, with 1% of noise."""
    floor = 3.0 * 70 / (np.arange(240.0)[:, None] - 120).clip(1e-3)
    depths = np.where(silhouette(shape), target, np.minimum(floor, wall))
    return depths * np.random.default_rng(seed).normal(1, 0.01, depths.shape)


@pytest.mark.parametrize('shape', ['person', 'oval', 'crate'])
@pytest.mark.parametrize(
    ('rows', 'columns', 'depth'),
    [
        (slice(0), slice(0), 1.0),
        (slice(None), slice(124, 136), 1.0),
        (slice(40, 190), slice(124, 136), 1.0),
        (slice(None), slice(108, 120), 1.0),
        (slice(130, None), slice(None), 1.2),
        (slice(130, 190), slice(100, 160), 1.2),
        (slice(130, None), slice(90, 300), 1.2),
    ],
    ids=['clear', 'pole', 'short pole', 'pole aside', 'table', 'small table', 'table to one side'],
)
def test_things_in_front_are_not_the_target(shape, rows, columns, depth):
    depths = room(shape)
    depths[rows, columns] = depth
    for box in (BOX, BOX.scaled(1.2, 1.1), BOX.scaled(0.85, 0.9)):
        assert object_depth(depths, box) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize('shape', ['person', 'oval', 'crate', 'thin'])
@pytest.mark.parametrize(('kind', 'hole'), HOLES)
def test_holes_are_passed_over_and_a_target_of_holes_has_no_range(shape, kind, hole):
    metres = 0.001 if kind == 'u2' else 1.0
    readings = (room(shape) / metres).astype(kind)
    readings[np.random.default_rng(1).random(readings.shape) < 0.5] = hole
    assert object_depth(readings, BOX, metres) == pytest.approx(3, abs=0.05)
    readings = (room(shape) / metres).astype(kind)
    readings[silhouette(shape)] = hole
    with pytest.raises(NoRangeError, match='no depth'):
        object_depth(readings, BOX, metres)


@pytest.mark.parametrize('shape', ['person', 'thin'])
def test_a_target_too_close_to_measure_has_no_range(shape):
    with pytest.raises(NoRangeError, match='too close'):
        object_depth(room(shape, -np.inf), BOX)


def test_a_target_flat_on_its_surround_has_that_depth():
    depths = np.full((240, 320), 3.0)
    depths[:, 124:136] = 1.0
    for box in (BOX, Box(-20, -20, 400, 300), Box(290, 200, 60, 60)):
        assert object_depth(depths, box) == 3
    with pytest.raises(NoRangeError, match='off the depth image'):
        object_depth(depths, BOX.moved(-300, 0))


def test_random_clutter_gives_the_right_range_or_none():
    random, ranges = np.random.default_rng(0), []
    for seed in range(300):
        depths = room(random.choice(['person', 'oval', 'crate']), wall=random.uniform(4.5, 12), seed=seed)
        for depth in (random.uniform(4.2, 7), random.uniform(0.6, 2.2)):
            x, y, width, height = random.integers((40, 0, 5, 20), (200, 200, 120, 240))
            region = depths[y : y + height, x : x + width]
            if depth > 3 or BOX.intersection(Box(x, y, width, height)) < 0.45 * BOX.side**2:
                region[:] = np.minimum(region, depth)
        depths[random.random(depths.shape) < random.uniform(0, 0.4)] = 0
        with suppress(NoRangeError):
            ranges.append(object_depth(depths, BOX))
    assert ranges == pytest.approx([3] * len(ranges), abs=0.1)
    assert len(ranges) > 270
