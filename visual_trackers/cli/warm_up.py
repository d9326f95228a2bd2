"""Compile the kernels now, so that later starts are quick."""

import argparse
import time

from visual_trackers.trackers import TRACKER_NAMES, warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('--tracker', action='extend', nargs='+', metavar='NAME', help='only these (default: all)')
    parser.add_argument('--model', metavar='NPZ', help='also the kernels that this detector needs')


def run(options: argparse.Namespace) -> None:
    """Compile, saying how long each took."""
    for name in options.tracker or TRACKER_NAMES:
        started = time.perf_counter()
        warm_up(name)
        print(f'{name} is ready ({time.perf_counter() - started:.1f} s)', flush=True)
    if options.model:
        from visual_trackers.media.detector_file import load_detector

        load_detector(options.model).warm_up()
        print(f'{options.model} is ready')
