"""Outcomes gathered into tables, and into the JSON that stores them."""

from __future__ import annotations

import dataclasses
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass

from visual_trackers.evaluation.contenders import Contender
from visual_trackers.evaluation.metrics import Run, best_threshold, summarise
from visual_trackers.evaluation.replay import Outcome, Protocol
from visual_trackers.media.outputs.files import Kind, starts_with

RESULTS_FORMAT = 1
SCORES = Kind('an earlier file of scores', starts_with(rb'\{\s*"format_version": [0-9]+,\s*"protocol"'))
# Score: heading and number format.
COLUMNS = {
    'auc': ('AUC', '.3f'),
    'precision_20px': ('P@20px', '.3f'),
    'precision': ('prec', '.3f'),
    'recall': ('recall', '.3f'),
    'f': ('F', '.3f'),
    'long_term_f': ('VOT-F', '.3f'),
    'false_claims': ('false claims', '.1%'),
    'wrong_relocks': ('wrong re-locks', '.0f'),
    'frames_to_recover': ('recovery', '.1f'),
    'never_recovered': ('never', '.0f'),
    'mean_ms': ('ms', '.3f'),
    'p99_ms': ('p99 ms', '.3f'),
}


@dataclass(frozen=True)
class Scoreboard:
    """Everything that one evaluation found."""

    contenders: Sequence[Contender]
    protocol: Protocol
    iou: float
    outcomes: Sequence[Outcome]
    errors: Sequence[str]

    @property
    def names(self) -> list[str]:
        """The contenders' names."""
        return [one.name for one in self.contenders]

    @property
    def groups(self) -> dict[str, list[Outcome]]:
        """Outcomes by the folder that their sequences are in."""
        groups: dict[str, list[Outcome]] = {}
        for outcome in self.outcomes:
            groups.setdefault(outcome.group, []).append(outcome)
        return groups

    def runs(self, name: str, outcomes: Sequence[Outcome]) -> list[Run]:
        """Return a contender's runs on these sequences."""
        return [run for outcome in outcomes for run in outcome.runs[name]]

    def apply_best_threshold(self, name: str) -> float:
        """Let a contender report a loss below the confidence that gives it the best F, and return that."""
        threshold = best_threshold(self.runs(name, self.outcomes), self.iou)
        for outcome in self.outcomes:
            outcome.runs[name] = [dataclasses.replace(run, threshold=threshold) for run in outcome.runs[name]]
        return threshold

    def scores(self, outcomes: Sequence[Outcome]) -> dict[str, dict[str, float]]:
        """Score each contender on these sequences."""
        return {name: summarise(self.runs(name, outcomes), self.iou) for name in self.names}

    def table(self, outcomes: Sequence[Outcome]) -> list[list[str]]:
        """Return a heading row, then each contender's scores as text."""
        rows = [['tracker', *(heading for heading, _ in COLUMNS.values())]]
        for name, scores in self.scores(outcomes).items():
            cells = (
                '-' if math.isnan(scores[key]) else format(scores[key], spec) for key, (_, spec) in COLUMNS.items()
            )
            rows.append([name, *cells])
        return rows

    def to_json(self) -> str:
        """Return the scores at every level, with the parameters that produced them. Null means no data."""

        def plain(outcomes: Sequence[Outcome]) -> dict[str, dict[str, float | None]]:
            return {
                name: {key: None if math.isnan(value) else value for key, value in scores.items()}
                for name, scores in self.scores(outcomes).items()
            }

        document = {
            'format_version': RESULTS_FORMAT,
            'protocol': {'iou': self.iou, **dataclasses.asdict(self.protocol)},
            'parameters': {one.name: one.describe() for one in self.contenders},
            'overall': plain(self.outcomes),
            'groups': {group: plain(outcomes) for group, outcomes in self.groups.items()},
            'sequences': [{'name': one.name, 'group': one.group, 'scores': plain([one])} for one in self.outcomes],
            'errors': list(self.errors),
        }
        return json.dumps(document, indent=1)
