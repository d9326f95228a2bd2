"""What is particular to each method."""

import numpy as np
import pytest

from footage import START, centre_error, drift, follow, picture
from visual_trackers import Box, State
from visual_trackers.media.sources.scene import Scene, paste, texture, true_box

VARIANTS = [
    ('tld', {'validation': 'first_patch'}),
    ('tld', {'experts': 'none'}),
    ('srml', {'objective': 'margin'}),
    ('srml', {'metric': 'fixed', 'order': 2}),
    ('srml', {'metric': 'full'}),
    ('srml', {'metric': 'euclidean'}),
    ('cotrack', {'views': 'colour'}),
    ('cotrack', {'views': 'hog'}),
    ('cotrack', {'teaching': 'self'}),
    ('fusion', {'rehearsals': 0, 'colour_weight': 0, 'aspect_gain': 0, 'search_windows': 0, 'templates': 1}),
]


@pytest.mark.parametrize(('name', 'parameters'), VARIANTS)
def test_variants_follow(name, parameters):
    images, boxes = drift(20)
    assert centre_error(follow(name, images, START, **parameters)[-1].box, boxes[-1]) < 4


@pytest.fixture(scope='module')
def scene():
    return [Scene().image(0), *(stamped.frame.to_array() for stamped in list(Scene())[1:])]


def test_tld_reports_its_cascade_and_each_expert_can_be_switched_off(scene):
    for experts in ('both', 'p', 'n'):
        learning = follow('tld', scene[:150], true_box(0), experts=experts, templates=10)[-1].learning
        details = learning.details
        assert details['windows'] >= details['after_variance'] >= details['after_ferns'] >= details['detections']
        assert (details['p_corrections'] > 0, details['n_corrections'] > 0) == (experts != 'n', experts != 'p')
        assert max(learning.positives, learning.negatives) <= 10


def test_srml_drops_rows_and_holds_a_bounded_store():
    estimates = follow('srml', drift(90, step=(1, 1))[0], START, positives=8, negatives=30, sparsity=0.2)
    learning = estimates[-1].learning
    assert (learning.positives, learning.negatives) == (8, 30)
    assert 1 <= learning.details['order'] < 8
    assert learning.details['margin'] > 0 >= learning.details['objective']


def test_cotrack_weighs_each_view_by_its_error():
    details = follow('cotrack', drift(30)[0], START, teaching='co', weighting='errors')[-1].learning.details
    assert details['colour_weight'] + details['hog_weight'] == pytest.approx(1)
    assert (details['colour_error'] < details['hog_error']) == (details['colour_weight'] > details['hog_weight'])
    assert min(details['colour_handed_over'], details['hog_handed_over']) > 0


def test_fusion_is_right_and_honest_on_the_scene(scene):
    pairs = [(one.box, true_box(index)) for index, one in enumerate(follow('fusion', scene, true_box(0)), 1)]
    assert np.mean([bool(box) and box.iou(truth) > 0.5 for box, truth in pairs if truth]) > 0.9
    assert np.mean([bool(box) for box, truth in pairs if not truth]) < 0.15


def test_fusion_estimates_width_and_height_separately():
    boxes = [START.scaled(1 + index / 100, 1 - index / 300) for index in range(70)]
    assert follow('fusion', [picture(box) for box in boxes], START)[-1].box.iou(boxes[-1]) > 0.8


def test_fusion_does_not_leave_with_a_stranger():
    images = drift(30)[0] + [picture(None) for _ in range(60)]
    for index, image in enumerate(images[40:]):
        paste(image, texture(48, 40, 10, seed=9), Box(40 + 4 * index, 110, 48, 40))
    assert {one.state for one in follow('fusion', images, START)[33:]} == {State.LOST}


def test_fusion_does_not_jump_to_a_twin_that_stood_beside_the_target():
    images = [picture() for _ in range(20)] + [picture(None) for _ in range(10)]
    for image in images:
        paste(image, texture(48, 40, 10, seed=0), START.moved(64, 0))
    assert {one.state for one in follow('fusion', images, START)[20:]} == {State.LOST}
