import numpy as np
import pytest

import street as scene
from visual_trackers import Box
from visual_trackers.cli.main import main
from visual_trackers.core.frame import as_frame
from visual_trackers.detectors.footage import Clips, gather_footage
from visual_trackers.detectors.progressive.splitting import Splitter
from visual_trackers.detectors.progressive.tracklets import NOISE, OBJECT, UNKNOWN, Tracklets
from visual_trackers.detectors.regions import moving_mask, regions_of
from visual_trackers.detectors.silhouettes import Silhouette, unlabelled_regions
from visual_trackers.features.overlap import best_overlaps
from visual_trackers.media.detector_file import load_detector
from visual_trackers.media.sources.scene import paste, texture


@pytest.fixture(scope='module')
def footage():
    labels = {index: [one for one, _ in scene.objects(index)] for index in scene.LABELLED}
    return gather_footage(((index, as_frame(scene.image(index))) for index in range(100)), labels, range(100))


def with_people(footage, *boxes):
    picture = footage.background.picture.astype(np.uint8)
    for seed, box in enumerate(boxes):
        paste(picture, texture(20, 20, 7, seed) // 3, box)
    return picture


def test_a_long_recording_is_kept_as_evenly_spread_clips():
    clips, frame = Clips(range(7, 5000)), as_frame(scene.image(0))
    for index in range(5000):
        clips.offer(index, frame, (16, 16))
    steps = np.diff(list(clips.pictures))
    assert 250 <= len(clips.pictures) <= 500
    assert (len(set(steps)), np.mean(steps == 1) > 0.85, max(clips.pictures) > 4800) == (2, True, True)


def test_lone_objects_are_those_of_the_class_that_persist_and_move(footage):
    label, regions = footage.classes.index('pedestrian'), unlabelled_regions(footage)
    regions = {index: np.vstack([own, (40, 100, 16, 34)]) for index, own in regions.items()}
    regions[50] = np.vstack([regions[50], (100, 100, 16, 34)])
    silhouette = Silhouette.fitted(footage.background, [one.only(label) for one in footage.training])
    lone = silhouette.lone_objects(regions, footage.background.size)[1]
    assert sum(map(len, lone.values())) > 100
    for index, boxes in lone.items():
        truth = np.array([one.box for one, _ in scene.objects(index) if one.label == 'pedestrian'])
        assert (best_overlaps(boxes, truth) > 0.75).all()


def test_people_who_touch_are_parted(footage):
    people = [Box(60, 25, 16, 34), Box(75, 29, 16, 34), Box(88, 22, 16, 34), Box(170, 25, 16, 34)]
    splitter = Splitter.fitted(footage, footage.classes.index('pedestrian'), unlabelled_regions(footage))
    regions = regions_of(mask := moving_mask(footage.background.difference(with_people(footage, *people))))
    boxes, fits = splitter.split(mask, regions)
    assert (len(regions), (fits > 0.5).sum()) == (2, 4)
    assert best_overlaps(np.array(people), boxes).min() > 0.65


def test_what_travels_is_an_object_and_small_flickers_are_noise():
    tracklets = Tracklets()
    for index in range(30):
        walker, stander, flicker = (2 * index, 20, 16, 34), (150, 20, 16, 34), (40 * (index % 5), 100, 6, 6)
        verdicts = tracklets.advance(np.array([walker, stander, flicker], float))
    assert verdicts.tolist() == [OBJECT, UNKNOWN, NOISE]


def test_a_slow_camera_teaches_nothing():
    tracklets = Tracklets()
    assert not any(tracklets.advance(np.array([(50.0 * index, 20, 16, 34)])).any() for index in range(30))


def test_somebody_who_stands_is_not_learned_as_background(street, footage):
    detector, box = load_detector(street / 'progressive.npz'), Box(60, 25, 16, 34)
    for index in range(300):
        found = detector.detect(with_people(footage, box, Box(2 * index % 220, 90, 16, 34)))
    assert [one.score > 0.5 for one in found if one.box.iou(box) > 0.5] == [True]


def test_a_progressive_model_moves_to_another_view_without_labels(street, tmp_path, capsys):
    command = ['train-detector', str(street / 'frames'), '--out', str(tmp_path / 'moved.npz'), '--start']
    assert main([*command, str(street / 'progressive.npz')]) == 0
    moved = load_detector(tmp_path / 'moved.npz')
    assert moved.learning().updates > load_detector(street / 'progressive.npz').learning().updates
    found = np.array([one.box for one in moved.detect(scene.image(120)) if one.score > 0.5])
    assert best_overlaps(np.array([one.box for one, _ in scene.objects(120) if one.score]), found).min() > 0.5
    assert main([*command, str(street / 'two_view.npz')]) != 0
    assert 'two_view needs --labels' in capsys.readouterr().err
