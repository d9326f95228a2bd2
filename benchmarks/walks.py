"""The simulated robot on seeded one-minute walks, and beside a person who stands still while it turns."""

import math
import os
from contextlib import closing

import numpy as np
from joblib import Parallel, delayed

from harness import begin
from visual_trackers.cli.console import print_table
from visual_trackers.robot.steering import Command
from visual_trackers.simulation.setup import RATE
from visual_trackers.simulation.walk import Pursuit, Walk, run_walk
from visual_trackers.simulation.world import World

_INSIDE_95 = 5.991  # Chi squared, in two dimensions.
_SWING, _SWINGS = 0.9, 4  # Seconds of turning from one side to the other, and how often.
_HEADINGS = ['tracker', 'depth', 'right', 'astray', 'held', 'p95 m', 'in ellipse', 'turning: m', 'm/s', 'failed seeds']


def turning(seed: int, method: str, with_depth: bool) -> tuple[float, float]:
    """Return how far a still person seems to move, and how fast, while the robot swings at 1 rad/s."""
    with closing(World(seed)) as world:
        pursuit, places = Pursuit(world, method, with_depth), []
        for frame in range(RATE + round(_SWINGS * _SWING * RATE)):
            yaw = math.copysign(frame >= RATE, math.cos(math.pi * (frame / RATE - 1) / _SWING))
            world.step(1 / RATE, Command(yaw=yaw), walking=False)
            if (located := pursuit.step()[2]) and frame >= RATE - 1:
                places.append(located)
    moves = [math.dist(one.position, places[0].position) for one in places]
    return max(moves, default=math.nan), max((math.hypot(*one.velocity) for one in places), default=math.nan)


def _scores(walks: list[Walk]) -> list[str]:
    metres, squares = np.concatenate([walk.errors for walk in walks]).T
    return [
        f'{sum(walk.right for walk in walks)} of {len(walks)}',
        str(sum(walk.astray > 1 for walk in walks)),
        f'{np.mean([walk.held for walk in walks]):.0%}',
        f'{np.percentile(metres, 95):.3f}',
        f'{np.mean(squares < _INSIDE_95):.1%}',
    ]


def main() -> None:
    """Print a row for each tracker, with and without depth. `astray` counts drives of over 1 s after a stranger."""
    parser = begin(__doc__, needs_data=False)
    parser.add_argument('--tracker', nargs='+', default=['fusion', 'kcf'])
    parser.add_argument('--depth', nargs='+', choices=('with', 'without'), default=['with', 'without'])
    parser.add_argument('--walks', type=int, default=50)
    parser.add_argument('--first', type=int, default=0, help='seed')
    parser.add_argument('--twin', action='store_true', help="somebody wears exactly the target's clothes")
    parser.add_argument('--jobs', type=int, default=2)
    options, rows = parser.parse_args(), [_HEADINGS]
    os.environ['LP_NUM_THREADS'] = '0'  # The software renderer's own threads would compete with the jobs.
    seeds, run = range(options.first, options.first + options.walks), Parallel(options.jobs, batch_size=1)
    for method, depth in ((method, depth) for method in options.tracker for depth in options.depth):
        walks = run(delayed(run_walk)(seed, method, depth == 'with', twin=options.twin) for seed in seeds)
        worst = np.max(run(delayed(turning)(seed, method, depth == 'with') for seed in seeds[:10]), axis=0)
        failed = [str(seed) for seed, walk in zip(seeds, walks) if not walk.right or walk.astray > 1]
        rows.append([method, depth, *_scores(walks), *(f'{one:.3f}' for one in worst), ' '.join(failed[:12])])
    print_table(rows)


if __name__ == '__main__':
    main()
