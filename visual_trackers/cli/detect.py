"""Find objects in a fixed camera's recording with a trained model."""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing

from visual_trackers.cli.console import progress, user_path, within
from visual_trackers.cli.recording_options import add_recording_options, frames_in, open_recording
from visual_trackers.core.errors import InputError

_DRAWN_SCORE = 0.5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    add_recording_options(parser, 'the frames to search')
    parser.add_argument('--model', type=user_path, required=True, metavar='NPZ', help='from train-detector')
    parser.add_argument(
        '--min-score', type=within(float, 0, 1), default=0.05, metavar='S', help='leave out lower scores (0.05)'
    )
    parser.add_argument('--out', type=user_path, metavar='TXT', help='write MOT rows here (default: standard output)')
    parser.add_argument(
        '--video', type=user_path, metavar='MP4', help='write a video of the detections that score over 0.5'
    )
    parser.add_argument('--frozen', action='store_true', help='do not let `progressive` go on learning')
    parser.add_argument('--save', type=user_path, metavar='NPZ', help='save the model as it is at the end')


def run(options: argparse.Namespace) -> None:
    """Detect, and write the outputs."""
    from visual_trackers.media.detector_file import DETECTOR, load_detector, save_detector
    from visual_trackers.media.outputs.files import check_outputs, line_writer
    from visual_trackers.media.outputs.results import DETECTIONS, mot_row
    from visual_trackers.media.outputs.video import VIDEO, video_writer
    from visual_trackers.media.sources.prefetch import prefetched
    from visual_trackers.viz.overlay import canvas, draw_detections

    source, detector, span = open_recording(options), load_detector(options.model), options.frames
    outputs = [(options.out, DETECTIONS), (options.video, VIDEO), (options.save, DETECTOR)]
    check_outputs(outputs, [options.source, options.model])
    frames = objects = strange = 0
    with ExitStack() as stack:
        write: Callable[[str], object] = (
            stack.enter_context(line_writer(options.out, DETECTIONS)) if options.out else print
        )
        write_image = stack.enter_context(video_writer(options.video, source.rate)) if options.video else None
        chosen = frames_in(span, stack.enter_context(closing(prefetched(source))))
        for index, stamp, frame, _ in progress(
            chosen, source.count and len(range(span.start, min(span.stop, source.count))), 'frames'
        ):
            found = [one for one in detector.detect(frame, not options.frozen) if one.score >= options.min_score]
            frames, objects, strange = frames + 1, objects + len(found), strange + detector.strange_view
            for one in found:
                write(mot_row(index, one))
            if write_image:
                draw_detections(image := canvas(frame), [one for one in found if one.score > _DRAWN_SCORE])
                write_image(image, stamp)
        if not frames:
            raise InputError(f'{options.source} ends before frame {span.start + 1}')
        if 2 * strange > frames:
            raise InputError(
                f'{options.source} does not show the view that {options.model} learned: has the camera moved?'
            )
    if options.save:
        save_detector(detector, options.save)
    if strange:
        print(f'warning: {strange} frames were passed over: the camera was moved or covered', file=sys.stderr)
    print(f'{frames} frames, {objects} detections', file=sys.stderr)
