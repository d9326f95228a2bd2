"""What all commands share: one-line errors, progress bars and tables."""

from __future__ import annotations

import argparse
import io
import logging
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from visual_trackers.core.errors import InputError

ALL_FRAMES = range(10**9)


class Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, and takes `-5,10,40,40` as a value."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r'-\.?[0-9]')

    def error(self, message: str) -> NoReturn:
        """Exit with the message."""
        self.exit(2, f'error: {message} (see {self.prog} --help)\n')


def run_command(run: Callable[[argparse.Namespace], int | None], options: argparse.Namespace) -> int:
    """Run a command, turning the user's mistakes into a line on standard error."""
    os.environ.setdefault('OPENCV_LOG_LEVEL', 'OFF')
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors='backslashreplace')  # A file's name need not be text.
    logging.basicConfig(format='warning: %(message)s')
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that unfinished outputs are removed.
    try:
        return run(options) or 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f'error: {error}', file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print('interrupted', file=sys.stderr)
        return 130


def progress(items: Iterable[Any] | None, total: int | None, unit: str) -> Any:
    """Wrap items in a progress bar, which shows on a terminal once the work has taken a moment."""
    from tqdm import tqdm

    return tqdm(items, total=total, unit=f' {unit}', disable=None, leave=False, delay=0.5)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print rows in aligned columns, the first to the left."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    for first, *others in rows:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep='  ')


def user_path(text: str) -> Path:
    """Read a path, whose ~ the shell leaves alone after = or in quotes."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for an unknown user)


def frame_span(text: str) -> range:
    """Read A:B, which counts from 1 and includes both, as a range of indices. Either end may be left out."""
    match = re.fullmatch(r'([0-9]{0,9})[:-]([0-9]{0,9})', text.strip())
    if not match or not 1 <= (first := int(match[1] or 1)) <= (last := int(match[2] or ALL_FRAMES.stop)):
        raise argparse.ArgumentTypeError(f'give the first and last frame as A:B, counting from 1, not {text!r}')
    return range(first - 1, last)


def within(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    """Return an argument type for numbers in a range."""

    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f'must be from {low:g} to {high:g}, not {text}')
        return kind(text)

    return number
