import numpy as np
import pytest

from visual_trackers.evaluation.pn_experiment import simulated_errors
from visual_trackers.learning.ferns import Ferns
from visual_trackers.learning.pn import ExpertQuality, PnLearner, error_matrix
from visual_trackers.learning.templates import LabelledStore, NearestNeighbour, TemplateStore


@pytest.mark.parametrize(
    ('positive', 'negative'), [((0.9, 0.5), (0.7, 0.3)), ((0.4, 0.5), (0.4, 0.4)), ((0.3, 0.4), (0.9, 0.6))]
)
def test_errors_go_as_the_matrix_predicts(positive, negative):
    experts = ExpertQuality(*positive), ExpertQuality(*negative)
    errors, matrix = simulated_errors(*experts, rounds=6, seed=0), error_matrix(*experts)
    assert errors[-1] == pytest.approx(np.linalg.matrix_power(matrix, 6) @ errors[0], rel=0.2, abs=25)
    assert (
        (abs(np.linalg.eigvals(matrix)).max() < 1)
        == (positive[0] + negative[0] > 1)
        == (errors[-1].sum() < errors[0].sum())
    )


def test_the_loop_learns_a_trajectory_from_two_labels():
    angles = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    samples, on_track = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32), angles < 4
    classifier = NearestNeighbour(2, 100, 0.5, 0.0, 0.5)
    learner = PnLearner(classifier, lambda track, _: track, lambda track, _: ~track)
    rounds = list(learner.learn(samples[[0, 50]], on_track[[0, 50]], samples, on_track, 20))
    assert any(rounds[0])
    assert not any(rounds[-1])
    assert ((classifier.classify(samples) > 0) == on_track).all()


def test_a_leaf_holds_its_share_of_positives_and_only_mistakes_count():
    ferns, leaves = Ferns(2, 4, 0.5), np.array([[0, 1], [2, 3]], np.uint16)
    assert ferns.votes(leaves.T.copy()).tolist() == [0, 0]
    ferns.train(leaves[[0, 0, 0, 1]], np.array([True, True, True, False]))
    assert ferns.counts.sum() == 2
    ferns.train(leaves[:1], np.array([False]))
    negatives, positives = ferns.counts[0, 0]
    assert ferns.votes(leaves.T.copy()) == pytest.approx([positives / (positives + negatives), 0])


def test_full_stores_keep_their_first_samples_and_their_newest():
    templates, labelled = TemplateStore(1, 6), LabelledStore(1, 6, 3)
    for value in range(50):
        templates.add([value])
        labelled.add([value], True)
        labelled.add([-value], False)
    assert sorted(templates.vectors.ravel()) == [0, 1, 2, 47, 48, 49]
    assert sorted(labelled.vectors.ravel()) == [-49, -48, -47, 0, 1, 46, 47, 48, 49]
    assert labelled.counts == (6, 3)
