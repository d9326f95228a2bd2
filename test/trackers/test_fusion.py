"""That `fusion` stays with the right one, and that its parts can be refitted."""

import copy
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import Box, FileError, State, create_tracker
from visual_trackers.core.frame import as_frame
from visual_trackers.core.observation import Observation
from visual_trackers.features.descriptors import LENGTH
from visual_trackers.media.sources.scene import paste, texture
from visual_trackers.trackers.fusion import weights
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.cues import CUES
from visual_trackers.trackers.fusion.templates import Templates
from visual_trackers.trackers.fusion.track import FusionTrack
from visual_trackers.trackers.parts.presence import Presence

SHIPPED = Path(weights.__file__).with_name('weights.json')


def test_every_cue_shows_in_the_details():
    details = follow('fusion', drift(3)[0], START)[-1].learning.details
    assert {*CUES, 'evidence', 'colour_weight', 'frames_lost'} <= set(details)
    assert (details['response_ratio'] > 0.7, details['inside'], details['time_lost']) == (True, 1, 0)


def test_weighing_a_frame_teaches_nothing():
    images = drift(12)[0] + [picture(None)]
    track = FusionTrack(FusionConfig(), as_frame(images[0]), START)
    for image in images[1:]:
        before = copy.deepcopy(track.state_dict())
        observation = Observation(as_frame(image))
        surveyed = track.survey(observation)
        np.testing.assert_equal(track.state_dict(), before)
        track.commit(observation, *surveyed)


def test_a_stranger_who_crosses_in_front_is_not_followed():
    images = [picture() for _ in range(90)]
    for index, image in enumerate(images):
        paste(image, texture(48, 40, 10, seed=9), START.scaled(1.15, 1.15).moved(3 * index - 130, 0))
    estimates = follow('fusion', images, START)
    assert all(one.box is None or one.box.iou(START) > 0.2 for one in estimates)
    assert centre_error(estimates[-1].box, START) < 3


def test_a_target_that_passes_behind_a_pillar_is_taken_up_beyond_it():
    images, boxes = drift(70, START.moved(-80, 0), (3, 0))
    for image in images:
        paste(image, texture(70, 240, 15, seed=4), Box(110, 0, 70, 240))
    estimates = follow('fusion', images, boxes[0])
    assert all(one.box is None or one.box.iou(box) > 0.1 for one, box in zip(estimates, boxes[1:]))
    assert centre_error(estimates[-1].box, boxes[-1]) < 4


def test_a_find_after_a_long_loss_is_on_probation():
    images = drift(10, step=(0, 0))[0] + [picture(None)] * 10 + [picture(), picture(None)] * 3 + [picture()] * 6
    states = [one.state for one in follow('fusion', images, START)]
    assert (set(states[10:26]), states[-1]) == ({State.LOST}, State.TRACKING)


def test_the_prediction_follows_a_jolt_of_the_camera():
    world = picture(START.moved(200, 100), size=(720, 440))
    images = [world[100:340, left : left + 320] for left in [200] * 10 + [110] * 2]
    assert centre_error(follow('fusion', images, START)[9].box, START.moved(90, 0)) < 2


def test_the_state_machine():
    presence, states = Presence(patience=2), []
    for score in (9, 4, 0, 9, 0, 0, 9, 0, 9, 9):
        states.append(presence.step(weak=score < 3, learnable=score > 5, matched=score > 5, probation=2).name[0])
    assert ''.join(states) == 'TUUTULLLLT'


def test_a_users_weights_decide(tmp_path):
    document = json.loads(SHIPPED.read_text())
    document['held']['bias'] = document['lost']['bias'] = [-99]
    (tmp_path / 'timid.json').write_text(json.dumps(document))
    assert follow('fusion', drift(4)[0], START, weights=str(tmp_path / 'timid.json'))[-1].state is State.LOST


