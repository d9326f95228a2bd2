"""The detector that classifies moving regions, and improves while it runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import Learning
from visual_trackers.core.frame import Array
from visual_trackers.detectors.background import Background
from visual_trackers.detectors.base import Detector, DetectorConfig, Found, RoundListener
from visual_trackers.detectors.footage import Footage, Labelled
from visual_trackers.detectors.progressive.classifier import ProgressiveClassifier
from visual_trackers.detectors.progressive.regions import LENGTH, describe_regions, moving_regions
from visual_trackers.features.overlap import best_overlaps, overlaps

_BACKGROUND_OVERLAP = 0.3
_RANDOM_WINDOWS = 3


@dataclass(frozen=True)
class ProgressiveConfig(DetectorConfig):
    """A round is one pass over the unlabelled frames."""

    rounds: int = 1


def labelled_regions(background: Background, one: Labelled, background_class: int) -> tuple[Array, Array]:
    """Return the vectors and classes of a picture's moving regions, leaving out those that are half on an object."""
    difference = background.difference(one.picture)
    regions = moving_regions(difference)
    labels = np.where(
        best_overlaps(regions, np.vstack([one.boxes, one.ignored])) < _BACKGROUND_OVERLAP, background_class, -1
    )
    for box, label in zip(one.boxes, one.classes):
        labels[overlaps(regions, box) > 0.5] = label
    return describe_regions(difference, regions[labels >= 0]), labels[labels >= 0]


def training_samples(
    background: Background, labelled: Sequence[Labelled], background_class: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Return vectors and classes of the regions, of the labels themselves, and of some windows on nothing."""
    vectors, labels = [], []
    for one in labelled:
        sizes = np.resize(one.boxes[:, 2:] if len(one.boxes) else 16.0, (_RANDOM_WINDOWS, 2)) * random.uniform(
            0.3, 1, (_RANDOM_WINDOWS, 1)
        )
        windows = np.hstack([random.random(sizes.shape) * (background.size - sizes), sizes])
        windows = windows[best_overlaps(windows, np.vstack([one.boxes, one.ignored])) < 0.05]
        of_regions = labelled_regions(background, one, background_class)
        vectors += [
            of_regions[0],
            describe_regions(background.difference(one.picture), np.vstack([one.boxes, windows])),
        ]
        labels += [of_regions[1], one.classes, np.full(len(windows), background_class)]
    return np.vstack(vectors), np.concatenate(labels)


class ProgressiveDetector(Detector[ProgressiveConfig]):
    """Its classes are those of the labels. Objects that touch make one region."""

    name = 'progressive'
    config_type = ProgressiveConfig
    _learned_now = False

    def train(self, footage: Footage, listener: RoundListener) -> None:
        """Boost on the labelled regions, then run over the unlabelled pictures as it will on the camera."""
        config, background, classes = self.config, self.background, len(self.classes) + 1
        random = np.random.default_rng(config.seed)
        vectors, labels = training_samples(background, footage.training, classes - 1, random)
        validation = training_samples(background, footage.validation, classes - 1, random)
        if (labels == classes - 1).sum() < 2:
            raise InputError('the labelled frames show too little background: label some that are less crowded')
        self._classifier = ProgressiveClassifier.trained(vectors, labels, *validation, classes, config.seed)
        for done in range(config.rounds + 1):
            for picture in footage.unlabelled if done else ():
                self.find(picture, background.difference(picture), learn=True)
            found = [self.find(one.picture, background.difference(one.picture), False) for one in footage.validation]
            listener(done, {'ensemble': found})

    def find(self, picture: Array, difference: Array, learn: bool) -> Found:
        """Classify each moving region. Its score is the probability that it is not background."""
        regions, before = moving_regions(difference), self._classifier.learned.sum()
        probabilities = self._classifier.classify(
            describe_regions(difference, regions), self.config.teaching if learn else None
        )
        self._learned_now = bool(self._classifier.learned.sum() > before)
        return Found(regions, np.clip(1 - probabilities[:, -1], 0, 1), probabilities[:, :-1].argmax(axis=1))

    def learning(self) -> Learning:
        """Report the regions seen, those that the base classifiers could label, and those that were learned."""
        classifier = self._classifier
        *objects, background = classifier.learned.tolist()
        details = {'regions_seen': classifier.seen, 'regions_labelled': classifier.labelled}
        return Learning(self._learned_now, sum(objects) + background, sum(objects), background, details)

    def state_dict(self) -> dict[str, Array]:
        """Return the classifier."""
        return self._classifier.state_dict()

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        self._classifier = ProgressiveClassifier.from_state_dict(archive, LENGTH, len(self.classes) + 1)
