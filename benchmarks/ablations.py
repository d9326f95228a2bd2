"""A tracker beside itself with one part changed, from jittered first boxes."""

from dataclasses import dataclass
from typing import Any

from harness import GROUPS, begin, sequences
from visual_trackers.cli.console import print_table
from visual_trackers.evaluation.contenders import Follower, Ours
from visual_trackers.evaluation.metrics import summarise
from visual_trackers.evaluation.replay import Protocol, replay_all
from visual_trackers.evaluation.sequences import LabelledSequence

CHANGES: dict[str, list[dict[str, Any]]] = {
    'fusion': [
        {'colour_weight': 0},
        {'co_teaching': 0},
        {'aspect_gain': 0},
        {'angle_gain': 0},
        {'outline_gain': 0},
        {'rehearsals': 0},
        {'momentum': 0, 'distance_penalty': 0},
        {'templates': 1},
        {'search_windows': 0},
    ],
    'tld': [{'validation': 'first_patch'}],
    'srml': [
        {'metric': 'euclidean'},
        {'metric': 'full'},
        *({'metric': 'fixed', 'order': order} for order in (1, 3, 8)),
        {'objective': 'margin'},
    ],
    'cotrack': [{'views': 'colour'}, {'views': 'hog'}, {'teaching': 'self'}],
}


@dataclass(frozen=True)
class Variant:
    """One of our trackers, named after its changes."""

    tracker: Ours

    @property
    def name(self) -> str:
        """The changes."""
        return ' '.join(f'{key}={value}' for key, value in self.tracker.parameters.items()) or 'defaults'

    def describe(self) -> Any:
        """Return every parameter's value."""
        return self.tracker.describe()

    def follower(self, sequence: LabelledSequence, repeat: int) -> Follower:
        """Create the tracker."""
        return self.tracker.follower(sequence, repeat)


def main() -> None:
    """Print a row for each change."""
    parser = begin(__doc__)
    parser.add_argument('tracker', choices=CHANGES)
    parser.add_argument('--repeats', type=int, default=2)
    parser.add_argument('--jobs', type=int, default=2)
    options = parser.parse_args()
    groups = GROUPS if options.tracker in ('fusion', 'tld') else GROUPS[:2]
    variants = [Variant(Ours(options.tracker, changes)) for changes in ({}, *CHANGES[options.tracker])]
    protocol = Protocol(repeats=options.repeats, jitter=0.03)
    outcomes = list(replay_all(sequences(options.data, groups), variants, protocol, options.jobs))
    table = [['change', 'otb AUC', 'field AUC', *['longterm F', 'false claims'] * (len(groups) > 2), 'ms']]
    for name in (variant.name for variant in variants):
        otb, field, *long = (
            summarise([run for one in outcomes if one.group == group for run in one.runs[name]]) for group in groups
        )
        losses = [f'{long[0]["f"]:.3f}', f'{long[0]["false_claims"]:.0%}'] if long else []
        table.append([name, f'{otb["auc"]:.3f}', f'{field["auc"]:.3f}', *losses, f'{otb["early_ms"]:.2f}'])
    print_table(table)


if __name__ == '__main__':
    main()
