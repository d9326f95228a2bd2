"""Draw a box round every object in a few frames, for train-detector."""

from __future__ import annotations

import argparse
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from visual_trackers.cli.console import within
from visual_trackers.cli.recording_options import add_recording_options, open_recording
from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import FileError, InputError

if TYPE_CHECKING:
    from visual_trackers.core.frame import Array
    from visual_trackers.viz.selection import BoxWindow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_recording_options(parser, 'the frames to choose from')
    parser.add_argument(
        '--count', type=within(int, 1, 500), default=12, metavar='N', help='frames to show, evenly spread (12)'
    )
    parser.add_argument('--out', type=Path, required=True, metavar='TXT', help='the label file, which must be new')


def run(options: argparse.Namespace) -> None:
    """Show the frames one by one. The file is saved after each, so that no work is lost."""
    from visual_trackers.media.labels.mot import class_name, mot_row
    from visual_trackers.media.outputs.files import prepare_folder
    from visual_trackers.media.outputs.results import line_writer
    from visual_trackers.viz.overlay import canvas
    from visual_trackers.viz.selection import BoxWindow

    if options.out.exists():
        raise FileError(f'{options.out} exists, and labels are never overwritten: name a new file')
    prepare_folder(options.out.parent)
    source, span = open_recording(options), options.frames
    stop = min(span.stop, source.count or sum(1 for _ in source))
    chosen = islice(enumerate(source), span.start, stop, max((stop - span.start) // options.count, 1))
    rows: list[str] = []
    with closing(BoxWindow('visual_trackers')) as window:
        labeller = _Labeller(window, class_name(1))
        for index, stamped in islice(chosen, options.count):
            rows += [mot_row(index, one) for one in labeller.label(canvas(stamped.frame), f'frame {index + 1}')]
            if rows:
                with line_writer(options.out) as write:
                    write('\n'.join(rows))
            if labeller.ended:
                break
    if not rows:
        raise InputError('no box was drawn, so nothing was written')
    print(f'wrote {len(rows)} boxes to {options.out}')


class _Labeller:
    def __init__(self, window: BoxWindow, first_class: str) -> None:
        self.ended = False
        self._window = window
        self._class = first_class

    def label(self, image: Array, title: str) -> list[Detection]:
        from visual_trackers.media.labels.mot import class_name
        from visual_trackers.viz.overlay import draw_detections
        from visual_trackers.viz.selection import ESCAPE

        objects: list[Detection] = []
        while True:
            draw_detections(shown := image.copy(), objects, scores=False)
            box, key = self._window.show(
                shown, f'{title}, {self._class}: drag all. 1-9 class, U undo, Space next, Esc end'
            )
            objects += [Detection(box, 1.0, self._class)] if box else []
            if key.isdecimal():
                self._class = class_name(int(key))
            elif key.lower() == 'u':
                del objects[-1:]
            elif key in (' ', '\r', '\n', ESCAPE):
                self.ended = key == ESCAPE
                return objects
