"""`fusion` with its shipped weights on each group of footage: as it was filmed, and under the moves of `fit`."""

from harness import begin, sequences
from visual_trackers.cli.console import print_table
from visual_trackers.fitting.fit import Fit
from visual_trackers.fitting.scores import score_table
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.weights import load_weights

_GROUPS = (['otb'], ['field'], ['hard'], ['longterm'], ['static/PETS09-S2L1', 'crowd'])


def main() -> None:
    """Print a row for each group and each move, and then one for all moves on each group."""
    parser = begin(__doc__)
    parser.add_argument('--seeds', type=int, default=1)
    parser.add_argument('--jobs', type=int, default=2)
    options, episodes, pooled = parser.parse_args(), [], []
    for folders in _GROUPS:
        fit = Fit(sequences(options.data, folders), FusionConfig(), load_weights(''), options.jobs)
        own = [episode for _ in range(options.seeds) for episode in fit.run()]
        episodes += own
        if len(folders) == 1:
            pooled += [one._replace(kind=f'moves on {folders[0]}') for one in own if one.kind != folders[0]]
    print_table(score_table(episodes))
    print_table(score_table(pooled))


if __name__ == '__main__':
    main()
