"""Label key frames: one target for evaluate (a .csv), or every object for train-detector (a .txt)."""

from __future__ import annotations

import argparse
from contextlib import closing
from pathlib import Path

from visual_trackers.cli.console import user_path, within
from visual_trackers.cli.recording_options import add_recording_options, frames_in, open_recording
from visual_trackers.core.errors import FileError, InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_recording_options(parser, 'the frames to choose from')
    spacing = parser.add_mutually_exclusive_group()
    spacing.add_argument(
        '--count', type=within(int, 1, 500), default=12, metavar='N', help='frames to show, evenly spread (12)'
    )
    spacing.add_argument('--every', type=within(int, 1, 10**6), metavar='N', help='show every N-th frame')
    parser.add_argument(
        '--out', type=user_path, metavar='FILE', help="a new file (default: the source's name with .csv)"
    )


def run(options: argparse.Namespace) -> None:
    """Show the frames one by one. The file is saved after each, so that no work is lost."""
    from visual_trackers.media.outputs.files import Kind, prepare_folder, write_file
    from visual_trackers.viz.labelling import ObjectLabeller, TargetLabeller
    from visual_trackers.viz.selection import BoxWindow

    source, span = open_recording(options), options.frames
    out = options.out or user_path(options.source).resolve().with_suffix('.csv')
    if out.exists() and (not out.is_file() or out.stat().st_size):
        raise FileError(f'{out} exists, and labels are never overwritten: name a new file')
    prepare_folder(out.parent)
    stop = min(span.stop, source.count or sum(1 for _ in source))
    step = options.every or max((stop - span.start) // options.count, 1)
    shown = range(span.start, span.stop, step)[: None if options.every else options.count]
    saved = ''

    def is_this_sitting(path: Path) -> bool:
        return path.read_bytes() == saved.encode()

    with closing(BoxWindow('visual_trackers')) as window:
        labeller = TargetLabeller(window) if out.suffix.lower() == '.csv' else ObjectLabeller(window)
        for stamped in frames_in(shown, source):
            labeller.label(stamped)
            if labeller.rows:
                write_file(out, Kind('the file that was begun here', is_this_sitting), labeller.text)
                saved = labeller.text
            if labeller.ended:
                break
    if not labeller.rows:
        raise InputError('no box was drawn, so nothing was written')
    print(f'wrote {len(labeller.rows)} labels to {out}')
