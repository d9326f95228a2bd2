"""Follow each person of the crowds in turn, as `fit` does, with our trackers or with peers at their best thresholds."""

import math
from pathlib import Path

from harness import begin, sequences
from visual_trackers import Estimate, create_tracker
from visual_trackers.cli.console import print_table
from visual_trackers.cli.tracker_options import add_tracker_options, chosen_trackers
from visual_trackers.core.tracker import Tracker
from visual_trackers.evaluation.metrics import best_threshold
from visual_trackers.evaluation.peers import Peer
from visual_trackers.fitting.episodes import Episode, Tally
from visual_trackers.fitting.moves import Shot
from visual_trackers.fitting.recording import plays
from visual_trackers.fitting.scores import score_table

_CROWDS = ('static/PETS09-S2L1', 'crowd', 'static/TUD-Campus')


def follow(tracker: Tracker, shots: list[Shot]) -> list[Estimate]:
    """Return the estimates for all shots but the first."""
    tracker.init(shots[0].image, shots[0].box or ())
    return [tracker.update(shot.image) for shot in shots[1:]]


def scored(name: str, shots: list[Shot], estimates: list[Estimate], threshold: float = -math.inf) -> Episode:
    """Score a run, in which a confidence under the threshold is a loss."""
    assert shots[0].box
    tally = Tally(shots[0].box)
    for shot, one in zip(shots[1:], estimates):
        tally.add(shot, one.box if one.confidence >= threshold else None, one.confidence)
    return tally.episode(name)


def main() -> None:
    """Print a row for each tracker."""
    parser = begin(__doc__)
    add_tracker_options(parser, several=True)
    parser.add_argument('--peer', nargs=2, action='append', default=[], metavar=('NAME', 'DIR'), help='and its models')
    options, episodes = parser.parse_args(), []
    crowds = (plays(sequences(options.data, [name]), (), 0) for name in _CROWDS)
    people = [list(shots) for crowd in crowds for kind, shots in crowd if kind == 'crowd']
    for name, parameters in chosen_trackers(options).items():
        tracker = create_tracker(name.partition(':')[0], **parameters)
        episodes += [scored(name, shots, follow(tracker, shots)) for shots in people]
    for name, folder in options.peer:
        runs = [(shots, follow(Peer(name, Path(folder)).create(), shots)) for shots in people]
        threshold = best_threshold([scored(name, *one).run for one in runs], 0.5)
        episodes += [scored(f'{name} above {threshold:.3f}', *one, threshold) for one in runs]
    print_table(score_table(episodes))


if __name__ == '__main__':
    main()
