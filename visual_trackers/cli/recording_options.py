"""The options that choose a recording and a part of it, for the detectors' commands."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from visual_trackers.cli.console import ALL_FRAMES, frame_span
from visual_trackers.core.errors import InputError

if TYPE_CHECKING:
    from visual_trackers.media.sources.source import Source, StampedFrame


def add_recording_options(parser: argparse.ArgumentParser, frames_help: str) -> None:
    """Add SOURCE, --topic and --frames."""
    parser.add_argument('source', metavar='SOURCE', help='a video, a picture folder or a bag')
    parser.add_argument('--topic', help="the bag's image topic, if it has several")
    parser.add_argument(
        '--frames', type=frame_span, default=ALL_FRAMES, metavar='A:B', help=f'{frames_help}, counting from 1'
    )


def open_recording(options: argparse.Namespace) -> Source:
    """Open the source, which must have an end."""
    from visual_trackers.media.sources.opening import open_source

    source = open_source(options.source, options.topic)
    if source.live:
        raise InputError('this command needs a recording, not a live camera')
    return source


def frames_in(span: range, frames: Iterable[StampedFrame]) -> Iterator[StampedFrame]:
    """Yield the frames of a span, and read no further."""
    return (one for one in takewhile(lambda one: one.position < span.stop, frames) if one.position in span)
