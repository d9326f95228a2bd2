"""The detectors from three labelled frames, on frames that they never saw. Means over draws of labels and splits."""

import copy
import time
from typing import Any

import numpy as np

from harness import begin
from scenes import DRAWS, SPLITS, Split, StaticScene
from visual_trackers.cli.console import print_table
from visual_trackers.detectors import DETECTOR_NAMES, detector_type
from visual_trackers.detectors.footage import LEAST_FRAMES, Footage
from visual_trackers.evaluation.detection import rank_detections

TRAININGS: dict[str, dict[str, Any]] = {
    'labels alone': {'rounds': 0},
    'without constraints': {'constraints': False},
    'self-training': {'teaching': 'self'},
    'default': {},
}
_RECALL = 0.7
_MANY_FRAMES = 250


def score(method: str, scene: StaticScene, split: Split, footage: Footage, **settings: Any) -> list[float]:
    """Train, and return AP, false positives at the recall, and the seconds of training."""
    kind, started = detector_type(method), time.perf_counter()
    detector = kind(kind.config_type(**settings), footage.classes, copy.deepcopy(footage.background))
    detector.train(footage, lambda *_: None)
    seconds = time.perf_counter() - started
    found = {index: detector.detect(scene.images[index], learn=False) for index in split.scoring}
    ranking = rank_detections(found, scene.labels, split.scoring)
    return [ranking.average_precision, ranking.false_positives_at(_RECALL), seconds]


def main() -> None:
    """Print a table for each scene."""
    parser = begin(__doc__)
    parser.add_argument('--method', default='two_view', choices=DETECTOR_NAMES)
    options = parser.parse_args()
    for scene in (StaticScene(options.data, name) for name in SPLITS):
        rows: dict[str, list[list[float]]] = {name: [] for name in (*TRAININGS, f'{_MANY_FRAMES} frames labelled')}
        for split in scene.splits:
            for footage in (scene.footage(split, draw, LEAST_FRAMES) for draw in range(DRAWS)):
                for name, settings in TRAININGS.items():
                    rows[name].append(score(options.method, scene, split, footage, **settings))
            many = scene.footage(split, 0, _MANY_FRAMES)
            rows[f'{_MANY_FRAMES} frames labelled'].append(score(options.method, scene, split, many, rounds=0))
        table = [[scene.name, 'AP', f'FP at recall {_RECALL}', 'training s']]
        table += [[name, *map(format, np.mean(runs, axis=0), ('.3f', '.0f', '.0f'))] for name, runs in rows.items()]
        print_table(table)
        ratios = (after[1] / max(before[1], 1) for before, after in zip(rows['labels alone'], rows['default']))
        print(
            'FP of the default over those of labels alone, by run:', *(f'{ratio:.2f}' for ratio in ratios), flush=True
        )


if __name__ == '__main__':
    main()
