"""The detector node: a fixed camera's images in, detections out, and new objects handed to a tracker node."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from sensor_msgs.msg import Image

from visual_trackers import msg, srv
from visual_trackers.core.errors import InputError
from visual_trackers.core.jit import on_compiling
from visual_trackers.core.parameters import parameter
from visual_trackers.media.detector_file import load_detector, save_detector
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import detection_message, learning_message
from visual_trackers.media.model_file import check_remote_path
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.lifecycle.process import run_nodes
from visual_trackers.ros.topics.camera import Camera, CameraSettings
from visual_trackers.ros.topics.conversion import diagnostic_status, image_message, learning_values
from visual_trackers.ros.topics.handover import Handover, HandoverSettings
from visual_trackers.viz.overlay import canvas, draw_detections

_STRANGE_VIEW = 'not detecting: this is not the view that was learned. Has the camera moved, or is it covered?'


@dataclass(frozen=True)
class DetectorSettings(HandoverSettings, CameraSettings):
    """The model. Detections below `min_score` are not published either."""

    model: str = parameter('', 'A model file from `train-detector`.')
    learn: bool = parameter(True, 'Let `progressive` go on learning.', live=True)
    max_targets: int = 0


class DetectorNode(ManagedNode[DetectorSettings]):
    """While the camera does not show the learned view, it reports that, and neither detects nor learns."""

    def __init__(self, node_name: str = 'detector', **node_options: Any) -> None:
        super().__init__(node_name, {'': DetectorSettings}, **node_options)

    def configure(self) -> None:
        """Load the model, compile its kernels, and create the outputs."""
        if not self.settings.model:
            raise InputError('set `model` to a file from `visual-trackers train-detector`')
        self._detector = load_detector(self.settings.model)
        with on_compiling(lambda: self.get_logger().info('compiling the kernels of the detector')):
            self._detector.warm_up()
        self._detections = self.own_publisher(msg.Detections, '~/detections')
        self._annotated = self.own_publisher(Image, '~/image_annotated', 1)
        self._publish_standard = lambda header, found: None
        with suppress(ImportError):
            from visual_trackers.ros.topics.vision import Detection2DArray, detection_array

            standard = self.own_publisher(Detection2DArray, '~/detections_2d')
            self._publish_standard = lambda header, found: standard.publish(
                detection_array(header, [('', one) for one in found])
            )
        self.own_service(srv.SaveModel, '~/save_model', self._save_model)

    def activate(self) -> None:
        """Start listening to the camera."""
        self._decoder, self._handover = ImageDecoder(), Handover(self)
        Camera(self, self._process, lambda: [self._status()])

    def _process(self, message: Any) -> None:
        frame = self._decoder.decode(message)
        found = [
            one for one in self._detector.detect(frame, self.settings.learn) if one.score >= self.settings.min_score
        ]
        if self._detector.strange_view:
            self.get_logger().warning(_STRANGE_VIEW, throttle_duration_sec=10.0)
            return
        detections = [detection_message(msg, one) for one in found]
        learning = learning_message(msg, self._detector.learning())
        self._detections.publish(msg.Detections(header=message.header, detections=detections, learning_state=learning))
        self._publish_standard(message.header, found)
        if self._annotated.get_subscription_count():
            draw_detections(image := canvas(frame), found)
            self._annotated.publish(image_message(image, message.header))
        # An object on the border is only partly in view, and its box would teach the tracker the wrong shape.
        self._handover.offer(
            message.header, found, lambda box: box.scaled(1.05, 1.05).share_inside(frame.width, frame.height) > 0.999
        )

    def _save_model(self, request: Any, response: Any) -> str:
        save_detector(self._detector, path := check_remote_path(request.path))
        return f'saved the model to {path}'

    def _status(self) -> DiagnosticStatus:
        strange = self._detector.strange_view
        level, text = (DiagnosticStatus.ERROR, _STRANGE_VIEW) if strange else (DiagnosticStatus.OK, 'detecting')
        return diagnostic_status(
            f'{self.get_fully_qualified_name()}: {self._detector.name}',
            level,
            text,
            learning_values(self._detector.learning()),
        )


def main() -> int:
    """Run the node."""
    return run_nodes(DetectorNode)
