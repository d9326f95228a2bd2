"""Over real ROS 2, track the built-in scene or your own video, or let a simulated robot follow somebody."""

import argparse
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from visual_trackers.cli.console import Parser, progress, run_command, user_path, within
from visual_trackers.core.box import checked_box, parse_box
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import Estimate
from visual_trackers.core.frame import Array
from visual_trackers.evaluation.metrics import Run, summarise
from visual_trackers.media.outputs.files import check_outputs
from visual_trackers.media.outputs.video import VIDEO, video_writer
from visual_trackers.media.sources.opening import SCENE, open_source
from visual_trackers.media.sources.scene import true_box
from visual_trackers.ros.harness.demo import run_demo
from visual_trackers.ros.harness.following import run_following
from visual_trackers.simulation.model import import_mujoco
from visual_trackers.simulation.setup import RATE
from visual_trackers.trackers import DEFAULT_TRACKER, TRACKER_NAMES
from visual_trackers.viz.overlay import canvas
from visual_trackers.viz.selection import drag_box, has_display


def main() -> int:
    """Run the demo, and return the exit status."""
    parser = Parser(prog='scripts/demo', description=__doc__)
    parser.add_argument('source', nargs='?', default=SCENE, help='a video, a picture folder or a bag')
    parser.add_argument('--box', metavar='X,Y,W,H', help='the target on the first frame (default: drag one)')
    parser.add_argument('--topic', default='', help="the bag's image topic, if it has several")
    parser.add_argument('--tracker', default=DEFAULT_TRACKER, choices=TRACKER_NAMES)
    parser.add_argument('--speed', type=within(float, 0.01, 100), default=1.0, help='multiple of real time')
    parser.add_argument('--out', type=user_path, default=Path('demo.mp4'), help='the annotated video (demo.mp4)')
    parser.add_argument('--follow', action='store_true', help='run the simulated robot, which needs MuJoCo and OpenGL')
    parser.add_argument('--seed', type=within(int, 0, 2**31 - 1), default=0, help="of the simulated robot's room (0)")
    parser.add_argument('--seconds', type=within(float, 1, 60), default=60.0, help='for which it follows (60)')
    options = parser.parse_args()
    return run_command(_follow if options.follow else _run, options)


@contextmanager
def _recording(path: Path, rate: float, count: int | None) -> Iterator[Callable[[Array], None]]:
    with video_writer(path, rate) as write, progress(None, count, 'frames') as bar:

        def show(image: Array) -> None:
            write(image)
            bar.update()

        yield show


def _follow(options: argparse.Namespace) -> None:
    if options.source != SCENE or options.box or options.topic:
        raise InputError('--follow makes its own pictures, so it takes no source, --box or --topic')
    check_outputs([(options.out, VIDEO)], [])
    import_mujoco()
    with _recording(options.out, RATE, round(options.seconds * RATE)) as show:
        held, driven, distance = run_following(options.seed, options.tracker, options.seconds, options.speed, show)
    print(f'{options.tracker} held a target on {held:.0%} of the frames')
    print(f'the robot drove {driven:.1f} m, and ended {distance:.1f} m from the right person')
    print(f'saved {options.out}')


def _run(options: argparse.Namespace) -> None:
    source = open_source(options.source, options.topic)
    if source.live:
        raise InputError('the demo plays recordings; for a webcam use demo.launch.py with source:=/dev/video0')
    check_outputs([(options.out, VIDEO)], [options.source])
    first = next(iter(source)).frame
    box = parse_box(options.box) if options.box else true_box(0) if options.source == SCENE else None
    if not (box := box or (drag_box(canvas(first)) if has_display() else None)):
        raise InputError('there is no box to follow: give --box X,Y,W,H')
    box = checked_box(box, first.width, first.height)
    duration = (source.count or 10**6) / source.rate
    with _recording(options.out, source.rate, source.count) as show:
        estimates = run_demo(options.source, options.topic, box, options.tracker, options.speed, duration, show)
    held = sum(estimate.box is not None for estimate in estimates.values())
    print(f'{options.tracker} answered on {len(estimates)} frames, and held the target on {held}')
    if options.source == SCENE and not options.box:
        _print_score({round(stamp * source.rate / 1e9): estimate for stamp, estimate in estimates.items()})
    print(f'saved {options.out}')


def _print_score(estimates: Mapping[int, Estimate]) -> None:
    nowhere, count = [np.nan] * 4, len(estimates)
    boxes = np.array([estimate.box or nowhere for estimate in estimates.values()])
    confidences = np.array([estimate.confidence for estimate in estimates.values()])
    truth = np.array([true_box(index) or nowhere for index in estimates])
    scores = summarise(
        [Run(np.array(list(estimates)), boxes, confidences, np.zeros(count), truth, np.ones(count, bool))]
    )
    print('score: success AUC {auc:.3f}, F {f:.3f}, false claims while absent {false_claims:.0%}'.format(**scores))
