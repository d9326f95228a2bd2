"""The detector that classifies moving regions, and improves while it runs."""

from __future__ import annotations

import copy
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
from visual_trackers.detectors.progressive.description import LENGTH, describe_regions
from visual_trackers.detectors.progressive.splitting import Splitter
from visual_trackers.detectors.progressive.tracklets import NOISE, OBJECT, Tracklets
from visual_trackers.detectors.regions import moving_mask, regions_of
from visual_trackers.detectors.silhouettes import unlabelled_regions
from visual_trackers.features.overlap import best_overlaps, overlaps

_BACKGROUND_OVERLAP = 0.3
_RANDOM_WINDOWS = 3
_FIT_POWER = 0.3
_POOR_FIT = 0.45


@dataclass(frozen=True)
class ProgressiveConfig(DetectorConfig):
    """A round is one pass over the unlabelled frames."""

    rounds: int = 1


def proposals(difference: Array, splitter: Splitter | None) -> tuple[Array, Array]:
    """Return the boxes that may be objects, and how well each fits one, from 0 to 1."""
    regions = regions_of(mask := moving_mask(difference))
    return splitter.split(mask, regions) if splitter else (regions, np.ones(len(regions)))


def labelled_regions(
    background: Background, splitter: Splitter | None, one: Labelled, background_class: int
) -> tuple[Array, Array]:
    """Return the vectors and classes of a picture's proposals, leaving out those that are half on an object."""
    difference = background.difference(one.picture)
    regions = proposals(difference, splitter)[0]
    labels = np.where(
        best_overlaps(regions, np.vstack([one.boxes, one.ignored])) < _BACKGROUND_OVERLAP, background_class, -1
    )
    for box, label in zip(one.boxes, one.classes):
        labels[overlaps(regions, box) > 0.5] = label
    return describe_regions(difference, regions[labels >= 0]), labels[labels >= 0]


def best_splitter(footage: Footage) -> Splitter | None:
    """Return the splitter that finds most labels with fewest misplaced boxes, if any does better than whole regions.

    So objects are parted only where the labels part them.
    """
    labelled, regions = footage.training + footage.validation, unlabelled_regions(footage)
    differences = [footage.background.difference(one.picture) for one in labelled]

    def found(splitter: Splitter | None) -> int:
        total = 0
        for one, difference in zip(labelled, differences):
            boxes = proposals(difference, splitter)[0]
            on_labels = best_overlaps(boxes, one.boxes)
            total += 2 * int((best_overlaps(one.boxes, boxes) > 0.5).sum())
            total -= int(((on_labels > 0.1) & (on_labels <= 0.5)).sum())
        return total

    return max([None, *(Splitter.fitted(footage, label, regions) for label in range(len(footage.classes)))], key=found)


