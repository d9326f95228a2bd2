import numpy as np
import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import TRACKER_NAMES, Box, InputError, MultiTracker
from visual_trackers.core.detection import Detection
from visual_trackers.media.sources.scene import paste, texture
from visual_trackers.trackers.fusion import scene


@pytest.mark.parametrize('name', TRACKER_NAMES)
def test_a_lone_target_gets_the_boxes_of_its_tracker(name):
    images, targets = drift(10)[0], MultiTracker(name, seed=2)
    identity = targets.add(images[0], START)
    found = [targets.update(image, stamp=index / 30)[identity] for index, image in enumerate(images[1:])]
    assert found == follow(name, images, START, seed=2)


def test_targets_come_and_go_and_bad_input_changes_nothing():
    targets = MultiTracker()
    assert [targets.add(picture(), box) for box in (START, START.moved(100, 90))] == [1, 2]
    targets.remove(1)
    for bad in (
        lambda: targets.remove(1),
        lambda: targets.add(picture(), (900, 0, 5, 5)),
        lambda: targets.update(picture(), stamp=np.nan),
        lambda: targets.update(picture(), detections=[(1, 2, 3)]),
        lambda: targets.update(picture(), detections=[(1, 2, 3, np.inf)]),
    ):
        with pytest.raises(InputError):
            bad()
    assert (targets.add(picture(), START), list(targets.update(picture()))) == (3, [2, 3])


@pytest.mark.parametrize(('lower', 'speed'), [(0, 3), (0, 5), (3, 3), (6, 3), (10, 5), (16, 3)])
def test_twins_that_cross_never_share_a_box_and_come_out_apart(lower, speed):
    paths = [
        [Box(x + step * index, y, 48, 40) for index in range(180 // speed)]
        for x, y, step in ((40, 80, speed), (230, 80 + lower, -speed))
    ]
    images = [picture(box) for box in paths[0]]
    for image, box in zip(images, paths[1]):
        paste(image, texture(48, 40, 10, seed=0), box)
    targets = MultiTracker()
    for path in paths:
        targets.add(images[0], path[0])
    for image in images[1:]:
        first, second = (one.box for one in targets.update(image).values())
        assert not (first and second and first.iou(second) > 0.55)
    assert centre_error(second, paths[1][-1]) < 4
    assert first is None or centre_error(first, paths[0][-1]) < 4


def test_the_whole_image_is_looked_at_once(monkeypatch):
    targets, calls = MultiTracker(), []
    for shift in range(3):
        targets.add(picture(), START.moved(60 * shift, 0))
    targets.update(picture())
    for name in ('thumbnail_of', 'camera_motion'):
        real = getattr(scene, name)
        monkeypatch.setattr(scene, name, lambda *arguments, real=real: calls.append(real) or real(*arguments))
    targets.update(picture())
    assert len(calls) == 2


def test_a_held_target_takes_its_size_from_late_and_noisy_detections():
    (images, boxes), random, targets = drift(60), np.random.default_rng(0), MultiTracker()
    targets.add(images[0], START.scaled(1.4, 0.75))
    for index, image in enumerate(images[1:], 1):
        late = Box(*(boxes[max(index - 4, 0)] + random.normal(0, 2, 4)))
        estimate = targets.update(image, detections=[Detection(late, 0.9, 'mug')] * (index % 3 == 0))[1]
    assert estimate.box.iou(boxes[-1]) > 0.75


def test_a_lost_target_is_looked_for_among_the_detections_first():
    size, far = (1280, 720), Box(1150, 620, 48, 40)

    def frames_to_find(detections):
        targets = MultiTracker(search_windows=1)
        targets.add(picture(size=size), START)
        for box in [START] * 10 + [None] * 5:
            targets.update(picture(box, size))
        return sum(not targets.update(picture(far, size), detections=detections)[1].box for _ in range(12))

    assert frames_to_find([Box(600, 300, 50, 50), far.moved(6, -4)]) <= 6 < frames_to_find([])
