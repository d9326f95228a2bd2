"""The detectors from about 50 labels, on frames that they never saw. Means over three choices of labelled frames."""

import copy
import time
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from harness import begin
from scenes import CHOICES, SPLITS, StaticScene
from visual_trackers.cli.console import print_table
from visual_trackers.detectors import DETECTOR_NAMES, detector_type
from visual_trackers.detectors.base import Detector
from visual_trackers.evaluation.detection import rank_detections

TRAININGS: dict[str, dict[str, Any]] = {
    'labels alone': {'rounds': 0},
    'self-training': {'teaching': 'self'},
    'co-training': {},
}
RECALLS = (0.7, 0.8)


def score(detector: Detector[Any], scene: StaticScene) -> list[float]:
    """Return AP, false positives at each recall, and milliseconds a frame."""
    detector.warm_up()
    started = time.perf_counter()
    found = {index: detector.detect(scene.images[index], learn=False) for index in scene.scoring}
    seconds, ranking = time.perf_counter() - started, rank_detections(found, scene.labels, scene.scoring)
    return [ranking.average_precision, *map(ranking.false_positives_at, RECALLS), 1000 * seconds / len(found)]


def hog_milliseconds(scene: StaticScene) -> float:
    """Time OpenCV's people detector on every tenth frame, enlarged 1.6 times so that the people fill its window."""
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    started = time.perf_counter()
    for index in scene.scoring[::10]:
        hog.detectMultiScale(cv2.resize(scene.images[index], None, fx=1.6, fy=1.6), winStride=(8, 8))
    return 1000 * (time.perf_counter() - started) / len(scene.scoring[::10])


def main() -> None:
    """Print a table for each scene."""
    parser = begin(__doc__)
    parser.add_argument('--method', default='two_view', choices=DETECTOR_NAMES)
    parser.add_argument('--scene', nargs='+', default=list(SPLITS), choices=SPLITS)
    options = parser.parse_args()
    method = detector_type(options.method)
    for scene in (StaticScene(options.data, name) for name in options.scene):
        rows: dict[str, list[list[float]]] = {}
        for footage in map(scene.footage, CHOICES):
            for training, settings in TRAININGS.items():
                detector = method(method.config_type(**settings), footage.classes, copy.deepcopy(footage.background))
                started = time.perf_counter()
                detector.train(footage, lambda *_: None)
                figures = [sum(detector.learning()[2:4]), time.perf_counter() - started]
                if options.method == 'two_view':
                    grey = copy.deepcopy(detector)
                    grey.config = replace(grey.config, views='grey')
                    rows.setdefault(f'{training}, grey view', []).append(score(grey, scene) + figures)
                rows.setdefault(training, []).append(score(detector, scene) + figures)
        table = [[scene.name, 'AP', *(f'FP at recall {recall}' for recall in RECALLS), 'ms', 'samples', 'training s']]
        for name, values in sorted(rows.items(), key=lambda row: ',' in row[0]):
            table.append([name, *map(format, np.mean(values, axis=0), ('.3f', '.1f', '.1f', '.1f', '.0f', '.0f'))])
        print_table(table)
        if scene.name.startswith('PETS') and hasattr(cv2, 'HOGDescriptor'):
            print(f"OpenCV's HOG people detector: {hog_milliseconds(scene):.0f} ms")


if __name__ == '__main__':
    main()
