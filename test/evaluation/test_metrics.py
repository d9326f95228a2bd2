from dataclasses import replace

import numpy as np
import pytest

from visual_trackers.evaluation.metrics import Run, best_threshold, long_term_f, summarise

ON, HALF, OFF, NONE = (0, 0, 10, 10), (0, 0, 10, 5.2), (50, 0, 10, 10), (np.nan,) * 4


def run(boxes, truth, confidences=None, labelled=None):
    count = len(boxes)
    confidences = np.ones(count) if confidences is None else np.array(confidences)
    labelled = np.ones(count, bool) if labelled is None else np.array(labelled)
    return Run(
        np.arange(count), np.array(boxes, float), confidences, np.full(count, 0.002), np.array(truth, float), labelled
    )


def test_a_perfect_run():
    scores = summarise([run([ON, ON, NONE], [ON, ON, NONE])])
    assert scores['auc'] == pytest.approx(20 / 21)
    assert [scores[key] for key in ('precision_20px', 'f', 'long_term_f', 'false_claims', 'mean_ms')] == [1, 1, 1, 0, 2]


def test_a_run_worked_by_hand():
    scores = summarise([run([ON, HALF, NONE, NONE, OFF, OFF, ON, NONE], [ON, ON, ON, NONE, NONE, ON, ON, NONE])])
    assert scores['auc'] == pytest.approx((20 + 11 + 11 + 0 + 20) / 21 / 5)
    assert scores['precision_20px'] == 4 / 5
    assert (scores['precision'], scores['recall']) == (3 / 5, 3 / 5)
    assert scores['false_claims'] == pytest.approx(1 / 3)
    assert (scores['wrong_relocks'], scores['frames_to_recover'], scores['never_recovered']) == (1, 1, 0)


def test_unlabelled_frames_count_for_nothing():
    scores = summarise([run([ON, OFF, ON], [ON, NONE, ON], labelled=[True, False, True])])
    assert scores['f'] == 1
    assert np.isnan(scores['false_claims'])


def test_long_term_f_shares_one_threshold_among_runs():
    first, second = run([ON, ON], [ON, NONE], [0.9, 0.5]), run([ON, ON], [ON, NONE], [0.4, 0.1])
    assert long_term_f([first]) == long_term_f([second]) == 1
    assert long_term_f([first, second]) == pytest.approx(2 * 0.75 / 1.75)


def test_agrees_with_the_got10k_toolkit():
    toolkit = pytest.importorskip('got10k.utils.metrics')
    random = np.random.default_rng(0)
    truth = random.uniform(20, 90, (500, 4))
    boxes = truth + random.uniform(-19, 19, truth.shape)
    success = (toolkit.rect_iou(boxes, truth)[:, None] > np.linspace(0, 1, 21)).mean(axis=0)
    precision = (toolkit.center_error(boxes, truth)[:, None] <= np.arange(51)).mean(axis=0)
    assert run(boxes, truth).success_curve() == pytest.approx(success, abs=1e-6)
    assert run(boxes, truth).precision_curve() == pytest.approx(precision, abs=1e-6)


def test_a_scoring_peer_gets_its_best_threshold_and_keeps_its_auc():
    boxes, truth = np.tile([0.0, 0, 10, 10], (2, 10, 1))
    truth[4:7] = np.nan
    confidences = np.array([1, 0.9, 0.9, 0.8, 0.3, 0.2, 0.4, 0.9, 0.7, 0.9])
    run = Run(np.arange(10), boxes, confidences, np.zeros(10), truth, np.ones(10, bool))
    before, after = summarise([run]), summarise([replace(run, threshold=best_threshold([run], 0.5))])
    assert (before['false_claims'], after['false_claims'], after['f']) == (1, 0, 1)
    assert (after['auc'], after['long_term_f']) == (before['auc'], before['long_term_f'])