@pytest.mark.parametrize(
    ('change', 'cause'),
    [
        (lambda text: text[:99], 'not a file of weights'),
        (lambda text: text.replace('"format_version": 1', '"format_version": 9'), 'version 9'),
        (lambda text: text.replace('"offset"', '"aura"'), 'aura'),
        (lambda text: text.replace('"bias":[', '"bias":[1,'), 'wrong shapes'),
    ],
)
def test_bad_weights_are_refused_at_once(tmp_path, change, cause):
    (tmp_path / 'bad.json').write_text(change(SHIPPED.read_text()))
    with pytest.raises(FileError, match=cause):
        create_tracker(weights=str(tmp_path / 'bad.json'))


def test_a_sure_target_is_glanced_at_but_never_for_long():
    images, boxes = drift(40)
    estimates = follow('fusion', images, START)
    repeats = [
        one.learning.details['recent'] == before.learning.details['recent'] for before, one in pairwise(estimates)
    ]
    assert sum(repeats) > 12
    assert not any(map(all, zip(repeats, repeats[1:], repeats[2:], repeats[3:])))
    assert [one.learning.updates for one in estimates] == list(range(2, 41))
    assert max(centre_error(one.box, box) for one, box in zip(estimates, boxes[1:])) < 2


@pytest.mark.parametrize('frames', [20, 21, 22])
def test_a_glance_does_not_claim_a_target_that_has_just_gone(frames):
    estimates = follow('fusion', [*drift(frames)[0], picture(None)], START)
    assert [one.state for one in estimates[-2:]] == [State.TRACKING, State.LOST]


def test_a_box_of_a_persons_shape_is_described_on_every_frame():
    images, boxes = drift(30, Box(100, 60, 30, 80))
    cues = [one.learning.details['recent'] for one in follow('fusion', images, boxes[0])]
    assert all(one != before for before, one in pairwise(cues))


def test_a_loss_brings_back_the_look_of_the_last_sure_frames():
    target, occluder = np.eye(2, LENGTH, dtype=np.float32)
    templates = Templates(target[None], 0.0, 5)
    for _ in range(10):
        templates.follow(occluder[None], True)
    templates.roll_back()
    own, other = templates.likeness(np.array([target, occluder]))
    assert own > 0.9 > 0.45 > other


@pytest.mark.parametrize(('least', 'states'), [(0.15, {State.LOST}), (0.1, {State.TRACKING})])
def test_a_track_without_confidence_is_lost_whatever_its_evidence(tmp_path, least, states):
    document, doubting = json.loads(SHIPPED.read_text()), tmp_path / 'doubting.json'
    network = document['confidence']
    network.update(bias=[-2], output=[0] * len(network['output']), direct=[0] * len(network['direct']))
    doubting.write_text(json.dumps(document))
    estimates = follow('fusion', drift(12)[0], START, weights=str(doubting), least_confidence=least)
    assert {one.state for one in estimates} == states


@pytest.mark.parametrize(('frames', 'found'), [(8, True), (70, False)])
def test_a_find_needs_more_after_a_long_search_in_vain(frames, found):
    tracker = create_tracker(found_threshold=20)
    tracker.init(picture(), START)
    assert not any(tracker.update(picture(None)).box for _ in range(frames))
    evidence = [tracker.update(picture()).learning.details['evidence'] for _ in range(10)][-1]
    tracker.retune(FusionConfig(found_threshold=evidence - 0.7))
    assert bool([tracker.update(picture()) for _ in range(6)][-1].box) == found


def test_learning_needs_more_evidence_during_a_crossing():
    images, states = drift(2)[0], []
    for crossing in (0.0, 1.0):
        track = FusionTrack(FusionConfig(), as_frame(images[0]), START)
        prediction, (best, *_) = track.survey(observation := Observation(as_frame(images[1])))
        states.append(
            track.commit(observation, prediction._replace(crossing=crossing), [best._replace(evidence=0.5)]).state
        )
    assert states == [State.TRACKING, State.UNCERTAIN]
