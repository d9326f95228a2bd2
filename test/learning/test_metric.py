import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.preprocessing import StandardScaler

from visual_trackers.learning.metric import OBJECTIVES, data_term, learn_metric, order_bound


@pytest.mark.parametrize('name', OBJECTIVES)
def test_gradients_match_finite_differences(name):
    random = np.random.default_rng(0)
    samples, labels, projection = random.normal(size=(18, 5)), np.arange(18) % 3, random.normal(size=(3, 5)) / 2
    gradient = data_term(projection, samples, labels, OBJECTIVES[name])[1]
    for index in np.ndindex(projection.shape):
        step = np.zeros_like(projection)
        step[index] = 1e-6
        ahead, behind = (data_term(projection + sign * step, samples, labels, OBJECTIVES[name])[0] for sign in (1, -1))
        assert gradient[index] == pytest.approx((ahead - behind) / 2e-6, abs=1e-6)


def test_the_bound_is_below_the_order_and_has_its_gradient():
    lengths = np.array([0, 0.3, 2, 900])
    value, slopes = order_bound(lengths)
    assert value < 3
    assert slopes == pytest.approx(
        [(order_bound(lengths + 1e-7 * step)[0] - value) / 1e-7 for step in np.eye(4)], abs=1e-5
    )


def clusters(order, seed, count=200):
    """Two classes on each of `order` axes, turned into 30 dimensions of noise."""
    random, labels = np.random.default_rng(seed), np.arange(count) % (2 * order)
    samples = random.normal(size=(count, 30))
    samples[np.arange(count), labels // 2] += np.where(labels % 2, 3.5, -3.5)
    samples = samples @ np.linalg.qr(random.normal(size=(30, 30)))[0]
    return samples / samples.std(axis=0), labels


@pytest.mark.parametrize('order', [1, 2, 3, 5])
@pytest.mark.parametrize('name', OBJECTIVES)
def test_the_true_order_is_found(name, order):
    assert (
        sum(len(learn_metric(*clusters(order, seed), name, sparsity=0.25, steps=200)) == order for seed in range(10))
        >= 9
    )


@pytest.mark.parametrize('load', [load_wine, load_digits])
def test_fewer_dimensions_classify_about_as_well_as_full_rank_nca(load):
    samples, labels = load(return_X_y=True)
    train, test, known, unknown = train_test_split(
        samples, labels, train_size=min(len(labels) // 2, 400), random_state=0
    )
    train, test = map(StandardScaler().fit(train).transform, (train, test))

    def error(projection):
        return 1 - KNeighborsClassifier(3).fit(train @ projection.T, known).score(test @ projection.T, unknown)

    ours, full = learn_metric(train, known), NeighborhoodComponentsAnalysis().fit(train, known).components_
    assert len(ours) <= len(full) / 3
    assert error(ours) <= error(full) + 0.025
