"""Boosted Bayes classifiers on PCA coefficients, each of which is also a view for co-training."""

from __future__ import annotations

import math

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.detectors.progressive.description import MEASURES
from visual_trackers.learning.cotraining import agreed_labels, confidence_thresholds
from visual_trackers.learning.online_boosting import BoostedBayes

_VARIANCE_KEPT = 0.99
_MOST_COMPONENTS = 5
_FIRST_PASSES = 3
_QUORUM = 0.1
# A sample is informative while the ensemble is not sure of its label, and suspect if it all but rules that out.
_MOST_PROBABILITY = 0.995
_LEAST_PROBABILITY = 0.3
_ONLINE_WEIGHT = 0.3
_THRESHOLD_GAP = 20


class ProgressiveClassifier:
    """The last class is the background, which has no basis. The bases never change, or the densities would go stale."""

    def __init__(self, basis: Array, centre: Array, classes: int, validation: Array, validation_labels: Array) -> None:
        self._basis, self._centre = basis, centre
        self._validation, self._validation_labels = validation, validation_labels
        self._ensemble = BoostedBayes(basis.shape[1], classes)
        self.seen = self.labelled = 0
        self.learned = np.zeros(classes, np.int64)

    @classmethod
    def trained(
        cls, vectors: Array, labels: Array, validation: Array, validation_labels: Array, classes: int, seed: int
    ) -> ProgressiveClassifier:
        """Find each object class's basis, and boost on the labelled vectors."""
        axes = np.hstack([_principal_axes(vectors[labels == label, MEASURES:]) for label in range(classes - 1)])
        basis = np.hstack([np.eye(vectors.shape[1], MEASURES), np.pad(axes, ((MEASURES, 0), (0, 0)))])
        basis /= (vectors @ basis).std(axis=0) + 1e-6
        made = cls(basis, vectors.mean(axis=0), classes, validation, validation_labels)
        order = np.random.default_rng(seed).permutation(len(labels) * _FIRST_PASSES) % len(labels)
        weights = len(labels) / classes / np.bincount(labels, minlength=classes)[labels[order]] / _FIRST_PASSES
        made._ensemble.train(made._project(vectors[order]), labels[order], weights)
        made._set_thresholds()
        return made

    def classify(self, vectors: Array) -> Array:
        """Return (n, classes) probabilities."""
        return self._ensemble.decide(self._ensemble.posteriors(self._project(vectors)))

    def learn(self, vectors: Array, each_other: bool) -> None:
        """Learn from the vectors that enough base classifiers agree on, while the ensemble is not sure of them."""
        posteriors = self._ensemble.posteriors(coefficients := self._project(vectors))
        probabilities = self._ensemble.decide(posteriors)
        labels = agreed_labels(posteriors > self._sure, math.ceil(_QUORUM * len(self._sure)))
        own = probabilities[np.arange(len(labels)), labels]
        taken = (labels >= 0) & (own > _LEAST_PROBABILITY) & (own < _MOST_PROBABILITY)
        if not each_other:  # As many samples, but the ensemble's own surest.
            labels, taken = probabilities.argmax(axis=1), np.argsort(-probabilities.max(axis=1)).argsort() < taken.sum()
        self._learn(coefficients, labels, taken)

    def learn_verdicts(self, vectors: Array, objects: Array, noise: Array) -> None:
        """Learn from the vectors that a teacher has marked. An object takes its likeliest class."""
        likeliest = self.classify(vectors)[:, :-1].argmax(axis=1)
        labels = np.where(objects, likeliest, np.where(noise, len(self.learned) - 1, -1))
        self._learn(self._project(vectors), labels, labels >= 0)

    def state_dict(self) -> dict[str, Array]:
        """Return the bases, the ensemble, and the validation samples that keep its thresholds honest."""
        return {
            'basis': self._basis,
            'centre': self._centre,
            'validation': self._validation,
            'validation_labels': self._validation_labels,
            'sure': self._sure,
            'learned': self.learned,
            'seen': np.array([self.seen, self.labelled], np.int64),
            **self._ensemble.state_dict(),
        }

    @classmethod
    def from_state_dict(cls, archive: Archive, length: int, classes: int) -> ProgressiveClassifier:
        """Rebuild a classifier from stored `state_dict`."""
        basis, validation = (
            archive.take('basis', (length, None), float),
            archive.take('validation', (None, length), float),
        )
        if not basis.size or not validation.size:
            raise FileError('its basis or its validation set is empty')
        labels = archive.take('validation_labels', (len(validation),), np.int64, (0, classes - 1))
        made = cls(basis, archive.take('centre', (length,), float), classes, validation, labels)
        made._ensemble.load_state_dict(archive)
        made._sure = archive.take('sure', (basis.shape[1], classes), float)
        archive.fill('learned', made.learned, (0, 2**62))
        made.seen, made.labelled = archive.take('seen', (2,), np.int64, (0, 2**62)).tolist()
        return made

    def _learn(self, coefficients: Array, labels: Array, taken: Array) -> None:
        self.seen, self.labelled = self.seen + len(labels), self.labelled + int((labels >= 0).sum())
        coefficients, labels, before = coefficients[taken], labels[taken], self.learned.sum()
        self.learned += np.bincount(labels, minlength=len(self.learned))
        self._ensemble.train(coefficients, labels, np.full(len(labels), _ONLINE_WEIGHT))
        if before // _THRESHOLD_GAP != self.learned.sum() // _THRESHOLD_GAP:
            self._set_thresholds()

    def _set_thresholds(self) -> None:
        own = self._validation_labels[:, None, None] == np.arange(len(self.learned))
        sure = confidence_thresholds(self._ensemble.posteriors(self._project(self._validation)), own).sure_yes
        self._sure = np.minimum(sure, 0)

    def _project(self, vectors: Array) -> Array:
        return np.asarray((vectors - self._centre) @ self._basis)


def _principal_axes(vectors: Array) -> Array:
    _, deviations, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    energies = np.cumsum(deviations**2)
    return np.asarray(axes[: min(energies.searchsorted(_VARIANCE_KEPT * energies[-1]) + 1, _MOST_COMPONENTS)].T)
