"""Follow one object through a video, a picture folder or a bag."""

from __future__ import annotations

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from visual_trackers.cli.console import progress, user_path
from visual_trackers.cli.tracker_options import add_tracker_options, chosen_trackers
from visual_trackers.core.box import Box, parse_box
from visual_trackers.core.errors import FileError, InputError

if TYPE_CHECKING:
    from visual_trackers.core.target import Target
    from visual_trackers.evaluation.sequences import LabelledSequence
    from visual_trackers.media.outputs.files import Kind
    from visual_trackers.media.sources.source import Source, StampedFrame


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options."""
    parser.add_argument('source', metavar='SOURCE', help='a video, a picture folder, a bag, /dev/video0 or scene')
    parser.add_argument('--box', metavar='X,Y,W,H', help='the target on the first frame (default: label, or drag)')
    parser.add_argument('--labels', help='start on the first box of this label file or TrackedObject topic')
    parser.add_argument('--topic', help="the bag's image topic, if it has several")
    add_tracker_options(parser, several=False)
    parser.add_argument('--out', type=user_path, metavar='CSV', help='write the boxes here (default: standard output)')
    parser.add_argument('--video', type=user_path, metavar='MP4', help='write an annotated video')
    parser.add_argument('--bag', type=user_path, metavar='FOLDER', help='write a new bag of TrackedObject messages')


def run(options: argparse.Namespace) -> None:
    """Track, and write the outputs."""
    from visual_trackers.core.target import Target
    from visual_trackers.media.outputs.files import check_outputs
    from visual_trackers.media.sources.opening import open_source
    from visual_trackers.media.sources.prefetch import prefetched
    from visual_trackers.trackers import create_tracker

    box = parse_box(options.box) if options.box else None
    method, parameters = list(chosen_trackers(options).items())[-1]
    sequence = None if box else _labelled_sequence(options)
    source = sequence.open() if sequence else open_source(options.source, options.topic)
    inputs = [options.source, options.config, options.labels, sequence.labels.origin if sequence else None]
    check_outputs(_outputs(options), inputs)
    target = Target(create_tracker(method := method.partition(':')[0], **parameters), method)
    states = Counter[str]()
    with ExitStack() as stack:
        frames = iter(source if source.live else stack.enter_context(closing(prefetched(source))))
        first, box = _start(frames, source, box, sequence)
        target.start(first.stamp, first.frame, box)
        write = _open_outputs(stack, options, source.rate, target)
        # Ctrl-C is how a webcam recording ends. For a file it means that the result is not wanted.
        with suppress(*[KeyboardInterrupt] * source.live):
            for stamped in progress(chain([first], frames), source.count, 'frames'):
                if stamped is not first:
                    target.follow(stamped.stamp, stamped.frame)
                states[target.estimate.state.name.lower()] += 1
                write(stamped)
    print(f'{states.total()} frames:', ', '.join(f'{n} {state}' for state, n in states.items()), file=sys.stderr)


def _outputs(options: argparse.Namespace) -> Iterator[tuple[Path | None, Kind]]:
    from visual_trackers.media.outputs.results import BOXES
    from visual_trackers.media.outputs.video import VIDEO

    yield from ((options.out, BOXES), (options.video, VIDEO))
    if options.bag:
        from visual_trackers.media.outputs.bag import BAG  # rosbags is slow to import.

        yield options.bag, BAG


def _labelled_sequence(options: argparse.Namespace) -> LabelledSequence | None:
    from visual_trackers.evaluation.sequences import NoLabelsError, first_sequence
    from visual_trackers.media.labels.reading import NotLabelsError

    if not options.labels and options.source != 'scene' and not Path(options.source).expanduser().exists():
        return None
    try:
        return first_sequence(options.source, options.labels, options.topic)
    except (NoLabelsError, NotLabelsError):
        if options.labels:
            raise
        return None


def _start(
    frames: Iterator[StampedFrame], source: Source, box: Box | None, sequence: LabelledSequence | None
) -> tuple[StampedFrame, Box]:
    """Return the frame on which to start, and the target's box."""
    from visual_trackers.viz.overlay import canvas
    from visual_trackers.viz.selection import drag_box, has_display

    for stamped in frames:
        if sequence:
            row = sequence.labels.row_at(stamped, source.rate)
            box = None if row is None else sequence.labels.box(row)
        elif not (box := box or (drag_box(canvas(stamped.frame)) if has_display() else None)):
            raise InputError('there is no box to follow: give --box X,Y,W,H or --labels')
        if box:
            return stamped, box
    raise FileError('no frame has a label that shows the target')


def _open_outputs(
    stack: ExitStack, options: argparse.Namespace, rate: float, target: Target[Any]
) -> Callable[[StampedFrame], None]:
    """Return a function that writes the target's latest estimate to every output."""
    from visual_trackers.media.outputs.files import line_writer
    from visual_trackers.media.outputs.results import BOXES, CSV_HEADER, csv_row
    from visual_trackers.media.outputs.video import video_writer
    from visual_trackers.viz.overlay import canvas, draw_estimate

    write_image = stack.enter_context(video_writer(options.video, rate)) if options.video else None
    write_message = None
    if options.bag:
        from visual_trackers.media.outputs.bag import bag_writer

        write_message = stack.enter_context(bag_writer(options.bag))
    write_line: Callable[[str], object] | None = None if options.video or options.bag else print
    if options.out:
        write_line = stack.enter_context(line_writer(options.out, BOXES))
    if write_line:
        write_line(CSV_HEADER)

    def write(stamped: StampedFrame) -> None:
        if write_line:
            write_line(csv_row(stamped, target.estimate))
        if write_message:
            write_message(stamped, target)
        if write_image:
            draw_estimate(image := canvas(stamped.frame), target.estimate, target.method)
            write_image(image, stamped.stamp)

    return write
