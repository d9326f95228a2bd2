"""The `visual-trackers` command. Subcommands import what is slow only when they run."""

import argparse
import sys
from collections.abc import Sequence

from visual_trackers.cli import bench, detect, evaluate, fit, label, latency, track, train_detector, warm_up
from visual_trackers.cli.console import Parser, run_command

_COMMANDS = {
    'track': track,
    'evaluate': evaluate,
    'fit': fit,
    'bench': bench,
    'latency': latency,
    'label': label,
    'train-detector': train_detector,
    'detect': detect,
    'warm-up': warm_up,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand, and return the exit status."""
    parser = Parser(prog='visual-trackers', description='Follow one object through a video from a single box.')
    commands = parser.add_subparsers(required=True, metavar='COMMAND')
    for name, module in _COMMANDS.items():
        command: argparse.ArgumentParser = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    return run_command(options.run, options)


if __name__ == '__main__':
    sys.exit(main())
