"""Compare our trackers with OpenCV's, dlib's and NanoTrack, interleaved in one run on one thread."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from visual_trackers.cli.console import print_table, user_path
from visual_trackers.cli.evaluate import add_replay_arguments, score
from visual_trackers.cli.tracker_options import chosen_trackers
from visual_trackers.core.errors import InputError, unknown_name
from visual_trackers.trackers import TRACKER_NAMES

if TYPE_CHECKING:
    from visual_trackers.evaluation.peers import Peer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('data', nargs='*', default=['scene'], metavar='DATA', help='default: the built-in scene')
    add_replay_arguments(parser)
    parser.add_argument('--peers', nargs='*', metavar='NAME', help='default: all that are installed')
    parser.add_argument(
        '--nanotrack', type=user_path, metavar='DIR', help="the folder of NanoTrack v2's two ONNX files"
    )
    parser.add_argument('--nanotrack3', type=user_path, metavar='DIR', help="the folder of NanoTrack v3's")


def run(options: argparse.Namespace) -> int:
    """Print scores and speed ratios, and draw accuracy against speed."""
    from visual_trackers.evaluation.contenders import Ours
    from visual_trackers.evaluation.metrics import SPEED_FRAMES
    from visual_trackers.evaluation.peers import SCORING_PEERS
    from visual_trackers.media.outputs.files import check_outputs, write_file
    from visual_trackers.viz.plots import PLOT, speed_plot

    ours = [Ours(*choice) for choice in chosen_trackers(options, TRACKER_NAMES).items()]
    peers = _peers(options)
    check_outputs([(options.report and options.report / 'speed.png', PLOT)])
    board = score(options, [*ours, *peers], 1, [peer.name for peer in peers if peer.name in SCORING_PEERS])
    if not board.outcomes:
        return 1
    for group, outcomes in board.groups.items():
        times = {name: scores['early_ms'] for name, scores in board.scores(outcomes).items()}
        print(f'\n{group}: ms on the first {SPEED_FRAMES} frames, and how many times faster than each peer')
        rows = [['tracker', 'ms', *(peer.name for peer in peers)]]
        rows += [[name, f'{ms:.3f}', *(f'{times[peer.name] / ms:.1f}' for peer in peers)] for name, ms in times.items()]
        print_table(rows)
    if options.report:
        overall = board.scores(board.outcomes).items()
        points = {
            name: (scores['early_ms'], scores['auc'], name in {one.name for one in ours}) for name, scores in overall
        }
        write_file(options.report / 'speed.png', PLOT, speed_plot(points))
    return 1 if board.errors else 0


def _peers(options: argparse.Namespace) -> list[Peer]:
    from visual_trackers.evaluation.peers import PEER_NAMES, Peer

    peers = []
    for name in PEER_NAMES if options.peers is None else options.peers:
        if name not in PEER_NAMES:
            raise unknown_name('peer', name, PEER_NAMES)
        try:
            (peer := Peer(name, options.nanotrack3 if name == 'nano3' else options.nanotrack)).create()
            peers.append(peer)
        except InputError as error:
            if options.peers:
                raise
            print(f'left out: {error}', file=sys.stderr)
    return peers
