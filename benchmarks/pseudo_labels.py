"""What `two_view` teaches in each round from three labelled frames: how many boxes, and how well they are placed."""

import numpy as np

from harness import begin
from scenes import SPLITS, StaticScene
from visual_trackers.cli.console import print_table
from visual_trackers.detectors.footage import LEAST_FRAMES
from visual_trackers.detectors.silhouettes import unlabelled_regions
from visual_trackers.detectors.two_view.detector import TwoViewConfig, lessons
from visual_trackers.detectors.two_view.pair import Pair
from visual_trackers.features.overlap import best_overlaps


def main() -> None:
    """Print a row for each round, with and without the constraints, pooled over the splits."""
    data, config = begin(__doc__).parse_args().data, TwoViewConfig()
    table = [['scene', 'constraints', 'round', 'boxes', 'right', 'misplaced', 'on no label', 'mean IoU']]
    for scene in (StaticScene(data, name) for name in SPLITS):
        found: dict[tuple[bool, int], list[float]] = {}
        for footage in (scene.footage(split, 0, LEAST_FRAMES) for split in scene.splits):
            for regions in ({}, unlabelled_regions(footage)):
                pair = Pair(footage, 0, regions, config.stumps, config.seed)
                for done, frames in enumerate(lessons(footage, config), 1):
                    pair.validate()
                    for index, boxes in pair.teach(frames, True).items():
                        truth = scene.labelled(index, footage)
                        overlap = best_overlaps(boxes, np.vstack([truth.boxes, truth.ignored]))
                        found.setdefault((bool(regions), done), []).extend(overlap.tolist())
        for (constrained, done), values in found.items():
            shares = np.histogram(values, (0, 0.1, 0.5, 1))[0][::-1] / len(values)
            figures = [str(len(values)), *(f'{share:.0%}' for share in shares), f'{np.mean(values):.2f}']
            table.append([scene.name, str(constrained).lower(), str(done), *figures])
    print_table(table)


if __name__ == '__main__':
    main()
