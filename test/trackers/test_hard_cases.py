"""The ways in which other trackers are reported to fail."""

import cv2
import numpy as np
import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import TRACKER_NAMES, Box, State, create_tracker
from visual_trackers.media.sources.scene import texture

pytestmark = pytest.mark.parametrize('name', TRACKER_NAMES)
WORLD = texture(520, 400, grain=9, seed=7)


def panned(shift):
    return cv2.warpAffine(WORLD, np.array([[1, 0, shift[0] - 100], [0, 1, shift[1] - 80.0]]), (320, 240))


@pytest.mark.parametrize(
    ('box', 'step'),
    [
        ((150, 110, 8, 8), (1, 0.5)),
        ((50, 100, 200, 10), (1, 0.5)),
        ((150, 20, 10, 200), (1, 0.5)),
        ((-24, 100, 48, 40), (1, 0.5)),
        ((0, 0, 40, 40), (1, 0.5)),
        ((280, 200, 40, 40), (-1, -0.5)),
    ],
)
def test_awkward_boxes_are_followed(name, box, step):
    estimates = follow(name, [panned(np.multiply(step, index)) for index in range(16)], box)
    assert centre_error(estimates[-1].box, Box(*box).moved(15 * step[0], 15 * step[1])) < 4


@pytest.mark.parametrize('direction', [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1)])
def test_an_exit_is_a_loss(name, direction):
    x, y = direction
    start = Box.around(160 + 120 * x, 120 + 85 * y, 48, 40)
    images, _ = drift(45, start, (2.3 * x, 2.1 * y))
    assert {one.state for one in follow(name, images, start)[-5:]} == {State.LOST}


@pytest.mark.parametrize('kind', ['black', 'white', 'noise', 'covered', 'cut'])
def test_useless_frames_are_a_loss_within_five(name, kind):
    images, boxes = drift(15)
    random = np.random.default_rng(0)
    useless = {
        'black': lambda: images[0] * 0,
        'white': lambda: images[0] * 0 + 255,
        'noise': lambda: random.integers(0, 256, images[0].shape, np.uint8),
        'covered': lambda: random.integers(5, 12, images[0].shape, np.uint8),
        'cut': lambda: panned((0, 0)),
    }[kind]
    estimates = follow(name, [*images, *(useless() for _ in range(20)), *[images[-1]] * 8], START)
    assert {one.state for one in estimates[18:34]} == {State.LOST}
    assert all(0 <= one.confidence <= 1 and np.isfinite([*one.learning.details.values()]).all() for one in estimates)
    assert centre_error(estimates[-1].box, boxes[-1]) < 4


def test_a_still_target_stays_put(name):
    for image in (picture(), cv2.cvtColor(picture(), cv2.COLOR_BGR2GRAY)):
        estimates = follow(name, [image] * 301, START)
        assert max(centre_error(one.box, START) for one in estimates) < 1
        assert estimates[-1].box[2:] == pytest.approx(START[2:], rel=0.02)


@pytest.mark.parametrize('zoom', [3, 1 / 3])
def test_the_box_keeps_up_with_a_zoom(name, zoom):
    first = Box.around(160, 120, *((48, 40) if zoom > 1 else (120, 100)))
    boxes = [first.scaled(factor, factor) for factor in zoom ** np.linspace(0, 1, 200)]
    last = follow(name, [picture(box) for box in boxes], first)[-1].box
    if name == 'csk':  # It has a fixed size.
        assert last is None or last[2:] == first[2:]
    else:
        assert last.side == pytest.approx(boxes[-1].side, rel=0.2)


def test_any_box_on_any_image_gives_sane_estimates(name):
    random, tracker = np.random.default_rng(0), create_tracker(name)
    cases = [
        ((1, 1), (0, 0, 1, 1)),
        ((320, 240), (0, 0, 320, 240)),
        ((600, 40), (10, 9, 500, 5)),
        ((50, 2), (3, 0, 1, 8)),
    ]
    for _ in range(25):
        size = np.exp(random.uniform(0, 6, 2)).astype(int)
        sides = np.maximum(size * np.exp(random.uniform(-4, 1.3, 2)), 1)
        cases.append((size, (*(random.uniform(0.5, size) - random.uniform(0.51, sides)), *sides)))
    for (width, height), box in cases:
        images = [
            random.integers(0, 256, (height, width, 3), np.uint8) // level
            for level in random.choice([1, 255], 2).astype(np.uint8)
        ]
        tracker.init(images[0], box)
        for image in (images[0], *[images[1]] * 4, images[0][:, :, 0], WORLD):
            found, confidence, state, _ = tracker.update(image)
            assert 0 <= confidence <= 1
            assert (found is None) == (state is State.LOST)
            assert found is None or (np.isfinite(found).all() and min(found[2:]) > 0)
