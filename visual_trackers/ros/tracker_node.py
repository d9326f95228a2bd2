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
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool, Header

from visual_trackers import msg, srv
from visual_trackers.core.box import parse_box
from visual_trackers.core.errors import InputError, ParameterError
from visual_trackers.core.estimate import State
from visual_trackers.core.frame import Frame
from visual_trackers.core.jit import on_compiling
from visual_trackers.core.limits import MAX_TARGETS
from visual_trackers.core.observation import Observation
from visual_trackers.core.parameters import parameter
from visual_trackers.core.target import Target
from visual_trackers.core.timeline import Timeline
from visual_trackers.media.encodings import ImageDecoder, same_pixels
from visual_trackers.media.messages import box_of, detection_of, stamp_of, tracked_object
from visual_trackers.media.model_file import check_remote_path
from visual_trackers.media.target_file import save_target
from visual_trackers.robot.choosing import RULES
from visual_trackers.ros.lifecycle.managed import LATCHED, ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.camera import Camera, CameraSettings
from visual_trackers.ros.topics.conversion import diagnostic_status, image_message, learning_values
from visual_trackers.ros.topics.depth_pairing import DepthPairing
from visual_trackers.ros.topics.depth_stream import DepthSettings
from visual_trackers.ros.topics.history import FrameHistory, Kept
from visual_trackers.ros.topics.targets import Targets
from visual_trackers.ros.topics.track_action import TrackAction
from visual_trackers.trackers import DEFAULT_TRACKER, TRACKER_NAMES, config_type, warm_up
from visual_trackers.trackers.multi import MultiTracker
from visual_trackers.viz.overlay import canvas, draw_estimate


