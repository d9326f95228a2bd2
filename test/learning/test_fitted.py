import numpy as np
import pytest

from visual_trackers.learning.convnet import new_convnet, train_convnet
from visual_trackers.learning.network import new_network, train
from visual_trackers.learning.ridge import OnlineRidge


def test_the_online_ridge_reaches_the_closed_form():
    samples = np.random.default_rng(0).normal(0, 0.2, (9, 30)).astype(np.float32)
    ridge, rows = OnlineRidge(30, 4, 6, 0.1), [0, 1, 2, 4, 5, 6, 7]
    for row in rows * 3:
        ridge.put(row, samples[row])
    duals = np.linalg.solve(samples[rows] @ samples[rows].T + 0.1 + 0.1 * np.eye(7), np.less(rows, 4))
    products = samples[rows] @ samples[8]
    expected = ((products + 0.1) @ duals, products[0], max(*products[:3], 0), max(*products[3:], 0))
    assert ridge.judge(samples[8:])[0] == pytest.approx(expected, abs=1e-3)


def test_the_network_learns_log_odds_and_keeps_its_signs():
    random = np.random.default_rng(0)
    inputs, signs = random.normal(0, 1, (20_000, 3)), np.array([1, 1, 0])
    odds = 2 * inputs[:, 0] - inputs[:, 1] * 0.3 - inputs[:, 2]
    labels = random.random(len(odds)) < 1 / (1 + np.exp(-odds))
    start = new_network(inputs, signs, 4, random)
    network = train(start, inputs, labels, np.ones(len(odds)), signs, 600, 1e-4, anchored=False)
    assert network(np.array([[0.0, 0, 0], [1, 0, 0], [0, 0, 1]])) == pytest.approx([0, 2, -1], abs=0.25)
    assert (network(np.add(inputs, (0, 1, 0))) >= network(inputs)).all()


def test_the_convnet_learns_a_place_and_its_own_error():
    random = np.random.default_rng(0)

    def batch():
        places, pictures = random.integers(0, 6, 64), np.zeros((64, 6, 6, 1), np.float32)
        pictures[np.arange(64), :, places] = 1
        return pictures, (places / 3 + random.laplace(0, 0.2, 64))[:, None].astype(np.float32)

    start = new_convnet(1, ((2, 2, 8), (3, 1, 16), (1, 1, 2)), random)
    net = train_convnet(start, (batch() for _ in range(900)), 900)
    pictures = batch()[0]
    means, logs = net(pictures).T
    assert means == pytest.approx(pictures[:, 0, :, 0].argmax(axis=1) / 3, abs=0.1)
    assert np.exp(logs) == pytest.approx(np.full(64, 0.2), abs=0.06)
