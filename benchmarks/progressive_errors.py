"""The errors of `progressive` on held-out proposals, before and after a pass of online learning."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from harness import begin
from scenes import DRAWS, SPLITS, Split, StaticScene
from visual_trackers.cli.console import print_table
from visual_trackers.core.frame import Array
from visual_trackers.detectors.footage import LEAST_FRAMES, Footage, gather_unlabelled
from visual_trackers.detectors.progressive.detector import ProgressiveConfig, ProgressiveDetector, labelled_regions

TEACHINGS: dict[str, dict[str, Any]] = {
    'first model': {'rounds': 0},
    'without constraints': {'constraints': False},
    'self-training': {'teaching': 'self'},
    'default': {},
}


def first_models(scene: StaticScene, other: StaticScene) -> Iterator[tuple[str, ProgressiveDetector, Footage, Split]]:
    """Yield models of three labelled frames, from this scene and from the other, with footage to practise on."""
    for split, others_split in zip(scene.splits, other.splits):
        for draw in range(DRAWS):
            footage, foreign = scene.footage(split, draw, LEAST_FRAMES), other.footage(others_split, draw, LEAST_FRAMES)
            yield 'this scene', _trained(footage), footage, split
            footage = gather_unlabelled(scene.frames(), split.learning, foreign.classes, foreign.background.pixels)
            yield 'the other', _trained(foreign).moved_to(footage, ProgressiveConfig()), footage, split


def held_out(scene: StaticScene, split: Split, model: ProgressiveDetector, footage: Footage) -> tuple[Array, Array]:
    """Return the vectors of the scored frames' proposals, and 0 for each object and 1 for each of the rest."""
    background, found = copy.deepcopy(model.background), []
    for one in (scene.labelled(index, footage) for index in split.scoring):
        found.append(labelled_regions(background, model.splitter, one, 1))
        background.update(one.picture, background.difference(one.picture))
    vectors, labels = map(np.concatenate, zip(*found))
    return vectors, labels


def errors(first: ProgressiveDetector, footage: Footage, vectors: Array, labels: Array, **settings: Any) -> float:
    """Return the share of proposals that a copy of the model gets wrong after practice."""
    model = copy.deepcopy(first)
    model.config = ProgressiveConfig(**settings)
    model.practise(footage, lambda *_: None)
    return float(np.mean(model.classifier.classify(vectors).argmax(axis=1) != labels))


def _trained(footage: Footage) -> ProgressiveDetector:
    model = ProgressiveDetector(ProgressiveConfig(rounds=0), footage.classes, footage.background)
    model.train(footage, lambda *_: None)
    return model


def main() -> None:
    """Print a row for each scene and kind of first model."""
    data = begin(__doc__).parse_args().data
    scenes = [StaticScene(data, name) for name in SPLITS]
    table = [['scene', 'first model from', *TEACHINGS, 'runs made worse', 'by at most']]
    for scene, other in zip(scenes, scenes[::-1]):
        rows: dict[str, list[list[float]]] = {}
        for origin, first, footage, split in first_models(scene, other):
            samples = held_out(scene, split, first, footage)
            rows.setdefault(origin, []).append([errors(first, footage, *samples, **one) for one in TEACHINGS.values()])
        for origin, values in rows.items():
            rises = np.array([row[-1] - row[0] for row in values])
            means = (f'{share:.1%}' for share in np.mean(values, axis=0))
            table.append([scene.name, origin, *means, f'{(rises > 0).sum()} of {len(rises)}', f'{rises.max():.1%}'])
    print_table(table)


if __name__ == '__main__':
    main()
