"""Everybody in a crowd at once: `MultiTracker` beside a tracker for each person alone."""

from collections import Counter
from itertools import combinations

import numpy as np

from harness import begin, overlap, sequences
from visual_trackers import Box, MultiTracker
from visual_trackers.cli.console import print_table

_CROWDS = ('static/PETS09-S2L1', 'crowd/ADL-Rundle-6')
_ONE_PERSON = 0.7
_FRAMES_TO_SWITCH = 5


def switches(boxes: dict[int, Box | None], own: int, people: list[dict[int, Box | None]]) -> int:
    """Count the times that the box settles on a new stranger: an IoU over 0.5 with them, and under 0.2 with its own."""
    count, settled, latest, streak = 0, own, own, 0
    for index, box in boxes.items():
        overlaps = [overlap(box, person.get(index)) for person in people]
        nearest = int(np.argmax(overlaps))
        if overlaps[nearest] > 0.5 and (nearest == own or overlaps[own] < 0.2):
            latest, streak = nearest, streak + 1 if nearest == latest else 1
            if streak >= _FRAMES_TO_SWITCH and nearest != settled:
                settled, count = nearest, count + (nearest != own)
    return count


def main() -> None:
    """Print switches, and the frames on which two targets share a box."""
    data, table = begin(__doc__).parse_args().data, [['crowd', 'trackers', 'switches', 'shared boxes', 'on the person']]
    for name in _CROWDS:
        tracks = sequences(data, [name])
        people = [{int(key): one.labels.box(row) for row, key in enumerate(one.labels.keys)} for one in tracks]
        together = MultiTracker()
        groups = {'together': [together] * len(people), 'alone': [MultiTracker() for _ in people]}
        ids: dict[tuple[str, int], int] = {}
        boxes: dict[str, list[dict[int, Box | None]]] = {how: [{} for _ in people] for how in groups}
        shared = Counter[str]()
        for index, _, frame, _ in tracks[0].open():
            for how, trackers in groups.items():
                found = {id(one): one.update(frame) for one in {id(one): one for one in trackers}.values()}
                for own, (person, tracker) in enumerate(zip(people, trackers)):
                    box, identity = person.get(index), ids.get((how, own))
                    if identity in tracker.targets:
                        boxes[how][own][index] = found[id(tracker)][identity].box
                        if index >= max(person):
                            tracker.remove(identity)
                    elif not identity and box and box.share_inside(frame.width, frame.height) > 0.99:
                        ids[how, own] = tracker.add(frame, box)
                held = [box for path in boxes[how] if (box := path.get(index))]
                shared[how] += any(one.iou(other) > _ONE_PERSON for one, other in combinations(held, 2))
        for how, paths in boxes.items():
            count = sum(switches(path, own, people) for own, path in enumerate(paths))
            pairs = [(box, person.get(index)) for path, person in zip(paths, people) for index, box in path.items()]
            right = sum(bool(box and truth and box.iou(truth) > 0.5) for box, truth in pairs) / len(pairs)
            table.append([name, how, str(count), str(shared[how]), f'{right:.0%}'])
    print_table(table)


if __name__ == '__main__':
    main()