def training_samples(
    background: Background,
    splitter: Splitter | None,
    labelled: Sequence[Labelled],
    background_class: int,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """Return vectors and classes of the regions, of the labels themselves, and of some windows on nothing."""
    vectors, labels = [], []
    for one in labelled:
        sizes = np.resize(one.boxes[:, 2:] if len(one.boxes) else 16.0, (_RANDOM_WINDOWS, 2)) * random.uniform(
            0.3, 1, (_RANDOM_WINDOWS, 1)
        )
        windows = np.hstack([random.random(sizes.shape) * (background.size - sizes), sizes])
        windows = windows[best_overlaps(windows, np.vstack([one.boxes, one.ignored])) < 0.05]
        of_regions = labelled_regions(background, splitter, one, background_class)
        vectors += [
            of_regions[0],
            describe_regions(background.difference(one.picture), np.vstack([one.boxes, windows])),
        ]
        labels += [of_regions[1], one.classes, np.full(len(windows), background_class)]
    return np.vstack(vectors), np.concatenate(labels)


class ProgressiveDetector(Detector[ProgressiveConfig]):
    """Its classes are those of the labels."""

    name = 'progressive'
    config_type = ProgressiveConfig
    classifier: ProgressiveClassifier
    _earlier: tuple[Array, Array]  # The vectors and fits of the frame before.

    def __init__(self, config: ProgressiveConfig, classes: list[str], background: Background) -> None:
        super().__init__(config, classes, background)
        self.splitter: Splitter | None = None
        self._tracklets, self._learned_now = Tracklets(), False
        self._forget_motion()

    def train(self, footage: Footage, listener: RoundListener) -> None:
        """Boost on the labelled regions, then go on to the unlabelled pictures."""
        classes, random = len(self.classes) + 1, np.random.default_rng(self.config.seed)
        self.splitter = best_splitter(footage)
        (vectors, labels), validation = (
            training_samples(self.background, self.splitter, part, classes - 1, random)
            for part in (footage.training, footage.validation)
        )
        if (labels == classes - 1).sum() < 2:
            raise InputError('the labelled frames show too little background: label some that are less crowded')
        self.classifier = ProgressiveClassifier.trained(vectors, labels, *validation, classes, self.config.seed)
        self.practise(footage, listener)

    def moved_to(self, footage: Footage, config: ProgressiveConfig) -> ProgressiveDetector:
        """Return a detector for another view that starts from this one's classifier. It does not part objects."""
        moved = ProgressiveDetector(config, self.classes, footage.background)
        moved.classifier = copy.deepcopy(self.classifier)
        return moved

    def practise(self, footage: Footage, listener: RoundListener) -> None:
        """Run over the unlabelled pictures as it will on the camera."""
        background = self.background
        for done in range(self.config.rounds + 1):
            for index, picture in footage.unlabelled.items() if done else ():
                if index - 1 not in footage.unlabelled:
                    self._forget_motion()
                self.find(picture, background.difference(picture), learn=True)
            found = [self.find(one.picture, background.difference(one.picture), False) for one in footage.validation]
            listener(done, {'ensemble': found})
        self._forget_motion()

    def find(self, picture: Array, difference: Array, learn: bool) -> Found:
        """Classify each proposal. Its score is the probability that it is not background, less for a poor fit."""
        (boxes, fits), before = proposals(difference, self.splitter), self.classifier.learned.sum()
        probabilities = self.classifier.classify(vectors := describe_regions(difference, boxes))
        if learn:
            self._learn(boxes, fits, vectors)
        self._learned_now = bool(self.classifier.learned.sum() > before)
        scores = np.clip(1 - probabilities[:, -1], 0, 1) * fits**_FIT_POWER
        return Found(boxes, scores, probabilities[:, :-1].argmax(axis=1))

    def learning(self) -> Learning:
        """Report the regions seen, those that could be labelled, and those that were learned."""
        classifier = self.classifier
        *objects, background = classifier.learned.tolist()
        details = {'regions_seen': classifier.seen, 'regions_labelled': classifier.labelled}
        return Learning(self._learned_now, sum(objects) + background, sum(objects), background, details)

    def state_dict(self) -> dict[str, Array]:
        """Return the classifier, and the splitter if there is one."""
        return self.classifier.state_dict() | (self.splitter.state_dict() if self.splitter else {})

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        self.classifier = ProgressiveClassifier.from_state_dict(archive, LENGTH, len(self.classes) + 1)
        self.splitter = Splitter.from_state_dict(archive) if 'silhouette' in archive else None

    def _learn(self, boxes: Array, fits: Array, vectors: Array) -> None:
        each_other = self.config.teaching == 'co'
        if not (each_other and self.config.constraints):
            self.classifier.learn(vectors, each_other)
            return
        # A verdict needs the next frame. Only a lone object is surely one, whereas scraps move with their owners.
        verdicts, (earlier, earlier_fits) = self._tracklets.advance(boxes), self._earlier
        moving = verdicts == OBJECT
        noise = (verdicts == NOISE) | (moving & (earlier_fits < _POOR_FIT))
        self.classifier.learn_verdicts(earlier, moving & (earlier_fits == 1), noise)
        self._earlier = (vectors, fits)

    def _forget_motion(self) -> None:
        self._tracklets.interrupt()
        self._earlier = (np.empty((0, LENGTH)), np.empty(0))
