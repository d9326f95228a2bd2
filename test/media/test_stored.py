"""Files that earlier releases wrote must keep working."""

import pytest

import street as scene
from footage import ROOT, START, centre_error, picture
from visual_trackers import create_tracker
from visual_trackers.media.detector_file import load_detector
from visual_trackers.media.target_file import load_target

STORED = ROOT / 'test' / 'stored'


@pytest.mark.parametrize('name', ['fusion-1', 'tld-1'])
def test_a_stored_target_is_found(name):
    tracker, label = load_target(STORED / f'{name}.npz')
    elsewhere = START.moved(120, -50)
    assert label == 'mug'
    assert getattr(tracker.config, 'outline_gain', None) in (None, create_tracker().config.outline_gain)
    assert centre_error([tracker.update(picture(elsewhere)) for _ in range(10)][-1].box, elsewhere) < 4


@pytest.mark.parametrize('name', ['two_view-1', 'progressive-1'])
def test_a_stored_detector_finds_and_names_every_object(name):
    found = load_detector(STORED / f'{name}.npz').detect(scene.image(120))
    for truth in (one for one, _ in scene.objects(120) if one.score):
        assert [one.label for one in found if one.score > 0.5 and one.box.iou(truth.box) > 0.5] == [truth.label]
