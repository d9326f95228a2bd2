"""Every frame's box, label and overlap, as CSV for a spreadsheet or a notebook."""

import csv
import io
from collections.abc import Iterator

import numpy as np

from visual_trackers.evaluation.scoreboard import Scoreboard
from visual_trackers.media.outputs.files import Kind, starts_with

_HEADER = (
    'sequence,tracker,repeat,frame,stamp,x,y,width,height,confidence,'
    'labelled,label_x,label_y,label_width,label_height,overlap'
)
_DIGITS = (0, 6, 3, 3, 3, 3, 4, 0, 3, 3, 3, 3, 4)
FRAMES = Kind('an earlier export of frames', starts_with(_HEADER.encode()))


def frame_lines(board: Scoreboard) -> Iterator[str]:
    """Yield the header and the rows. Cells are empty where a box is lost, absent or unlabelled."""
    yield _HEADER
    for outcome in board.outcomes:
        for name, runs in outcome.runs.items():
            for repeat, run in enumerate(runs):
                csv.writer(names := io.StringIO()).writerow([_as_text(outcome.name), _as_text(name), repeat])
                overlap = np.where(run.visible, run.overlap, np.nan)
                stamps = run.frames * np.nan if run.stamps is None else run.stamps
                columns = (run.frames, stamps, run.boxes, run.confidences, run.labelled, run.truth, overlap)
                for row in np.column_stack(columns).tolist():
                    cells = ('' if value != value else f'{value:.{digits}f}' for value, digits in zip(row, _DIGITS))
                    yield ','.join([names.getvalue().rstrip(), *cells])


def _as_text(name: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return "'" * name.startswith(('=', '+', '-', '@', '\t', '\r')) + name
