"""The precision and recall of TLD's detector on longterm, as each expert lets it learn. Means over three seeds."""

import numpy as np
from joblib import Parallel, delayed

from harness import begin, frames, overlap, sequences
from visual_trackers import Box
from visual_trackers.cli.console import print_table
from visual_trackers.core.frame import as_frame
from visual_trackers.detectors.two_view.peaks import nms
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.trackers.tld.config import TldConfig
from visual_trackers.trackers.tld.track import TldTrack

EXPERTS = ('none', 'p', 'n', 'both')
IOU = 0.25


def measure(sequence: LabelledSequence, experts: str, seed: int) -> tuple[float, float]:
    """Score every frame's detections, merged to one per place, from a scan at the budget of a lost frame."""
    (image, box), *later = frames(sequence)
    assert box
    track = TldTrack(TldConfig(seed=seed, experts=experts, windows_held=TldConfig.windows_lost), as_frame(image), box)
    found = right = 0
    for image, truth in later:
        track.update(as_frame(image))
        places = nms(track.scan.boxes, track.scan.similarities, track.config.detection_threshold).boxes
        found, right = found + len(places), right + any(overlap(Box(*one), truth) > IOU for one in places)
    return right / max(found, 1), right / sum(bool(truth) for _, truth in later)


def main() -> None:
    """Print a row for each choice of experts."""
    every = sequences(begin(__doc__).parse_args().data, ['longterm'])
    table = [['experts', 'precision', 'recall']]
    for experts in EXPERTS:
        scores = Parallel(2)(delayed(measure)(one, experts, seed) for one in every for seed in range(3))
        table.append([experts, *(f'{value:.2f}' for value in np.mean(scores, axis=0))])
    print_table(table)


if __name__ == '__main__':
    main()
