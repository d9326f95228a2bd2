"""Person following on PETS09: follow each labelled person in turn, and count switches to somebody else."""

from pathlib import Path

import numpy as np

from harness import begin, overlap, sequences
from visual_trackers import Box, create_tracker
from visual_trackers.cli.console import print_table
from visual_trackers.core.tracker import Tracker
from visual_trackers.evaluation.peers import Peer
from visual_trackers.media.sources.opening import open_source

FRAMES_TO_SWITCH = 5


def switches(boxes: dict[int, Box | None], own: int, people: list[dict[int, Box | None]]) -> int:
    """Count the times that the box settles on a new stranger: an IoU over 0.5 with them, and under 0.2 with its own."""
    count, settled, latest, streak = 0, own, own, 0
    for index, box in boxes.items():
        overlaps = [overlap(box, person.get(index)) for person in people]
        nearest = int(np.argmax(overlaps))
        if overlaps[nearest] > 0.5 and (nearest == own or overlaps[own] < 0.2):
            latest, streak = nearest, streak + 1 if nearest == latest else 1
            if streak >= FRAMES_TO_SWITCH and nearest != settled:
                settled, count = nearest, count + (nearest != own)
    return count


def main() -> None:
    """Print switches, and the share of frames on the right person."""
    parser = begin(__doc__)
    parser.add_argument('--tracker', nargs='+', default=['fusion', 'cv-csrt', 'cv-nano'])
    parser.add_argument('--nanotrack', type=Path, help="the folder of NanoTrack's two ONNX files")
    options = parser.parse_args()
    tracks = sequences(options.data, ['static/PETS09-S2L1'])
    images = [stamped.frame.to_array() for stamped in open_source(tracks[0].footage)]
    people = [{int(key): one.labels.box(row) for row, key in enumerate(one.labels.keys)} for one in tracks]
    table = [['tracker', 'people', 'switches', 'people switched from', 'on the person']]
    for name in options.tracker:
        counts, right = [], []
        for own, person in enumerate(people):
            tracker: Tracker = Peer(name, options.nanotrack).create() if '-' in name else create_tracker(name)
            # A person who is only just entering gives no usable box.
            first = next(index for index, box in person.items() if box and box.share_inside(768, 576) > 0.99)
            tracker.init(images[first], person[first] or ())
            boxes = {index: tracker.update(images[index]).box for index in range(first + 1, max(person) + 1)}
            counts.append(switches(boxes, own, people))
            right += [overlap(box, person.get(index)) > 0.5 for index, box in boxes.items()]
        table.append([name, *map(str, (len(people), sum(counts), np.count_nonzero(counts))), f'{np.mean(right):.0%}'])
    print_table(table)


if __name__ == '__main__':
    main()
