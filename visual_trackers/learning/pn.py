"""P-N learning: two fallible constraints relabel a classifier's mistakes (Kalal, Matas, Mikolajczyk: CVPR 2010)."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np

from visual_trackers.core.frame import Array

# Given the data's structure and the classifier's verdicts, a constraint marks the samples that it has an opinion on.
Constraint = Callable[[Any, Array], Array]


class Classifier(Protocol):
    """A binary classifier that can go on learning. Samples are the rows of an array."""

    def classify(self, samples: Array) -> Array:
        """Return 1 for each sample that is accepted and -1 if it is rejected. Either constraint may correct a 0."""

    def train(self, samples: Array, labels: Array) -> None:
        """Add samples with boolean labels to what has been learned."""


class Corrections(NamedTuple):
    """How many samples each constraint relabelled."""

    positive: int
    negative: int


class PnLearner(NamedTuple):
    """A classifier with the constraint that finds missed positives and the one that finds false ones."""

    classifier: Classifier
    positive: Constraint | None
    negative: Constraint | None

    def correct(self, samples: Array, structure: Any) -> Corrections:
        """Classify unlabelled samples, and train on those that a constraint contradicts."""
        verdicts = self.classifier.classify(samples)
        nothing = np.zeros(len(samples), bool)
        missed = self.positive(structure, verdicts) & (verdicts <= 0) if self.positive else nothing
        false = self.negative(structure, verdicts) & (verdicts >= 0) & ~missed if self.negative else nothing
        if (wrong := missed | false).any():
            self.classifier.train(samples[wrong], missed[wrong])
        return Corrections(int(missed.sum()), int(false.sum()))

    def learn(
        self, labelled: Array, labels: Array, unlabelled: Array, structure: Any, rounds: int
    ) -> Iterator[Corrections]:
        """Train on the labelled samples, then yield after each round of corrections until none is left."""
        self.classifier.train(labelled, labels)
        for _ in range(rounds):
            yield (corrections := self.correct(unlabelled, structure))
            if not any(corrections):
                return


class ExpertQuality(NamedTuple):
    """How well a constraint finds its kind of mistake."""

    precision: float
    recall: float


def error_matrix(positive: ExpertQuality, negative: ExpertQuality) -> Array:
    """Return the matrix that takes (false positives, false negatives) to the next round's.

    Errors vanish exactly when both of its eigenvalues are below 1 in modulus.
    """
    return np.array(
        [
            [1 - negative.recall, positive.recall * (1 - positive.precision) / positive.precision],
            [negative.recall * (1 - negative.precision) / negative.precision, 1 - positive.recall],
        ]
    )
