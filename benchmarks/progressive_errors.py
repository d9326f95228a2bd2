"""The errors of `progressive` on held-out moving regions, as it learns online. Means over three choices of labels."""

from typing import NamedTuple

import numpy as np

from harness import begin
from scenes import CHOICES, SPLITS, StaticScene
from visual_trackers.cli.console import print_table
from visual_trackers.core.frame import Array, as_frame
from visual_trackers.detectors.footage import labelled_picture
from visual_trackers.detectors.progressive.classifier import ProgressiveClassifier
from visual_trackers.detectors.progressive.detector import labelled_regions, training_samples
from visual_trackers.detectors.progressive.regions import describe_regions, moving_regions

PASSES = (0, 1, 3, 10)


class Regions(NamedTuple):
    """A scene's vectors with their classes, 0 for an object and 1 for background; and each unlabelled frame's."""

    labelled: list[tuple[Array, Array]]
    unlabelled: list[Array]


def regions_of(scene: StaticScene, choice: int) -> Regions:
    """Return the training, validation and held-out samples, in that order."""
    footage, random = scene.footage(choice), np.random.default_rng(choice)
    background, held_out = footage.background, []
    first = [training_samples(background, part, 1, random) for part in (footage.training, footage.validation)]
    differences = map(background.difference, footage.unlabelled)
    unlabelled = [describe_regions(difference, moving_regions(difference)) for difference in differences]
    for index in scene.scoring:
        objects = scene.labels.get(index, [])
        one = labelled_picture(as_frame(scene.images[index]), index, background.size, objects, footage.classes)
        held_out.append(labelled_regions(background, one, 1))
        background.update(one.picture, background.difference(one.picture))
    vectors, labels = map(np.concatenate, zip(*held_out))
    return Regions([*first, (vectors, labels)], unlabelled)


def errors(scenes: list[Regions], teaching: str) -> list[float]:
    """Return the share of errors after each number of passes. Each scene's objects are a class."""
    training, validation, (vectors, labels) = (
        (
            np.vstack([vectors for vectors, _ in part]),
            np.concatenate([np.where(labels, len(scenes), index) for index, (_, labels) in enumerate(part)]),
        )
        for part in zip(*(scene.labelled for scene in scenes))
    )
    classifier = ProgressiveClassifier.trained(*training, *validation, len(scenes) + 1, seed=0)
    stream, shares = [frame for scene in scenes for frame in scene.unlabelled], []
    for done in range(PASSES[-1] + 1):
        shares.append(float(np.mean(classifier.classify(vectors).argmax(axis=1) != labels)))
        for index in np.random.default_rng(done).permutation(len(stream)):
            classifier.classify(stream[index], teaching)
    return [shares[done] for done in PASSES]


def main() -> None:
    """Print a row for each scene, and for the two mixed."""
    data = begin(__doc__).parse_args().data
    loaded = [StaticScene(data, name) for name in SPLITS]
    choices = [[regions_of(scene, choice) for scene in loaded] for choice in CHOICES]
    table = [['regions', 'teaching', *(f'{done} passes' for done in PASSES)]]
    for name, part in zip((*SPLITS, 'both'), (slice(1), slice(1, 2), slice(2))):
        for teaching in ('co', 'self'):
            shares = np.mean([errors(scenes[part], teaching) for scenes in choices], axis=0)
            table.append([name, teaching, *(f'{share:.1%}' for share in shares)])
    print_table(table)


if __name__ == '__main__':
    main()
