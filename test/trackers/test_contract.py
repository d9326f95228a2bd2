"""What holds for every tracker."""

import gc
import sys
import weakref

import cv2
import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

from footage import START, centre_error, drift, follow, picture
from visual_trackers import TRACKER_NAMES, BoxError, ImageError, InputError, State, create_tracker
from visual_trackers.trackers import warm_up

pytestmark = pytest.mark.parametrize('name', TRACKER_NAMES)


@pytest.mark.parametrize('grey', [False, True])
def test_follows_a_moving_target(name, grey):
    images, boxes = drift(40)
    images = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in images] if grey else images
    estimates = follow(name, images, START)
    assert max(centre_error(one.box, truth) for one, truth in zip(estimates, boxes[1:])) < 3
    assert all(one.state is State.TRACKING and 0.5 < one.confidence <= 1 for one in estimates)
    assert estimates[-1].learning.updates > 1
    assert {type(value) for one in estimates for value in (*one.box, one.confidence)} == {float}


def test_reports_loss_stops_learning_and_finds_the_target_again(name):
    images, boxes = drift(20)
    estimates = follow(name, [*images, *[picture(None)] * 10, *[images[-1]] * 5], START)
    absent = estimates[23:29]
    assert all(one.state is State.LOST and one.box is None and one.confidence < 0.5 for one in absent)
    assert not any(one.learning.learning for one in absent)
    assert absent[0].learning.updates == absent[-1].learning.updates
    assert centre_error(estimates[-1].box, boxes[-1]) < 4


def test_finds_a_target_that_returns_elsewhere(name):
    elsewhere = START.moved(130, 100)
    estimates = follow(name, [*drift(10)[0], *[picture(None)] * 6, *[picture(elsewhere)] * 90], START)
    assert centre_error(estimates[-1].box, elsewhere) < 4


def test_init_again_equals_a_fresh_tracker(name):
    images, _ = drift(15)
    tracker = create_tracker(name, seed=3)
    tracker.init(picture(seed=5), (10, 10, 90, 30))
    tracker.update(images[3])
    tracker.init(images[0], START)
    assert [tracker.update(image) for image in images[1:]] == follow(name, images, START, seed=3)


def read_only(image):
    return np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape)


@pytest.mark.parametrize(
    'layout',
    [read_only, np.asfortranarray, lambda image: image[::-1].copy()[::-1], lambda image: image.repeat(2, 1)[:, ::2]],
)
def test_memory_layout_does_not_matter(name, layout):
    images, _ = drift(8)
    assert follow(name, [layout(image) for image in images], START) == follow(name, images, START)


def test_images_are_neither_changed_nor_kept(name):
    tracker = create_tracker(name)
    for step in (lambda image: tracker.init(image, START), tracker.update):
        image = picture()
        step(image)
        assert image.flags.writeable
        assert (image == picture()).all()
        reference = weakref.ref(image)
        del image
        gc.collect()
        assert reference() is None


def test_bad_input_leaves_the_tracker_as_it_was(name):
    images, _ = drift(6)
    tracker = create_tracker(name)
    with pytest.raises(InputError, match='init'):
        tracker.update(images[0])
    tracker.init(images[0], START)
    too_wide = np.zeros((2, 8193), np.uint8)
    for bad in (None, images[0].astype(float), images[0][:0], images[0][:, :, :2], images[0][0, 0], too_wide):
        with pytest.raises(ImageError):
            tracker.update(bad)
    for box in ((0, 0, 0, 0), (np.nan, 0, 9, 9), (400, 0, 9, 9), (50, 50, -9, 9)):
        with pytest.raises(BoxError):
            tracker.init(images[0], box)
    assert [tracker.update(image) for image in images[1:]] == follow(name, images, START)


def test_goes_on_after_a_change_of_resolution(name):
    images, boxes = drift(16)
    images[8:] = [cv2.resize(image, None, fx=2, fy=2) for image in images[8:]]
    assert follow(name, images, START)[-1].box.iou(boxes[-1].zoomed(2, 2)) > 0.8


@pytest.mark.parametrize(
    ('change', 'place'),
    [
        (lambda image: image[30:210], lambda box: box.moved(0, -30)),
        (lambda image: cv2.resize(image[30:210], (640, 360)), lambda box: box.moved(0, -30).zoomed(2, 2)),
        (lambda image: image[:, 40:280], lambda box: box.moved(-40, 0)),
        (lambda image: cv2.resize(image, (320, 180)), lambda box: box.zoomed(1, 0.75)),
    ],
    ids=['crop', 'crop and zoom', 'crop the sides', 'stretch'],
)
def test_goes_on_after_a_change_of_shape(name, change, place):
    images, boxes = drift(16)
    images[8:] = map(change, images[8:])
    for estimate, box in zip(follow(name, images, START)[7:], boxes[8:]):
        assert estimate.box.iou(place(box)) > 0.8


def test_a_change_of_shape_while_lost_is_taken_as_a_crop(name):
    images = [picture()] * 3 + [picture() * 0] * 6 + [picture()[30:210] * 0] + [picture()[30:210]] * 8
    assert follow(name, images, START)[-1].box.iou(START.moved(0, -30)) > 0.7


def compiled_signatures():
    modules = [module for name, module in sys.modules.items() if name.startswith('visual_trackers.')]
    values = [value for module in modules for value in vars(module).values()]
    return sum(len(value.overloads) for value in values if isinstance(value, Dispatcher))


def test_nothing_compiles_after_the_warm_up(name):
    warm_up(name)
    before = compiled_signatures()
    images, _ = drift(30, step=(9, 1))
    images += [picture(None)] * 8 + [picture()] * 8
    for convert in (np.asarray, read_only, lambda image: image[:, :, 0]):
        for box in (START, (0, 0, 9, 100), np.array([5, 5, 300, 200])):
            follow(name, [convert(image) for image in images], box)
    assert compiled_signatures() == before
