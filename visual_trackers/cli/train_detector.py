"""Train a detector for a fixed camera, from a few labelled frames and many unlabelled ones."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from visual_trackers.cli.console import progress, user_path
from visual_trackers.cli.recording_options import add_recording_options, open_recording
from visual_trackers.cli.tracker_options import split_setting
from visual_trackers.core.errors import InputError, unknown_name
from visual_trackers.detectors import DETECTOR_NAMES, detector_type

if TYPE_CHECKING:
    from visual_trackers.core.frame import Frame
    from visual_trackers.detectors.base import Found


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_recording_options(parser, 'the unlabelled frames to learn from')
    parser.add_argument('--method', metavar='NAME', help=' (default), '.join(DETECTOR_NAMES))
    start = parser.add_mutually_exclusive_group(required=True)
    start.add_argument('--labels', type=user_path, metavar='TXT', help='every object of a few frames, in MOT format')
    start.add_argument('--start', type=user_path, metavar='NPZ', help='no labels: a progressive model of another view')
    parser.add_argument('--rounds', metavar='N', help='rounds of co-training; 0 uses the labels alone')
    parser.add_argument('--set', action='append', default=[], metavar='NAME=VALUE', help='a parameter of the method')
    parser.add_argument(
        '--out', type=user_path, required=True, metavar='NPZ', help='the model; its curves go to NAME.curves.png'
    )


def run(options: argparse.Namespace) -> None:
    """Train, reporting each round, and save the model and its curves."""
    from visual_trackers.detectors.footage import gather_footage
    from visual_trackers.evaluation.detection import rank
    from visual_trackers.media.detector_file import DETECTOR, save_detector
    from visual_trackers.media.labels.reading import by_frame, read_objects
    from visual_trackers.media.outputs.files import check_outputs, prepare_folder, write_file
    from visual_trackers.viz.plots import PLOT, detection_plot

    method = detector_type(options.method or ('progressive' if options.start else 'two_view'))
    config = _config(method.config_type, options.set + [f'rounds={options.rounds}'] * (options.rounds is not None))
    source, plot = open_recording(options), options.out.parent / f'{options.out.stem}.curves.png'
    frames = ((stamped.position, stamped.frame) for stamped in progress(source, source.count, 'frames'))
    if options.start:
        _adapt(options, config, frames)
        return
    check_outputs([(options.out, DETECTOR), (plot, PLOT)], [options.source, options.labels])
    labels = by_frame(read_objects(options.labels))
    prepare_folder(options.out.parent)
    footage = gather_footage(frames, labels, options.frames)
    print(
        f'{len(labels)} labelled, {len(footage.unlabelled)} unlabelled frames; classes: {", ".join(footage.classes)}',
        flush=True,
    )
    curves: dict[str, dict[str, Any]] = {}

    def report(done: int, found: Mapping[str, list[Found]]) -> None:
        scores = []
        for view, results in found.items():
            ranking = rank(
                (boxes, values, one.boxes, one.ignored) for (boxes, values, _), one in zip(results, footage.validation)
            )
            scores.append(f'{view} {ranking.average_precision:.2f}')
            if done in (0, config.rounds):
                curves.setdefault(view, {})[f'{"after" if done else "before"}: AP {ranking.average_precision:.2f}'] = (
                    ranking.curves
                )
        print(
            f'round {done} of {config.rounds}, AP on {len(footage.validation)} labelled frame(s): {", ".join(scores)}',
            flush=True,
        )

    detector = method(config, footage.classes, footage.background)
    detector.train(footage, report)
    save_detector(detector, options.out)
    write_file(plot, PLOT, detection_plot(curves))
    print(f'wrote {options.out} and {plot}')


def _adapt(options: argparse.Namespace, config: Any, frames: Iterable[tuple[int, Frame]]) -> None:
    """Take a model to a view that has no labels."""
    from visual_trackers.detectors.footage import gather_unlabelled
    from visual_trackers.detectors.progressive.detector import ProgressiveConfig, ProgressiveDetector
    from visual_trackers.media.detector_file import DETECTOR, load_detector, save_detector
    from visual_trackers.media.outputs.files import check_outputs, prepare_folder

    first = load_detector(options.start)
    if not (isinstance(first, ProgressiveDetector) and isinstance(config, ProgressiveConfig)):
        raise InputError('only progressive can start from the model of another view: two_view needs --labels')
    check_outputs([(options.out, DETECTOR)], [options.source, options.start])
    prepare_folder(options.out.parent)
    footage = gather_unlabelled(frames, options.frames, first.classes, first.background.pixels)
    detector = first.moved_to(footage, config)
    detector.practise(footage, lambda *_: None)
    save_detector(detector, options.out)
    learned = detector.learning().updates - first.learning().updates
    print(f'learned from {learned} regions in {len(footage.unlabelled)} unlabelled frames; wrote {options.out}')


def _config(config_type: Any, settings: list[str]) -> Any:
    values, declared = {}, config_type.parameters()
    for name, text in map(split_setting, settings):
        if name not in declared:
            raise unknown_name('parameter', name, declared)
        values[name] = declared[name].parsed(name, text)
    return config_type(**values)
