"""A camera and a listener for the tracker node, on real rclpy and DDS."""

import itertools
import os
from importlib import import_module

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from footage import START, picture
from visual_trackers import Box, msg, srv
from visual_trackers.core.detection import Detection
from visual_trackers.media.messages import box_message, stamp_of
from visual_trackers.ros.harness.local import Client
from visual_trackers.ros.lifecycle.managed import ManagedNode
from visual_trackers.ros.topics.conversion import image_message, time_message
from visual_trackers.ros.topics.handover import Handover, HandoverSettings
from visual_trackers.ros.tracker_node import TrackerNode

FRAME_PERIOD = 33_000_000
_numbers = itertools.count()


def import_vision():
    pytest.importorskip('vision_msgs')
    return import_module('visual_trackers.ros.topics.vision')


class Rig(Client):
    """Everything is in a namespace of its own, so that tests do not hear each other."""

    def __init__(self):
        self.namespace = f'/test_{os.getpid()}_{next(_numbers)}'
        super().__init__('rig', self.namespace)
        self.results = self.collect(msg.TrackedObject, 'tracker/tracked_object')
        self.arrays = self.collect(msg.TrackedObjectArray, 'tracker/tracked_objects')
        self.reports = self.collect(DiagnosticArray, '/diagnostics')
        self.camera = None
        self.frame_id = 'eye'
        self.stamp = 1_700_000_000 * 10**9

    def add(self, node_type, start=True, **parameters):
        """Run a node on this rig's executor."""
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = node_type(context=self.context, namespace=self.namespace, parameter_overrides=overrides)
        self.executor.add_node(node)
        assert not start or node.start()
        return node

    def add_tracker(self, **parameters):
        node = self.add(TrackerNode, **parameters)
        self.open_camera()
        return node

    def open_camera(self, qos=5, kind=Image, topic='image'):
        self.camera = self.publisher(kind, topic, qos)

    def settle(self, seconds=0.05):
        self.wait(lambda: False, seconds)

    def header(self, advance=True):
        header = Header(stamp=time_message(self.stamp + FRAME_PERIOD), frame_id=self.frame_id)
        self.stamp += FRAME_PERIOD * advance
        return header

    def publisher(self, kind, topic, qos=5):
        publisher = self.node.create_publisher(kind, topic, qos)
        assert self.wait(publisher.get_subscription_count, 60)
        self.settle(0.1)
        return publisher

    def show(self, image, answers=0, pause=0.05):
        """Publish pixels or a message, and return the results for it."""
        message = image_message(image, Header()) if hasattr(image, 'shape') else image
        message.header = self.last_header = self.header()
        before = len(self.results)
        self.camera.publish(message)
        if not answers:
            self.settle(pause)

        def mine():
            return [one for one in self.results[before:] if stamp_of(one.header.stamp) == self.stamp]

        assert self.wait(lambda: len(mine()) >= answers, 10)
        return mine()

    def show_live(self, image, answers=1):
        """Show pixels as a live camera would: stamped now, and with a little noise."""
        self.stamp = self.node.get_clock().now().nanoseconds - FRAME_PERIOD
        noisy = image.copy()
        noisy[0] = np.random.default_rng(next(_numbers)).integers(90, 110, noisy[0].shape)
        results = self.show(noisy, answers)
        self.settle(0.02)
        return results

    def diagnosed(self, node, text, meanwhile=lambda: None):
        """Wait for a node's entry in /diagnostics to be no longer OK, and to hold a text."""
        self.reports.clear()

        def found():
            meanwhile()
            statuses = [one for report in self.reports for one in report.status if one.level != one.OK]
            return any(one.name.startswith(f'{self.namespace}/{node}:') and text in one.message for one in statuses)

        return self.wait(found, 6)

    def init(self, box=START, **fields):
        return self.call(srv.InitTarget, 'tracker/init_target', box=box_message(msg, Box(*box)), **fields)

    def start_target(self, image=None, box=START):
        """Repeat the first image until the node has it and takes the box."""
        for _ in range(50):
            self.show(picture(box) if image is None else image)
            if (answer := self.init(box)).success:
                assert self.wait(lambda: self.node.count_publishers('tracker/tracked_object'), 10)
                return answer.id
        raise AssertionError(answer.message)

    def change(self, transition, node='tracker'):
        identity = (
            transition if isinstance(transition, int) else getattr(Transition, f'TRANSITION_{transition.upper()}')
        )
        return self.call(ChangeState, f'{node}/change_state', transition=Transition(id=identity)).success

    def state(self, node='tracker'):
        return self.call(GetState, f'{node}/get_state', 120).current_state.label

    def set(self, name, value, node='tracker'):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f'{node}/set_parameters', parameters=[change]).results[0]


class Detecting(ManagedNode):
    """Hands over what a test offers, as the bridge and the detector do."""

    def __init__(self, **options):
        super().__init__('detecting', {'': HandoverSettings}, **options)

    def activate(self):
        self.handover = Handover(self)


def offer(rig, node, *boxes, show=True, scores=(0.9, 0.9)):
    for _ in range(5):
        if show:
            rig.show(picture())
        node.handover.offer(rig.last_header, [Detection(box, score, 'mug') for box, score in zip(boxes, scores)])
        rig.settle(0.02)
    return [one.id for one in rig.arrays[-1].objects], rig.arrays[-1].chosen_id
