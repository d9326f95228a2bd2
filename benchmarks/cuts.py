"""Loss and re-detection at cuts: 100 frames, 50 of another sequence, then the first one from 40 frames on."""

import cv2
import numpy as np

from harness import begin, frames, overlap, sequences
from visual_trackers import create_tracker
from visual_trackers.cli.console import print_table

BEFORE, SPLICED, SKIPPED, AFTER = 100, 50, 40, 30
ON_TARGET = 0.3
SCORES = ('lost within 3', 'lost within 5', 'claims in the cut', 'found within 5', 'found within 30')


def main() -> None:
    """Print each tracker's share of the cuts, over all of them and over those where it held the target before."""
    parser = begin(__doc__)
    parser.add_argument('--tracker', nargs='+', default=['fusion', 'tld'])
    options = parser.parse_args()
    every = sequences(options.data)
    results: dict[str, list[list[float]]] = {name: [] for name in options.tracker}
    for index, sequence in enumerate(every):
        own = list(frames(sequence, BEFORE + SKIPPED + AFTER))
        if len(own) < BEFORE + SKIPPED + AFTER or not all(truth for _, truth in own[BEFORE + SKIPPED :][:5]):
            continue
        size, other = own[0][0].shape[1::-1], frames(every[(index + 7) % len(every)], SPLICED)
        clip = [*own[:BEFORE], *((cv2.resize(image, size), None) for image, _ in other), *own[BEFORE + SKIPPED :]]
        for name, rows in results.items():
            tracker = create_tracker(name)
            tracker.init(clip[0][0], clip[0][1] or ())
            boxes = [clip[0][1], *(tracker.update(image).box for image, _ in clip[1:])]
            on = [overlap(box, truth) > ON_TARGET for box, (_, truth) in zip(boxes, clip)]
            claims, back = [bool(box) for box in boxes[BEFORE:-AFTER]], on[-AFTER:]
            held = any(on[BEFORE - 10 : BEFORE])
            rows.append([held, not claims[2], not claims[4], sum(claims[2:]) / (SPLICED - 2), any(back[:5]), any(back)])
    table = [['tracker', 'cuts', *SCORES]]
    for name, rows in results.items():
        for label, chosen in ((name, rows), (f'{name}, held before', [row for row in rows if row[0]])):
            table.append([label, str(len(chosen)), *(f'{share:.0%}' for share in np.mean(chosen, axis=0)[1:])])
    print_table(table)


if __name__ == '__main__':
    main()
