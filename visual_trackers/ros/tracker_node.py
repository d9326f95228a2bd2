"""The tracker node: images in, each image's results out."""

from __future__ import annotations

import dataclasses
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from sensor_msgs.msg import Image

from visual_trackers import msg, srv
from visual_trackers.core.box import Box, parse_box
from visual_trackers.core.errors import InputError
from visual_trackers.core.estimate import State
from visual_trackers.core.frame import Frame
from visual_trackers.core.limits import MAX_TARGETS
from visual_trackers.core.observation import Observation
from visual_trackers.core.parameters import parameter
from visual_trackers.core.target import Target
from visual_trackers.core.timeline import Timeline
from visual_trackers.media.encodings import ImageDecoder, same_pixels
from visual_trackers.media.messages import box_of, stamp_of, tracked_object
from visual_trackers.media.model_file import check_remote_path
from visual_trackers.media.target_file import load_target, save_target
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.camera import Camera, CameraSettings
from visual_trackers.ros.topics.conversion import diagnostic_status, image_message, learning_values
from visual_trackers.ros.topics.history import FrameHistory, Kept
from visual_trackers.trackers import DEFAULT_TRACKER, TRACKER_NAMES, config_type, warm_up
from visual_trackers.trackers.multi import MultiTracker
from visual_trackers.viz.overlay import canvas, draw_estimate

_LONGEST_LABEL = 256


@dataclass(frozen=True)
class TrackerSettings(CameraSettings):
    """The node's own parameters. Each method's are under its name, as in `kcf.learning_rate`."""

    tracker: str = parameter(DEFAULT_TRACKER, 'The tracking method.', choices=TRACKER_NAMES)
    initial_box: str = parameter('', 'X,Y,W,H of a target on the first image, and again when a bag loops.')
    # Fast DDS takes 3 s to resend a request that images have pushed out of the caller's shared memory.
    history_seconds: float = parameter(8.0, 'How old the stamp of a box may be.', (0, 60), live=True)
    history_megabytes: int = parameter(400, 'Memory for the images of that time.', (0, 16384), live=True)


