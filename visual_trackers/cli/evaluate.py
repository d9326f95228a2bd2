"""Score trackers or detections against labels."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from visual_trackers.cli.console import frame_span, print_table, progress, user_path, within
from visual_trackers.cli.evaluate_detections import score_detections
from visual_trackers.cli.tracker_options import add_tracker_options, chosen_trackers
from visual_trackers.core.errors import InputError

if TYPE_CHECKING:
    from visual_trackers.evaluation.contenders import Contender
    from visual_trackers.evaluation.scoreboard import Scoreboard
    from visual_trackers.media.outputs.files import Kind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('data', nargs='+', metavar='DATA', help='a labelled sequence, or a folder of them')
    add_replay_arguments(parser)
    parser.add_argument(
        '--detections', type=user_path, metavar='TXT', help="score this file by AP, against DATA's MOT labels"
    )
    parser.add_argument('--recorded', action='append', default=[], metavar='TOPIC', help='score this recorded topic')
    parser.add_argument(
        '--results',
        action='extend',
        nargs='+',
        default=[],
        metavar='CSV',
        help='score boxes that `track` or another tracker wrote; or a folder with a file for each sequence',
    )
    parser.add_argument('--jobs', type=within(int, 1, 1024), default=1, metavar='N', help='sequences at a time')
    parser.add_argument('--dask', metavar='ADDRESS', help="run on this Dask scheduler's workers")


def add_replay_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options that `bench` shares."""
    add_tracker_options(parser, several=True)
    parser.add_argument('--labels', help='a label file, or a TrackedObject topic of the bag')
    parser.add_argument('--topic', help="the bag's image topic, if it has several")
    parser.add_argument('--iou', type=within(float, 0, 1), default=0.5, help='overlap that counts as correct (0.5)')
    parser.add_argument('--every', type=within(int, 1, 1000), default=1, metavar='N', help='use every N-th frame')
    parser.add_argument(
        '--frames', type=_frames, metavar='N', help='stop after N frames of each; or A:B, with --detections'
    )
    parser.add_argument('--repeats', type=within(int, 1, 100), default=1, metavar='N', help='average over N seeds')
    parser.add_argument('--jitter', type=within(float, 0, 0.5), default=0.0, help='disturb first boxes by this share')
    parser.add_argument(
        '--report', type=user_path, metavar='DIR', help='write results.json, frames.csv and report.html here'
    )


def run(options: argparse.Namespace) -> int:
    """Evaluate, and fail if any sequence could not be scored."""
    if options.detections:
        return score_detections(options)
    from joblib import parallel_config

    from visual_trackers.evaluation.contenders import Ours, Recorded, ResultFile
    from visual_trackers.evaluation.sequences import printable

    contenders: list[Contender] = [Recorded(topic) for topic in options.recorded]
    contenders += [ResultFile(printable(name), user_path(name)) for name in options.results]
    if options.tracker or options.sweep or not contenders:
        contenders += [Ours(*choice) for choice in chosen_trackers(options).items()]
    with ExitStack() as stack:
        if options.dask:
            try:
                from distributed import Client
            except ImportError:
                raise InputError('--dask needs Dask: pip install "dask[distributed]"') from None
            stack.enter_context(Client(options.dask, timeout=10))
            stack.enter_context(parallel_config('dask'))
        board = score(options, contenders, -1 if options.dask else options.jobs)
    return 1 if board.errors else 0


def score(
    options: argparse.Namespace, contenders: Sequence[Contender], jobs: int, unthresholded: Sequence[str] = ()
) -> Scoreboard:
    """Replay the data, print a table per group of sequences, and write the report.

    The `unthresholded` contenders give a score but never a loss, so each gets the threshold that suits it best.
    """
    from visual_trackers.evaluation.replay import Protocol, replay_all
    from visual_trackers.evaluation.scoreboard import Scoreboard
    from visual_trackers.evaluation.sequences import find_sequences
    from visual_trackers.media.outputs.files import check_outputs, prepare_folder

    if options.frames and options.frames.start:
        raise InputError('a tracker starts on the first label, so --frames takes a count here')
    sequences, errors = [], []
    for found in (one for data in options.data for one in find_sequences(data, options.labels, options.topic)):
        if isinstance(found, InputError):
            errors.append(str(found))
        else:
            sequences.append(found)
    if options.report and sequences:
        check_outputs(_report_files(options.report))
        prepare_folder(options.report)
    if len({one.footage for one in sequences}) == 1 and not errors:
        # A lone recording's folder, such as Downloads, says nothing about it.
        sequences = [replace(one, group=sequences[0].name.partition('#')[0]) for one in sequences]
    protocol = Protocol(
        options.every, options.frames and len(options.frames), options.repeats, options.jitter, bool(options.report)
    )
    outcomes = list(progress(replay_all(sequences, contenders, protocol, jobs), len(sequences), 'sequences'))
    errors += [outcome.error for outcome in outcomes if outcome.error]
    board = Scoreboard(contenders, protocol, options.iou, [one for one in outcomes if not one.error], errors)
    for name in unthresholded if board.outcomes else ():
        print(f'{name} counts as lost below a score of {board.apply_best_threshold(name):.3f}, its best threshold here')
    for group, members in board.groups.items():
        print(f'\n{group}: {len(members)} sequence(s)')
        print_table(board.table(members))
    for error in errors:
        print(f'error: {error}', file=sys.stderr)
    if options.report and board.outcomes:
        _write_report(options.report, board)
    return board


def _report_files(folder: Path) -> list[tuple[Path, Kind]]:
    from visual_trackers.evaluation.export import FRAMES
    from visual_trackers.evaluation.report import REPORT
    from visual_trackers.evaluation.scoreboard import SCORES

    return [(folder / 'results.json', SCORES), (folder / 'frames.csv', FRAMES), (folder / 'report.html', REPORT)]


def _write_report(folder: Path, board: Scoreboard) -> None:
    from visual_trackers.evaluation.export import frame_lines
    from visual_trackers.evaluation.report import report_html
    from visual_trackers.media.outputs.files import line_writer, write_file

    scores, frames, page = _report_files(folder)
    write_file(*scores, board.to_json())
    with line_writer(*frames) as write:
        for line in frame_lines(board):
            write(line)
    write_file(*page, report_html(board))
    print(f'\nwrote {page[0]}, results.json and frames.csv')


def _frames(text: str) -> range:
    return range(int(within(int, 2, 10**9)(text))) if text.isdecimal() else frame_span(text)
