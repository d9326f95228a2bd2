"""Milliseconds for each tracker by image size, target size, state and encoding, on generated footage."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from generated import swaying
from harness import begin
from visual_trackers import TRACKER_NAMES, Box, create_tracker
from visual_trackers.cli.console import print_table
from visual_trackers.core.frame import Array
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.outputs.video import video_writer
from visual_trackers.ros.harness.latency import Load, delays
from visual_trackers.trackers import warm_up

SIZES = ((320, 240), (1920, 1080), (3840, 2160))
MIDDLING = Box(800, 400, 120, 120)


def milliseconds(step: Callable[[Any], Any], inputs: Iterable[Any]) -> Array:
    """Time a step on each input."""
    times = [time.perf_counter()]
    for one in inputs:
        step(one)
        times.append(time.perf_counter())
    return 1000 * np.diff(times)


def api_times(name: str, images: list[Array], empty: Array, box: Box) -> str:
    """Return the median of `init`, the median held frame, and the 99th percentile of held and lost frames."""
    tracker = create_tracker(name)
    starts = milliseconds(lambda image: tracker.init(image, box), images[:1] * 3)
    held, lost = milliseconds(tracker.update, images * 15), milliseconds(tracker.update, [empty] * 120)
    return f'{np.median(starts):.0f} / {np.median(held):.2f} / {np.percentile([*held, *lost], 99):.1f}'


def encoded(image: Array, encoding: str) -> SimpleNamespace:
    """Return an image's message."""
    if encoding == 'jpeg':
        return SimpleNamespace(format='jpeg', data=cv2.imencode('.jpg', image)[1].tobytes())
    grey, (height, width, _) = image[:, :, 1], image.shape
    pixels = {
        'rgba8': lambda: cv2.cvtColor(image, cv2.COLOR_BGR2RGBA),
        'mono16': lambda: grey.astype(np.uint16) * 4,
        'yuyv': lambda: np.dstack([grey, grey * 0 + 128]),
        'nv12': lambda: np.vstack([grey, grey[::2] * 0 + 128]),
    }.get(encoding, lambda: image if encoding in ('bgr8', 'rgb8') else grey)()
    fields = {'width': width, 'height': height, 'step': pixels[0].nbytes, 'is_bigendian': 0}
    return SimpleNamespace(encoding=encoding, data=pixels.tobytes(), **fields)


def message_time(name: str, messages: list[SimpleNamespace]) -> str:
    """Return the median of decoding plus `update`, as the node does them."""
    tracker, decoder = create_tracker(name), ImageDecoder()
    tracker.init(decoder.decode(messages[0]), MIDDLING)
    return f'{np.median(milliseconds(lambda one: tracker.update(decoder.decode(one)), messages * 5)):.2f}'


def command_time(name: str, video: Path, box: Box) -> str:
    """Return the seconds that `track` takes, from start to exit."""
    started = time.perf_counter()
    subprocess.run(
        ['visual-trackers', 'track', video, '--box', str(box), '--tracker', name], check=True, capture_output=True
    )
    return f'{time.perf_counter() - started:.1f}'


def node_time(name: str, size: tuple[int, int]) -> str:
    """Return the median from publishing an image to receiving its result, at 15 Hz."""
    return f'{1000 * np.median(delays(Load(*size, targets=1, rate=15, frames=45), name, tuned_camera=True)):.1f}'


def main() -> None:
    """Print a table for the API, the encodings, the command line and the node."""
    parser = begin(__doc__, needs_data=False)
    parser.add_argument('--tracker', nargs='+', default=TRACKER_NAMES)
    names = parser.parse_args().tracker
    for name in names:
        warm_up(name)
    api, commands = [['init / held / p99', *names]], [['track, s for 120 frames', *names]]
    for width, height in SIZES:
        for box in (Box(width / 3, height / 3, 12, 12), Box(width / 5, height / 5, width / 2, height / 2)):
            images, empty = swaying((width, height), box)
            api.append(
                [f'{width}x{height}, {box.width:.0f} px', *(api_times(name, images, empty, box) for name in names)]
            )
        with tempfile.TemporaryDirectory() as folder:
            with video_writer(video := Path(folder, 'clip.mp4'), 30) as write:
                for image in images * 10:
                    write(image)
            commands.append([f'{width}x{height}', *(command_time(name, video, box) for name in names)])
    images, messages = swaying(SIZES[1], MIDDLING)[0], [['1920x1080, 120 px', *names]]
    for encoding in ('bgr8', 'rgb8', 'rgba8', 'mono8', 'mono16', 'yuyv', 'nv12', 'bayer_rggb8', 'jpeg'):
        stream = [encoded(image, encoding) for image in images]
        messages.append([encoding, *(message_time(name, stream) for name in names)])
    nodes = [
        ['node', *names],
        *([f'{size[0]}x{size[1]}', *(node_time(name, size) for name in names)] for size in SIZES),
    ]
    for table in (api, messages, commands, nodes):
        print_table(table)


if __name__ == '__main__':
    main()
