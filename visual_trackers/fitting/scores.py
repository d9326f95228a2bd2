"""How a round's episodes went, as tables of text."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from visual_trackers.fitting.episodes import Episode

_BANDS = (0, 0.5, 0.7, 0.8, 0.9, 1)


def score_table(episodes: Sequence[Episode]) -> list[list[str]]:
    """Return a row for each kind of episode: means over its runs."""
    rows = [['footage', 'runs', 'AUC', 'F', 'wrong frames', 'switched']]
    for kind in sorted({one.kind for one in episodes}):
        own = [one for one in episodes if one.kind == kind]
        auc, f, wrong, switched = np.mean(
            [
                (one.run.success_curve().mean(), one.run.precision_recall_f(0.5)[2], one.wrong, one.switched)
                for one in own
            ],
            axis=0,
        )
        rows.append([kind, str(len(own)), f'{auc:.3f}', f'{f:.3f}', f'{wrong:.1%}', f'{switched:.0%}'])
    return rows


def calibration_table(episodes: Sequence[Episode]) -> list[list[str]]:
    """Return, for each band of confidence, how often the box overlaps the target by over half. Runs weigh alike."""
    columns = []
    for run in (one.run for one in episodes):
        judged = (run.claimed & run.labelled)[1:]
        columns.append(
            np.array([run.confidences, run.overlap > 0.5, np.full(len(run.frames), 1 / len(run.frames))])[:, 1:][
                :, judged
            ]
        )
    confidences, right, shares = np.hstack(columns)
    rows = [['confidence', 'share of boxes', 'mean confidence', 'right']]
    for low, high in pairwise(_BANDS):
        if (band := (confidences > low) & (confidences <= high)).any():
            means = (np.average(values[band], weights=shares[band]) for values in (confidences, right))
            rows.append(
                [f'{low} to {high}', *(f'{value:.0%}' for value in (shares[band].sum() / shares.sum(), *means))]
            )
    return rows
