import numpy as np
import pytest

import street as scene
from visual_trackers import Box, FileError, ImageError, InputError
from visual_trackers.core.detection import Detection
from visual_trackers.core.frame import as_frame
from visual_trackers.detectors import DETECTOR_NAMES
from visual_trackers.detectors.background import Background
from visual_trackers.detectors.footage import gather_footage
from visual_trackers.detectors.two_view.windows import CHANNELS, MARGIN, Windows, channel_sums
from visual_trackers.evaluation.detection import rank_detections
from visual_trackers.media.detector_file import load_detector, save_detector
from visual_trackers.media.labels.reading import by_frame, read_objects
from visual_trackers.media.sources.scene import texture

HELD_OUT = range(100, scene.FRAMES)


@pytest.mark.parametrize('name', DETECTOR_NAMES)
def test_objects_are_found_in_unseen_frames_of_any_resolution(street, name):
    for zoom in (1, 2):
        detector = load_detector(street / f'{name}.npz')
        found = {index: detector.detect(scene.image(index).repeat(zoom, 0).repeat(zoom, 1)) for index in HELD_OUT}
        found = {
            index: [one._replace(box=one.box.zoomed(1 / zoom, 1 / zoom)) for one in objects]
            for index, objects in found.items()
        }
        assert rank_detections(found, by_frame(read_objects(street / 'gt.txt')), HELD_OUT).average_precision > 0.9
    with pytest.raises(ImageError, match='shape'):
        detector.detect(np.zeros((200, 200), np.uint8))


@pytest.mark.parametrize('name', DETECTOR_NAMES)
def test_the_classes_are_named(street, name):
    detector = load_detector(street / f'{name}.npz')
    pairs = [
        (one.label, truth.label)
        for index in HELD_OUT
        for one in detector.detect(scene.image(index))
        for truth, _ in scene.objects(index)
        if truth.score and one.box.iou(truth.box) > 0.5
    ]
    assert len(pairs) > 200
    assert np.mean([found == true for found, true in pairs]) > 0.95


@pytest.mark.parametrize('name', DETECTOR_NAMES)
def test_a_saved_detector_carries_on_exactly_and_damage_is_refused(street, name, tmp_path):
    detector = load_detector(street / f'{name}.npz')
    detector.detect(scene.image(100), learn=False)
    save_detector(detector, path := tmp_path / 'again.npz')
    again = load_detector(path)
    assert all(again.detect(scene.image(index)) == detector.detect(scene.image(index)) for index in HELD_OUT[:15])
    with np.load(path) as stored:
        arrays = dict(stored)
    for key, array in arrays.items():
        np.savez(
            path,
            **{
                **arrays,
                key: np.full(array.shape, 10**4, array.dtype) if 'rectangles' in key else array[..., None] * 0,
            },
        )
        with pytest.raises(FileError):
            load_detector(path)


def labels(frames):
    return {index: [one for one, _ in scene.objects(index)] for index in frames}


@pytest.mark.parametrize(
    ('given', 'span', 'cause'),
    [
        (labels([3, 40]), range(100), 'too few labels'),
        (labels([3, 20, 40, 60, 400]), range(100), 'frame 401 is labelled'),
        (labels(scene.LABELLED), range(5), 'too few to learn the background'),
        (labels(scene.LABELLED) | {1: [Detection(Box(900, 0, 9, 9), 1, 'vehicle')]}, range(100), 'frame 2 lies off'),
        (labels(scene.LABELLED) | {1: [Detection(Box(9, 9, 9, 9), 1, '7')]}, range(100), 'class 7'),
    ],
)
def test_unusable_labels_are_explained(given, span, cause):
    with pytest.raises(InputError, match=cause):
        gather_footage(((index, as_frame(scene.image(index))) for index in range(scene.FRAMES)), given, span)


def test_a_moving_camera_is_refused():
    world = texture(400, 140, 10, seed=0)
    with pytest.raises(InputError, match='camera moves'):
        Background.of([world[:, shift : shift + 240].copy() for shift in range(30)])


def test_the_background_follows_the_light_but_not_an_object_that_stops():
    empty = texture(64, 48, 10, seed=0) // 2
    background, parked = Background(empty), empty + 70
    parked[:10, :10] = 255
    for _ in range(150):
        background.update(parked, difference := background.difference(parked))
    assert np.median(difference) < 5
    parked[30:40, 30:40] = 0
    for _ in range(150):
        background.update(parked, difference := background.difference(parked))
    assert difference[30:40, 30:40].min() > 50


def test_a_windows_integrals_are_the_means_of_its_cells():
    plane = np.random.default_rng(0).integers(0, 256, (70, 60), np.uint8)
    windows = Windows(np.array([0.5, 0, 17, 0.3, 17, 17]), (60, 70))
    sample = windows.sample(channel_sums(plane), (10, 12, 3 * windows.inner_columns, 3 * windows.inner_rows))
    region = plane[12 - 3 * MARGIN :, 10 - 3 * MARGIN :][: 3 * windows.rows, : 3 * windows.columns]
    expected = region.reshape(windows.rows, 3, windows.columns, 3).mean(axis=(1, 3))
    assert np.diff(np.diff(sample[::CHANNELS]), axis=0) == pytest.approx(expected, abs=0.01)
    (lattice, corners), *_ = windows.lattices(channel_sums(plane))
    (x, y), box = corners[len(corners) // 2 + 9], windows.boxes[len(corners) // 2 + 9]
    scanned = lattice[y : y + len(sample), x : x + sample.shape[1]]
    own = windows.sample(channel_sums(plane), box)
    assert np.diff(np.diff(scanned[::CHANNELS]), axis=0) == pytest.approx(
        np.diff(np.diff(own[::CHANNELS]), axis=0), abs=0.1
    )


def test_average_precision_by_hand():
    def at(x, score):
        return Detection(Box(x, 0, 10, 10), score, '')

    truth = {0: [at(0, 1), at(20, 1), at(40, 0)], 1: [at(0, 1)]}
    found = {0: [at(0, 0.9), at(1, 0.8), at(40, 0.75), at(21, 0.7)], 1: [at(50, 0.6)]}
    ranking = rank_detections(found, truth, range(2))
    assert ranking.right.tolist() == [True, False, True, False]
    assert (ranking.average_precision, ranking.false_positives_at(0.6)) == (pytest.approx((1 + 2 / 3) / 3), 1)


@pytest.mark.parametrize('name', DETECTOR_NAMES)
def test_a_covered_or_turned_camera_leaves_the_model_as_it_was(street, name):
    detector, undisturbed = (load_detector(street / f'{name}.npz') for _ in range(2))
    for image in [scene.image(100) * 0] * 30 + [np.roll(scene.image(100), 6, axis=1)] * 30:
        assert (detector.detect(image), detector.strange_view) == ([], True)
    assert detector.detect(scene.image(100)) == undisturbed.detect(scene.image(100)) != []
