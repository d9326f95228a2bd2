import numpy as np
import pytest
from sklearn.svm import LinearSVC

from visual_trackers.learning.cotraining import agreed_labels, confidence_thresholds
from visual_trackers.learning.dcf import Label, RegularisedDcf
from visual_trackers.learning.fourier import find_peak, separate_peaks
from visual_trackers.learning.logadaboost import boost
from visual_trackers.learning.naive_bayes import NaiveBayes
from visual_trackers.learning.online_boosting import BoostedBayes
from visual_trackers.learning.svm import OnlineSvm


def blobs(count, features=6, seed=0):
    positive = np.arange(count) % 2 == 0
    return (np.random.default_rng(seed).normal(size=(count, features)) + 1.5 * positive[:, None]).astype(
        np.float32
    ), positive


def test_naive_bayes_keeps_the_moments_of_the_mixture():
    (first, _), (second, _), classifier = blobs(20), blobs(20, seed=1), NaiveBayes(6, 0.0, 100.0)
    classifier.learn(first.T.copy(), 10, 1.0)
    classifier.learn(2 * second.T.copy(), 10, 0.5)
    mixture = np.vstack([first[:10], 2 * second[:10]])
    assert classifier.means[1] == pytest.approx(mixture.mean(axis=0), abs=1e-5)
    assert classifier.variances[1] == pytest.approx(mixture.var(axis=0), abs=1e-4)
    logs = -0.5 * ((first[0] - classifier.means) ** 2 / classifier.variances + np.log(classifier.variances))
    assert classifier.log_ratios(first.T.copy())[0] == pytest.approx((logs[1] - logs[0]).mean(), abs=1e-4)


def test_the_online_svm_reaches_the_optimum_of_what_it_still_holds():
    svm = OnlineSvm(6, 20, 25, cost=0.5)
    for sample, positive in zip(*blobs(120)):
        svm.add(sample, bool(positive))
        svm.solve(1)
    svm.solve(500)
    held = svm.samples
    batch = LinearSVC(C=0.5, loss='hinge', dual=True, intercept_scaling=0.5, tol=1e-6, max_iter=10**5, random_state=0)
    assert svm.scores(held.vectors) == pytest.approx(
        batch.fit(held.vectors, held.labels).decision_function(held.vectors), abs=0.02
    )


def test_logadaboost_shrugs_off_wrong_labels():
    (samples, positive), (fresh, truth) = blobs(600), blobs(600, seed=1)
    stumps = boost(samples.T.copy(), positive ^ (np.arange(600) % 13 == 0), 60, np.random.default_rng(0))
    assert ((stumps.running_scores(fresh.T)[-1] > 0) == truth).mean() > 0.92


def test_online_boosting_improves_with_samples():
    (samples, positive), (fresh, truth) = blobs(400, 12), blobs(2000, 12, seed=1)
    ensemble, errors = BoostedBayes(12, 2), []
    for part in (slice(4), slice(4, None)):
        ensemble.train(samples[part].astype(float), positive[part].astype(np.int64), np.ones(400)[part])
        errors.append((ensemble.decide(ensemble.posteriors(fresh)).argmax(axis=1) != truth).mean())
    assert errors[1] < min(errors[0] / 2, 0.04)


@pytest.mark.parametrize(('scores', 'expected'), [([0, 3, 2, 5], (2, 3)), ([0, 1, 4, 5], (1, 4))])
def test_no_validation_sample_is_wrong_beyond_the_thresholds(scores, expected):
    assert confidence_thresholds(np.array(scores, float), np.array([False, False, True, True])) == expected


def test_a_label_needs_a_quorum_and_no_conflict():
    confident = np.array([[[1, 0], [1, 0], [0, 1]], [[0, 1], [0, 0], [0, 0]], [[1, 1], [1, 1], [0, 0]]], bool)
    assert agreed_labels(confident, 2).tolist() == [0, -1, -1]


def test_the_confined_filter_is_a_correlation_that_learns_its_label_and_stays_on_the_target():
    maps, outside = np.random.default_rng(0).normal(size=(8, 16, 20)), np.ones((16, 20))
    outside[4:12, 5:15] = 0
    confined, sample = RegularisedDcf(8, outside), np.fft.rfft2(maps).astype(np.complex64, order='C')
    for _ in range(30):
        response = confined.respond(sample)
        confined.fit(sample, response, Label(2.5, -3.0, 1.0), 1.0, response, 0.0)
        confined.confine(8, 5.0)
    weights, response = np.fft.irfft2(confined.spectrum), confined.respond(sample)
    assert response[3, 7] == pytest.approx((weights * np.roll(maps, (-3, -7), (1, 2))).sum(), abs=1e-4)
    assert find_peak(response)[:3] == pytest.approx((2.5, -3, 1), abs=0.15)
    assert (weights**2 * outside).sum() < 1e-3 * (weights**2).sum()
    response[5, 18] = 0.7
    assert separate_peaks(response, 2, 3.0, 3.0)[1] == pytest.approx((-2, 5), abs=0.01)