class TrackerNode(ManagedNode[TrackerSettings]):
    """Follows any number of targets. They survive deactivation, and are dropped on clean-up."""

    def __init__(self, node_name: str = 'tracker', **node_options: Any) -> None:
        groups: dict[str, Any] = {'': TrackerSettings, **{f'{name}.': config_type(name) for name in TRACKER_NAMES}}
        with _warmed_early(node_name, node_options) as method:
            super().__init__(node_name, groups, **node_options)
        self._warmed = {method}
        self._last_id = self._chosen_id = 0
        self._run = secrets.randbits(63)

    def configure(self) -> None:
        """Compile the kernels, and create the outputs and services."""
        method = self.settings.tracker
        trackers = MultiTracker(method, **dataclasses.asdict(self.node_parameters.read(f'{method}.')))
        trackers.last_id = self._last_id
        self._trackers, self._targets = trackers, trackers.targets
        self.on_release(lambda: setattr(self, '_last_id', trackers.last_id))
        self._initial_box = parse_box(self.settings.initial_box) if self.settings.initial_box else None
        self._seed_pending = True
        self._timeline = Timeline()
        if method not in self._warmed:
            _warm_up(method, self.get_logger())
            self._warmed.add(method)
        self._results = self.own_publisher(msg.TrackedObject, '~/tracked_object', 2 * MAX_TARGETS)
        self._arrays = self.own_publisher(msg.TrackedObjectArray, '~/tracked_objects')
        self._annotated = self.own_publisher(Image, '~/image_annotated', 1)
        self.own_service(srv.InitTarget, '~/init_target', self._init_target)
        self.own_service(srv.ClearTarget, '~/clear_target', self._clear_target)
        self.own_service(srv.SaveTarget, '~/save_target', self._save_target)
        self.own_service(srv.LoadTarget, '~/load_target', self._load_target)
        self.on_release(self._targets.clear)

    def activate(self) -> None:
        """Start listening to the camera."""
        self._decoder = ImageDecoder()
        self._history = FrameHistory()
        self._previous: Any = None
        self.on_release(delattr, self, '_history')
        self._camera = Camera(self, self._process, lambda: map(self._status_of, self._targets.values()))
        self.get_logger().info(f'{self.settings.tracker} is active on {self._camera.topic}')

    def apply_live_parameters(self) -> None:
        """Pass changed parameters on to the running trackers."""
        super().apply_live_parameters()
        self._trackers.config = self.node_parameters.read(f'{self.settings.tracker}.')
        for target in self._targets.values():
            target.tracker.retune(self._trackers.config)

    def _process(self, message: Any) -> None:
        header, frame = message.header, self._decoder.decode(message)
        stamp = stamp_of(header.stamp)
        moment = self._timeline.place(stamp, time.monotonic_ns())
        if moment.jumped:
            self.get_logger().info('image time jumped back', throttle_duration_sec=5.0)
            self._history = FrameHistory()
            self._seed_pending |= moment.rewound
        previous, self._previous = self._previous, message
        identical = previous is not None and same_pixels(previous, message)
        repeated = identical and previous.header.stamp == header.stamp
        settings = self.settings
        if not repeated:
            self._history.add(Kept(stamp, moment.time, frame), settings.history_seconds, settings.history_megabytes)
        # A repeated frame has nothing to teach, but a search can go on in it.
        due = [one for one in self._targets.values() if not repeated or one.estimate.state is State.LOST]
        self.survive(self._trackers.follow, due, Observation(frame, moment.time / 1e9), moment.time)
        if self._seed_pending and self._initial_box:
            self._seed_pending = False
            self.survive(self._add_target, self._initial_box, 0, '', False)
        self._publish(header, identical)
        if self._annotated.get_subscription_count():
            self._annotate(header, frame)

    def _publish(self, header: Any, identical: bool) -> None:
        objects = [tracked_object(msg, header, target, len(self._targets)) for target in self._targets.values()]
        for one in objects:
            self._results.publish(one)
        self._arrays.publish(
            msg.TrackedObjectArray(
                header=header, objects=objects, run=self._run, chosen_id=self._chosen_id, identical_image=identical
            )
        )

    def _annotate(self, header: Any, frame: Frame) -> None:
        image = canvas(frame)
        for line, target in enumerate(self._targets.values()):
            draw_estimate(image, target.estimate, f'{target.id} {target.label}'.strip(), line)
        self._annotated.publish(image_message(image, header))

    def _init_target(self, request: Any, response: Any) -> str:
        box = box_of(request.box)
        response.id = self._add_target(
            box, stamp_of(request.stamp), request.label, request.keep_others, request.automatic
        )
        return f'following {box} as target {response.id}'

    def _add_target(self, box: Box, stamp: int, label: str, keep_others: bool, automatic: bool = False) -> int:
        first, *later = self._history.since(stamp)
        target = self._trackers.new_target(label)
        target.start(first.time, first.frame, box)
        for missed in later:
            target.follow(missed.time, missed.frame)
        return self._adopt(target, keep_others, automatic)

    def _adopt(self, target: Target[Any], keep_others: bool, automatic: bool = False) -> int:
        if len(target.label) > _LONGEST_LABEL:
            raise InputError(f'the label is longer than {_LONGEST_LABEL} characters')
        if not keep_others:
            self._targets.clear()
        self._trackers.adopt(target)
        if len(self._targets) == 1 and not automatic:
            self._chosen_id = target.id
        return target.id

    def _save_target(self, request: Any, response: Any) -> str:
        target = self._trackers.target(request.id or max(self._targets, default=0))
        save_target(target.tracker, path := check_remote_path(request.path), target.label)
        return f'saved target {target.id} to {path}'

    def _load_target(self, request: Any, response: Any) -> str:
        tracker, label = load_target(request.path, only=self.settings.tracker)
        response.id = self._adopt(Target(tracker, self.settings.tracker, label=label), request.keep_others)
        return f'searching for target {response.id}'

    def _clear_target(self, request: Any, response: Any) -> str:
        cleared = [request.id] if request.id else list(self._targets)
        for identity in cleared:
            self._trackers.remove(identity)
        return f'cleared {len(cleared)} target(s)'

    def _status_of(self, target: Target[Any]) -> DiagnosticStatus:
        _, confidence, state, learning = target.estimate
        values = {
            'label': target.label,
            'confidence': confidence,
            'time (s)': target.seconds,
            **learning_values(learning),
        }
        level = DiagnosticStatus.OK if state is State.TRACKING else DiagnosticStatus.WARN
        return diagnostic_status(f'{self.get_fully_qualified_name()}: target {target.id}', level, state.name, values)


def _warm_up(method: str, logger: Any) -> None:
    logger.info(f'preparing {method}: the first start compiles its kernels, which can take half a minute')
    warm_up(method)


@contextmanager
def _warmed_early(node_name: str, node_options: dict[str, Any]) -> Iterator[str]:
    """Compile before the lifecycle services appear, since a manager would time out waiting on them.

    The node that reads the parameter lives on through the block: a context left without nodes
    leaves the network, and takes seconds to be discovered again.
    """
    options = {**node_options, 'automatically_declare_parameters_from_overrides': True}
    probe = Node(node_name, **{**options, 'start_parameter_services': False, 'enable_rosout': False})
    try:
        method = str(probe.get_parameter('tracker').value) if probe.has_parameter('tracker') else DEFAULT_TRACKER
        if method in TRACKER_NAMES:
            _warm_up(method, probe.get_logger())
        yield method
    finally:
        probe.destroy_node()


def main() -> int:
    """Run the node."""
    return run_nodes(TrackerNode)