@dataclass(frozen=True)
class TrackerSettings(DepthSettings, CameraSettings):
    """The node's own parameters. Each method's are under its name, as in `kcf.learning_rate`."""

    tracker: str = parameter(DEFAULT_TRACKER, 'The tracking method.', choices=TRACKER_NAMES)
    initial_box: str = parameter('', 'X,Y,W,H of a target on the first image, and again when a bag loops.')
    initial_target: str = parameter('', 'A saved target to search for from the start.')
    initial_rule: str = parameter(
        'none', 'A rule that chooses the first target, as soon as there is an object for it.', choices=('none', *RULES)
    )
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
        self._targets = Targets(MultiTracker(), 0)
        self._run = secrets.randbits(63)
        self._action = TrackAction(self)

    def configure(self) -> None:
        """Compile the kernels, and create the outputs and services."""
        settings, method = self.settings, self.settings.tracker
        if bool(settings.initial_box) + bool(settings.initial_target) + (settings.initial_rule != 'none') > 1:
            raise ParameterError('set only one of initial_box, initial_target and initial_rule')
        self._trackers = MultiTracker(method, **dataclasses.asdict(self.node_parameters.read(f'{method}.')))
        self._trackers.last_id = self._targets.trackers.last_id
        self._targets = Targets(self._trackers, self._targets.chosen_id)
        self.on_release(self._trackers.targets.clear)
        self._initial_box = parse_box(settings.initial_box) if settings.initial_box else None
        self._seed_pending, self._first_id = True, self._trackers.last_id + 1
        self._timeline = Timeline()
        if method not in self._warmed:
            _warm_up(method, self.get_logger())
            self._warmed.add(method)
        if settings.initial_target:
            self._targets.load(settings.initial_target)
        self._results = self.own_publisher(msg.TrackedObject, '~/tracked_object', 2 * MAX_TARGETS)
        self._arrays = self.own_publisher(msg.TrackedObjectArray, '~/tracked_objects')
        self._annotated = self.own_publisher(Image, '~/image_annotated', 1)
        self._compressed = self.own_publisher(
            CompressedImage, f'{self.resolve_topic_name("~/image_annotated")}/compressed', 1
        )
        self._planned = self.own_publisher(Bool, '~/planner_in_charge', LATCHED)
        self._hand_to_planner(False)
        self.own_service(srv.InitTarget, '~/init_target', self._init_target)
        self.own_service(srv.ClearTarget, '~/clear_target', self._clear_target)
        self.own_service(srv.SaveTarget, '~/save_target', self._save_target)
        self.own_service(srv.LoadTarget, '~/load_target', self._load_target)

    def activate(self) -> None:
        """Start listening to the camera."""
        decoder, targets = ImageDecoder(), self._targets
        self._previous: Any = None
        self.on_release(setattr, targets, 'history', FrameHistory())
        self._action.activate(targets, lambda: self._hand_to_planner(True))
        self.own_subscription(msg.Detections, '~/detections', self._take_detections, 1)
        self.own_subscription(Header, '~/hold_image', lambda one: setattr(targets.history, 'held', stamp_of(one.stamp)))
        self._depth = DepthPairing(self, self._process)
        self._camera = Camera(self, lambda message: self._depth.add(message, decoder.decode(message)), self._statuses)
        self.get_logger().info(f'{self.settings.tracker} is active on {self._camera.topic}')

    def apply_live_parameters(self) -> None:
        """Pass changed parameters on to the running trackers."""
        super().apply_live_parameters()
        self._trackers.config = self.node_parameters.read(f'{self.settings.tracker}.')
        for target in self._trackers.targets.values():
            target.tracker.retune(self._trackers.config)

    def destroy_node(self) -> None:
        """End any goal, and release everything."""
        super().destroy_node()
        self._action.destroy()

    def _process(self, message: Any, frame: Frame) -> None:
        header, settings, stamp = message.header, self.settings, stamp_of(message.header.stamp)
        moment = self._timeline.place(stamp, time.monotonic_ns())
        if moment.jumped:
            self.get_logger().info('image time jumped back', throttle_duration_sec=5.0)
            self._targets.history = FrameHistory()
            self._seed_pending |= moment.rewound
        previous, self._previous = self._previous, message
        identical = previous is not None and same_pixels(previous, message)
        repeated = identical and previous.header.stamp == header.stamp
        if not repeated:
            kept = Kept(stamp, moment.time, frame)
            self._targets.history.add(kept, settings.history_seconds, settings.history_megabytes)
        # A repeated frame has nothing to teach, but a search can go on in it.
        due = [one for one in self._trackers.targets.values() if not repeated or one.estimate.state is State.LOST]
        self.survive(self._trackers.follow, due, Observation(frame, moment.time / 1e9), moment.time)
        self._action.choose()
        if not self._planner_in_charge:
            self.survive(self._start_unasked)
        self._publish(header, identical)
        self._annotate(header, frame)

    def _start_unasked(self) -> None:
        if self._seed_pending and self._initial_box:
            self._seed_pending = False
            self._targets.start(self._initial_box)
        elif self.settings.initial_rule != 'none' and self._trackers.last_id < self._first_id:
            try:
                self._targets.start_by_rule(self.settings.initial_rule)
            except InputError as error:
                self.get_logger().info(f'no first target yet: {error}', throttle_duration_sec=10.0)

    def _publish(self, header: Any, identical: bool) -> None:
        targets, chosen = self._trackers.targets, self._targets.chosen_id
        objects = [tracked_object(msg, header, target, len(targets)) for target in targets.values()]
        for one in objects:
            self._results.publish(one)
        self._arrays.publish(
            msg.TrackedObjectArray(
                header=header, objects=objects, run=self._run, chosen_id=chosen, identical_image=identical
            )
        )
        self._action.report(objects)

    def _annotate(self, header: Any, frame: Frame) -> None:
        if wanted := [one for one in (self._annotated, self._compressed) if one.get_subscription_count()]:
            image = canvas(frame)
            for line, target in enumerate(self._trackers.targets.values()):
                draw_estimate(image, target.estimate, f'{target.id} {target.label}'.strip(), line)
            for publisher in wanted:
                publisher.publish(image_message(image, header, publisher is self._compressed))

    def _take_detections(self, message: Any) -> None:
        self._targets.detected = stamp_of(message.header.stamp), list(map(detection_of, message.detections))

    def _hand_to_planner(self, in_charge: bool) -> None:
        """Say whether targets are a planner's to start. Then neither a detector nor a parameter starts one."""
        self._planner_in_charge = in_charge
        self._planned.publish(Bool(data=in_charge))

    def _init_target(self, request: Any, response: Any) -> str:
        box, stamp, label = box_of(request.box), stamp_of(request.stamp), request.label
        if request.rule and any(box):
            raise InputError('give a box or a rule, not both')
        if request.among and request.keep_others and self._planner_in_charge:
            raise InputError('a planner is in charge, so no detection is added')
        if request.rule:
            found, stamp = self._targets.choose(request.rule, list(map(detection_of, request.among)) or None, stamp)
            box, label = found.box, label or found.label
        response.id = self._targets.start(box, stamp, label, request.keep_others, request.automatic)
        self._note_choice(response.id)
        return f'following {box} as target {response.id}'

    def _load_target(self, request: Any, response: Any) -> str:
        response.id = self._targets.load(request.path, keep_others=request.keep_others)
        self._note_choice(response.id)
        return f'searching for target {response.id}'

    def _note_choice(self, identity: int) -> None:
        if self._planner_in_charge and identity == self._targets.chosen_id:
            self._hand_to_planner(False)

    def _save_target(self, request: Any, response: Any) -> str:
        target = self._trackers.target(request.id or max(self._trackers.targets, default=0))
        save_target(target.tracker, path := check_remote_path(request.path), target.label)
        return f'saved target {target.id} to {path}'

    def _clear_target(self, request: Any, response: Any) -> str:
        cleared = [request.id] if request.id else list(self._trackers.targets)
        for identity in cleared:
            self._trackers.remove(identity)
        return f'cleared {len(cleared)} target(s)'

    def _statuses(self) -> Iterator[DiagnosticStatus]:
        name = self.get_fully_qualified_name()
        if self._depth.flowing:
            level = DiagnosticStatus.WARN if self._depth.fault else DiagnosticStatus.OK
            yield diagnostic_status(f'{name}: depth', level, self._depth.fault or 'matched to the images', {})
        for target in self._trackers.targets.values():
            yield _status_of(name, target)


def _status_of(node_name: str, target: Target[Any]) -> DiagnosticStatus:
    _, confidence, state, learning = target.estimate
    values = {'label': target.label, 'confidence': confidence, 'time (s)': target.seconds, **learning_values(learning)}
    level = DiagnosticStatus.OK if state is State.TRACKING else DiagnosticStatus.WARN
    return diagnostic_status(f'{node_name}: target {target.id}', level, state.name, values)


def _warm_up(method: str, logger: Any) -> None:
    with on_compiling(lambda: logger.info(f'compiling the kernels of {method}, which can take a minute')):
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
