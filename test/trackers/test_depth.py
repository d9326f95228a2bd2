"""Depth as a cue of `fusion`, and as an argument of every tracker."""

import numpy as np
import pytest

from footage import centre_error, picture
from visual_trackers import TRACKER_NAMES, Box, ImageError, MultiTracker, State, create_tracker
from visual_trackers.media.sources.scene import paste

MIDDLE = Box.around(160, 120, 40, 48)
SPRITE = picture(MIDDLE)[96:144, 140:180]


def view(*things, size=(320, 240)):
    """Copies of one object at (box, metres), before a wall."""
    image, depth = picture(None), np.full((240, 320), 8, np.float32)
    for box, metres in sorted(things, key=lambda thing: -thing[1]):
        paste(image, SPRITE, box)
        x, y, width, height = map(round, box)
        depth[y : y + height, max(x, 0) : max(x + width, 0)] = metres
    return image, depth[:: 240 // size[1], :: 320 // size[0]]


def run(views, box=MIDDLE):
    tracker = create_tracker()
    tracker.init(views[0][0], box, depth=views[0][1])
    return [tracker.update(image, depth=depth) for image, depth in views[1:]]


@pytest.mark.parametrize('size', [(320, 240), (160, 120)])
@pytest.mark.parametrize(('speed', 'rest'), [(2, 0), (4, 0), (4, 25), (7, 10)])
def test_a_twin_who_crosses_in_front_is_not_taken(speed, rest, size):
    offsets = [*range(-140, 0, speed), *[0] * rest, *range(0, 140, speed)]
    targets = [MIDDLE.moved(-index / 8, 0) for index in range(len(offsets))]
    twins = [box.moved(offset, 0).scaled(1.2, 1.2) for box, offset in zip(targets, offsets)]
    estimates = run([view((target, 3), (twin, 2.2), size=size) for target, twin in zip(targets, twins)])
    assert max(centre_error(one.box, box) for one, box in zip(estimates, targets[1:]) if one.box) < 20
    assert not any(one.learning.learning for one, offset in zip(estimates, offsets[1:]) if abs(offset) < 20)
    assert estimates[-1].box.iou(targets[-1]) > 0.7


def test_size_follows_range():
    ranges = np.linspace(3, 1.5, 25)
    last = run([view((MIDDLE.scaled(3 / metres, 3 / metres), metres)) for metres in ranges])[-1]
    assert last.box.side == pytest.approx(2 * MIDDLE.side, rel=0.05)
    assert last.learning.details['range'] == pytest.approx(1.5)


@pytest.mark.parametrize('hole', [0, np.nan, np.inf, -np.inf, 65.535])
def test_a_target_that_returns_no_depth_is_still_held(hole):
    views = [view((MIDDLE.moved(index, 0), 3 if index < 5 else hole)) for index in range(25)]
    assert {one.state for one in run(views)} == {State.TRACKING}


def test_depth_may_come_and_go():
    views = [view((MIDDLE.moved(index, 0), 3 - index / 50)) for index in range(40)]
    estimates = run([(image, depth if index % 10 > 4 else None) for index, (image, depth) in enumerate(views)])
    assert {one.state for one in estimates} == {State.TRACKING}
    assert estimates[-1].learning.details['range'] == pytest.approx(3 - 39 / 50)


def test_depth_stays_aligned_with_a_cropped_image():
    views = [view((MIDDLE.moved(0, 40), 3))] * 5
    last = run(views + [(image[30:210], depth[30:210]) for image, depth in views], MIDDLE.moved(0, 40))[-1]
    assert (last.state, last.learning.details['depth_evidence']) == (State.TRACKING, 0)


@pytest.mark.parametrize('method', TRACKER_NAMES)
def test_every_method_takes_depth(method):
    targets, (image, depth) = MultiTracker(method), view((MIDDLE, 3))
    identity = targets.add(image, MIDDLE, depth=depth)
    assert targets.update(image, depth=depth)[identity].box.iou(MIDDLE) > 0.8


@pytest.mark.parametrize(
    ('depth', 'cause'),
    [
        (np.ones((240, 320), np.uint16), 'divide millimetres'),
        (np.ones((180, 320)), 'aligned'),
        (np.ones((240, 320, 3)), 'shape'),
        (np.ones((0, 0)), 'shape'),
        (3.0, 'numpy array'),
    ],
)
def test_bad_depth_is_refused_and_the_target_kept(depth, cause):
    tracker, image = create_tracker(), picture(MIDDLE)
    tracker.init(image, MIDDLE)
    with pytest.raises(ImageError, match=cause):
        tracker.update(image, depth=depth)
    assert tracker.update(image).state is State.TRACKING
