"""`evaluate --detections`: average precision against MOT labels."""

import argparse
import json
from pathlib import Path

from visual_trackers.cli.console import ALL_FRAMES, print_table
from visual_trackers.core.errors import FileError, InputError

_RECALLS = (0.7, 0.8, 0.9)


def score_detections(options: argparse.Namespace) -> int:
    """Print the scores, and write them with their curves."""
    import numpy as np

    from visual_trackers.evaluation.detection import rank_detections
    from visual_trackers.evaluation.scoreboard import RESULTS_FORMAT
    from visual_trackers.media.labels.mot import read_detections
    from visual_trackers.media.outputs.files import atomic_output
    from visual_trackers.media.outputs.results import line_writer
    from visual_trackers.viz.plots import detection_plot

    if len(options.data) > 1:
        raise InputError('--detections scores one sequence at a time')
    data = Path(options.labels or options.data[0]).expanduser()
    path = next((file for file in (data / 'gt.txt', data / 'gt' / 'gt.txt') if file.is_file()), data)
    labels, found, span = read_detections(path), read_detections(options.detections), options.frames or ALL_FRAMES
    frames = range(max(span.start, min(labels, default=0)), min(span.stop, max(labels, default=-1) + 1))
    ranking = rank_detections(
        found, labels, sorted(index for index in {*labels, *found} if index in frames), options.iou
    )
    if not ranking.objects:
        raise FileError(f'{path} labels no object in these frames')
    ranking = ranking._replace(frames=len(frames))
    scores = {'average_precision': ranking.average_precision, 'recall': ranking.right.sum() / ranking.objects}
    mistakes = {f'false_positives_at_recall_{recall}': ranking.false_positives_at(recall) for recall in _RECALLS}
    print(f'frames {frames.start + 1}-{frames.stop}: {ranking.objects} objects, {len(ranking.right)} detections')
    cells = [
        *(f'{value:.3f}' for value in scores.values()),
        *('-' if np.isnan(count) else f'{count:.0f}' for count in mistakes.values()),
    ]
    print_table([['AP', 'recall', *(f'FP at recall {recall}' for recall in _RECALLS)], cells])
    if options.report:
        values = {name: None if np.isnan(value) else float(value) for name, value in (scores | mistakes).items()}
        protocol = {'iou': options.iou, 'frames': [frames.start + 1, frames.stop]}
        with (
            line_writer(options.report / 'detections.json') as write,
            atomic_output(options.report / 'detections.png') as draft,
        ):
            write(json.dumps({'format_version': RESULTS_FORMAT, 'protocol': protocol, 'scores': values}, indent=1))
            draft.write_bytes(detection_plot({'detections': {f'AP {ranking.average_precision:.3f}': ranking.curves}}))
    return 0
