"""How often `fusion` overlaps the target by more than half, beside the confidence that it gave."""

import numpy as np

from harness import begin, sequences
from visual_trackers.cli.console import print_table
from visual_trackers.evaluation.contenders import Ours
from visual_trackers.evaluation.replay import Protocol, replay_all

EDGES = (0.5, 0.7, 0.8, 0.9)


def main() -> None:
    """Print a row for each band of confidence. Every sequence weighs the same."""
    outcomes = replay_all(sequences(begin(__doc__).parse_args().data), [Ours('fusion')], Protocol(), jobs=2)
    runs = [one.runs['fusion'][0] for one in outcomes]
    confidences, right, weights = np.hstack(
        [
            np.array([run.confidences, run.overlap > 0.5, run.frames * 0 + 1 / len(run.frames)])[:, run.claimed]
            for run in runs
        ]
    )
    table = [['confidence', 'share of boxes', 'mean confidence', 'right']]
    for low, high in zip((0, *EDGES), (*EDGES, 1)):
        if (band := (confidences > low) & (confidences <= high)).any():
            means = (np.average(values[band], weights=weights[band]) for values in (confidences, right))
            table.append(
                [f'{low} to {high}', *(f'{value:.0%}' for value in (weights[band].sum() / weights.sum(), *means))]
            )
    print_table(table)


if __name__ == '__main__':
    main()
