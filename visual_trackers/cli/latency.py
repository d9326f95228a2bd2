"""Time the tracker node over ROS 2, beside a default rclpy node that does nothing."""

import argparse
import re
from importlib.util import find_spec

from visual_trackers.cli.console import print_table, within
from visual_trackers.core.errors import InputError
from visual_trackers.core.limits import MAX_IMAGE_SIDE
from visual_trackers.trackers import DEFAULT_TRACKER, TRACKER_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument(
        'sizes',
        nargs='*',
        type=_size,
        default=[(640, 480), (1920, 1080)],
        metavar='WxH',
        help='default: 640x480 1920x1080',
    )
    parser.add_argument('--tracker', default=DEFAULT_TRACKER, choices=TRACKER_NAMES)
    parser.add_argument('--targets', type=within(int, 1, 24), default=1, metavar='N', help='targets at once (1)')
    parser.add_argument('--rate', type=within(float, 1, 1000), default=30.0, help='images a second (30)')
    parser.add_argument('--frames', type=within(int, 10, 10**6), default=300, metavar='N', help='images timed (300)')


def run(options: argparse.Namespace) -> None:
    """Measure each size in turn, and print a table."""
    if not find_spec('rclpy'):
        raise InputError('this needs ROS 2: source a workspace in which the package is built, or use scripts/run')
    import numpy as np

    from visual_trackers.ros.harness.latency import Load, delays

    rows = [['images', 'node', 'camera', 'answered', 'median ms', 'p99 ms', 'share of idle']]
    for width, height in options.sizes:
        medians = []
        for targets, tuned in ((0, False), (options.targets, True), (options.targets, False)):
            seconds = delays(Load(width, height, targets, options.rate, options.frames), options.tracker, tuned)
            median, worst = 1000 * np.percentile(seconds or [np.nan], (50, 99))
            medians.append(median)
            names = [f'{width}x{height}', options.tracker if targets else 'idle', 'tuned' if tuned else 'default']
            rows.append(
                [
                    *names,
                    f'{len(seconds) / options.frames:.1%}',
                    f'{median:.2f}',
                    f'{worst:.2f}',
                    f'{median / medians[0]:.2f}',
                ]
            )
    print_table(rows)


def _size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r'([0-9]{2,4})x([0-9]{2,4})', text)
    if not match or max(map(int, match.groups())) > MAX_IMAGE_SIDE:
        raise argparse.ArgumentTypeError(f'a size is WIDTHxHEIGHT, from 10 to {MAX_IMAGE_SIDE} each, not {text!r}')
    return int(match[1]), int(match[2])
