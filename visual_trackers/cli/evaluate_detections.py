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

    from visual_trackers.evaluation.detection import rank_detections, scored_frames
    from visual_trackers.evaluation.scoreboard import RESULTS_FORMAT, SCORES
    from visual_trackers.media.labels.reading import by_frame, read_objects
    from visual_trackers.media.outputs.files import check_outputs, write_file
    from visual_trackers.viz.plots import PLOT, detection_plot

    if len(options.data) > 1:
        raise InputError('--detections scores one sequence at a time')
    data = Path(options.labels or options.data[0]).expanduser()
    path = next((file for file in (data / 'gt.txt', data / 'gt' / 'gt.txt') if file.is_file()), data)
    if options.report:
        check_outputs([(options.report / 'detections.json', SCORES), (options.report / 'detections.png', PLOT)])
    labels, found = read_objects(path), by_frame(read_objects(options.detections, results=True))
    frames = [index for index in scored_frames(labels).tolist() if index in (options.frames or ALL_FRAMES)]
    ranking = rank_detections(found, by_frame(labels), frames, options.iou)
    if not ranking.objects:
        raise FileError(f'{path} labels no object in these frames')
    first, last = frames[0] + 1, frames[-1] + 1
    scores = {'average_precision': ranking.average_precision, 'recall': ranking.right.sum() / ranking.objects}
    mistakes = {f'false_positives_at_recall_{recall}': ranking.false_positives_at(recall) for recall in _RECALLS}
    print(f'frames {first}-{last}: {ranking.objects} objects, {len(ranking.right)} detections')
    if unlabelled := last - first + 1 - len(frames):
        print(f'{unlabelled} of these frames have no labels, and are not scored')
    cells = [
        *(f'{value:.3f}' for value in scores.values()),
        *('-' if np.isnan(count) else f'{count:.0f}' for count in mistakes.values()),
    ]
    print_table([['AP', 'recall', *(f'FP at recall {recall}' for recall in _RECALLS)], cells])
    if options.report:
        values = {name: None if np.isnan(value) else float(value) for name, value in (scores | mistakes).items()}
        protocol = {'iou': options.iou, 'frames': [first, last]}
        document = {'format_version': RESULTS_FORMAT, 'protocol': protocol, 'scores': values}
        write_file(options.report / 'detections.json', SCORES, json.dumps(document, indent=1))
        plot = detection_plot({'detections': {f'AP {ranking.average_precision:.3f}': ranking.curves}})
        write_file(options.report / 'detections.png', PLOT, plot)
    return 0
