"""Fit the weights and the confidence of fusion to labelled footage, and print cross-validated scores."""

import argparse

from visual_trackers.cli.console import print_table, progress, user_path, within
from visual_trackers.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('data', nargs='+', metavar='DATA', help='a labelled sequence, or a folder of them')
    parser.add_argument('--out', type=user_path, required=True, metavar='JSON', help='for the parameter `weights`')
    parser.add_argument('--labels', help='a label file, or a TrackedObject topic of the bag')
    parser.add_argument('--topic', help="the bag's image topic, if it has several")
    parser.add_argument(
        '--rounds', type=within(int, 1, 20), default=2, metavar='N', help='of recording and fitting (2)'
    )
    parser.add_argument(
        '--fresh',
        action='store_true',
        help='start from nothing, not from the shipped weights: for 50 sequences or more',
    )
    parser.add_argument('--jobs', type=within(int, 1, 1024), default=1, metavar='N', help='recordings at a time')


def run(options: argparse.Namespace) -> None:
    """Fit, printing the scores of the starting weights and of each round."""
    from visual_trackers.evaluation.sequences import find_sequences
    from visual_trackers.fitting.fit import Fit
    from visual_trackers.fitting.scores import calibration_table, score_table
    from visual_trackers.media.outputs.files import Kind, check_outputs, prepare_folder, starts_with, write_file
    from visual_trackers.trackers.fusion.config import FusionConfig
    from visual_trackers.trackers.fusion.weights import load_weights

    kind = Kind('an earlier file of weights', starts_with(rb'\{"format_version": [0-9]+,\s*"cues"'))
    check_outputs([(options.out, kind)], [options.labels])
    sequences = []
    for found in (one for data in options.data for one in find_sequences(data, options.labels, options.topic)):
        if isinstance(found, InputError):
            raise found
        sequences.append(found)
    prepare_folder(options.out.parent)
    fit = Fit(sequences, FusionConfig(), None if options.fresh else load_weights(''), options.jobs)
    if options.fresh:
        print('fitting the outline, which takes a few minutes', flush=True)
        fit.fit_outlines()
    for number in range(options.rounds + 1):
        if number:
            fit.refit()
        episodes = fit.run(lambda results: progress(results, len(fit.recordings), 'recordings'))
        how = 'cross-validated by sequence' if fit.cross_validates else 'NOT cross-validated: there is one sequence'
        print(f'\nround {number} of {options.rounds}, {how}' if number else 'the starting weights')
        print_table(score_table(episodes))
    print()
    print_table(calibration_table(episodes))
    write_file(options.out, kind, fit.final().to_json({'recordings': len(fit.recordings), 'rounds': options.rounds}))
    print(f'\nwrote {options.out}')
