"""Memory and frame time over a long run with losses and recoveries, under fresh noise in every round."""

import resource
import time

import numpy as np

from generated import swaying
from harness import begin
from visual_trackers import TRACKER_NAMES, Box, create_tracker
from visual_trackers.cli.console import print_table

BOX = Box(120, 90, 48, 40)


def soak(name: str, frames: int) -> list[str]:
    """Compare the second tenth of the run, when the stores have filled, with the last."""
    (images, empty), random = swaying((320, 240), BOX), np.random.default_rng(0)
    tracker = create_tracker(name)
    tracker.init(images[0], BOX)
    rounds = []
    for _ in range(frames // 500):
        noise = random.integers(0, 12, empty.shape, np.uint8)
        clip = [empty + noise] * 20 + [np.minimum(image, 243) + noise for image in images] * 40
        started = time.process_time()
        for image in clip:
            box = tracker.update(image).box
        seconds, memory = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        rounds.append((1000 * seconds / len(clip), memory, bool(box and box.iou(BOX) > 0.5)))
    _, early, *_, late = (np.mean(part, axis=0) for part in np.array_split(np.array(rounds), 10))
    recovered = np.mean(rounds, axis=0)[2]
    return [name, f'{early[0]:.2f}', f'{late[0]:.2f}', f'{late[1] - early[1]:.1f}', f'{recovered:.0%}']


def main() -> None:
    """Print a row for each tracker."""
    parser = begin(__doc__, needs_data=False)
    parser.add_argument('--tracker', nargs='+', default=TRACKER_NAMES)
    parser.add_argument('--frames', type=int, default=100_000)
    options = parser.parse_args()
    rows = [soak(name, options.frames) for name in options.tracker]
    print_table([['tracker', 'early ms', 'late ms', 'growth in MB', 'recovered'], *rows])


if __name__ == '__main__':
    main()
