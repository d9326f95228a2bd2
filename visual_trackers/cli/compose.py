"""Run several of this package's nodes in one process, on one executor."""

import sys
from itertools import takewhile

from visual_trackers.cli.console import Parser, run_command
from visual_trackers.ros.lifecycle.nodes import NODES, node_types
from visual_trackers.ros.lifecycle.process import run_nodes


def main() -> int:
    """Run the nodes, and return the exit status."""
    parser = Parser(prog='compose', description=__doc__, epilog='--ros-args may follow, as for any node.')
    parser.add_argument('nodes', nargs='+', choices=NODES, metavar='NODE', help=', '.join(NODES))
    options = parser.parse_args(list(takewhile(lambda argument: argument != '--ros-args', sys.argv[1:])))
    return run_command(lambda _: run_nodes(*(node_types(name)[0] for name in dict.fromkeys(options.nodes))), options)
