"""P-N learning with simulated experts of known quality, to set beside the error model."""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.learning.pn import Constraint, ExpertQuality, PnLearner


class _Lookup(NamedTuple):
    """A classifier that absorbs every correction, as the error model assumes. A sample is an index."""

    accepted: Array

    def classify(self, samples: Array) -> Array:
        return np.where(self.accepted[samples], 1, -1)

    def train(self, samples: Array, labels: Array) -> None:
        self.accepted[samples] = labels


def simulated_errors(
    positive: ExpertQuality, negative: ExpertQuality, rounds: int, seed: int, samples: int = 200_000
) -> Array:
    """Return (rounds + 1, 2) false positives and false negatives, starting from 1% of wrong labels."""
    random = np.random.default_rng(seed)
    truth = random.random(samples) < 0.5
    classifier = _Lookup(truth ^ (random.random(samples) < 0.01))
    learner = PnLearner(classifier, _expert(positive, True, random), _expert(negative, False, random))
    errors = []
    for _ in range(rounds + 1):
        errors.append([(classifier.accepted & ~truth).sum(), (~classifier.accepted & truth).sum()])
        learner.correct(np.arange(samples), truth)
    return np.array(errors)


def _expert(quality: ExpertQuality, label: bool, random: np.random.Generator) -> Constraint:
    def pick(truth: Array, verdicts: Array) -> Array:
        candidates = (verdicts > 0) != label
        mistakes, sound = candidates & (truth == label), candidates & (truth != label)
        wrong_picks = quality.recall * mistakes.sum() * (1 - quality.precision) / quality.precision
        draws = random.random(len(truth))
        return np.asarray((mistakes & (draws < quality.recall)) | (sound & (draws * sound.sum() < wrong_picks)))

    return pick
