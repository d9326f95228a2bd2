"""The `~/track` action, and the ways to start without a box."""

import signal
import subprocess

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Twist
from rclpy.action import ActionClient
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from footage import START, picture
from rig import Detecting, offer
from visual_trackers import State, action, create_tracker, msg, srv
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import box_message, box_of
from visual_trackers.media.target_file import save_target
from visual_trackers.ros.follower_node import FollowerNode
from visual_trackers.ros.harness.local import node_process
from visual_trackers.ros.topics.conversion import image_message
from visual_trackers.ros.tracker_node import TrackerNode

Result = action.Track.Result
BOX = box_message(msg, START)
STRANGER = START.moved(120, 60)


class Planner:
    def __init__(self, rig, **parameters):
        self.rig, self.feedback = rig, []
        rig.add_tracker(**parameters)
        self.client = ActionClient(rig.node, action.Track, 'tracker/track')
        assert rig.wait(lambda: rig.show(picture()) or (rig.arrays and self.client.server_is_ready()), 20)

    def send(self, **fields):
        sent = self.client.send_goal_async(action.Track.Goal(**fields), lambda one: self.feedback.append(one.feedback))
        assert self.rig.wait(sent.done, 10)
        return sent.result()

    def ending(self, goal, meanwhile=lambda: None):
        ended = goal.get_result_async()
        assert self.rig.wait(lambda: (meanwhile(), ended.done())[1], 10)
        result = ended.result().result
        assert (ended.result().status == GoalStatus.STATUS_CANCELED) == (result.reason == Result.CANCELLED)
        return result


def test_cancelling_stops_the_follower_and_nothing_starts_again(rig):
    planner, commands = Planner(rig), rig.collect(Twist, 'cmd_vel')
    rig.add(FollowerNode)
    detector = rig.add(Detecting, forget_after=0.1)
    goal = planner.send(box=BOX, label='mug')
    assert rig.wait(lambda: rig.show_live(picture()) and planner.feedback and commands, 10)
    assert (planner.feedback[-1].tracked_object.label, commands[-1].angular.z > 0) == ('mug', True)
    assert offer(rig, detector, STRANGER) == offer(rig, detector, STRANGER) == ([1], 1)
    goal.cancel_goal_async()
    assert planner.ending(goal).reason == Result.CANCELLED
    assert offer(rig, detector, START) == ([], 1)
    assert commands[-1] == Twist()
    rig.init()
    assert rig.wait(lambda: rig.show_live(picture()) and commands[-1] != Twist(), 5)


def test_a_goal_ends_when_its_target_has_been_lost_too_long(rig):
    planner = Planner(rig)
    goal = planner.send(box=BOX, lost_timeout=0.6)
    for _ in range(15):
        rig.show(picture(), 1)
        rig.settle(0.05)
    result = planner.ending(goal, lambda: rig.show(picture() * 0))
    assert (result.reason, result.id, 'not been seen' in result.message) == (Result.LOST, 1, True)
    assert planner.feedback[-1].tracked_object.state == State.LOST
    assert not rig.show(picture())


@pytest.mark.parametrize(
    ('event', 'reason', 'left'),
    [
        (lambda planner: planner.send(box=BOX), Result.REPLACED, [2]),
        (lambda planner: planner.rig.init(), Result.REPLACED, [2]),
        (lambda planner: planner.rig.call(srv.ClearTarget, 'tracker/clear_target'), Result.CLEARED, []),
        (lambda planner: planner.rig.change('deactivate'), Result.CLEARED, []),
    ],
)
def test_a_goal_ends_with_its_reason(rig, event, reason, left):
    planner = Planner(rig)
    goal = planner.send(box=BOX)
    event(planner)
    assert planner.ending(goal).reason == reason
    assert [one.id for one in rig.show(picture(), len(left))] == left


def test_a_bad_goal_says_why_and_leaves_the_running_one(rig):
    planner = Planner(rig)
    planner.send(box=BOX)
    for fields, cause in (
        ({}, 'exactly one'),
        ({'box': BOX, 'rule': 'nearest'}, 'exactly one'),
        ({'rule': 'neerest'}, "did you mean 'nearest'"),
        ({'path': '/no/such.npz'}, 'such.npz'),
        ({'box': box_message(msg, START.moved(900, 0))}, 'outside'),
        ({'box': BOX, 'lost_timeout': -1.0}, 'lost_timeout'),
    ):
        result = planner.ending(planner.send(**fields))
        assert (result.reason, cause in result.message) == (Result.REFUSED, True), result.message
    assert [one.id for one in rig.show(picture(), 1)] == [1]


def test_a_rule_waits_for_a_detection(rig):
    planner = Planner(rig)
    detector = rig.add(Detecting, max_targets=0)
    result = planner.ending(planner.send(rule='central', lost_timeout=0.2))
    assert (result.reason, result.id, 'neither detections nor depth' in result.message) == (Result.LOST, 0, True)
    planner.send(rule='central')
    assert offer(rig, detector, STRANGER.scaled(2, 2), START) == ([1], 1)
    assert box_of(rig.results[-1].box).iou(START) > 0.9


def test_a_small_detection_in_a_corner_does_not_win_by_its_score(rig):
    rig.add_tracker()
    offer(rig, rig.add(Detecting), START._replace(x=2, y=2, width=20), START, scores=(0.92, 0.9))
    assert box_of(rig.results[-1].box).iou(START) > 0.9


@pytest.mark.parametrize('depth_first', [True, False])
def test_with_depth_alone_it_starts_on_the_nearest_object(rig, depth_first):
    rig.add_tracker(initial_rule='nearest')
    camera, millimetres = rig.publisher(Image, 'depth'), np.full((240, 320), 6000, np.uint16)
    millimetres[80:120, 100:148] = 2000

    def play():
        header = rig.header()
        pairs = [(rig.camera, picture()), (camera, millimetres)]
        for publisher, pixels in pairs[:: -1 if depth_first else 1]:
            publisher.publish(image_message(pixels, header))
            rig.settle(0.005)
        rig.settle(0.04)
        return rig.results and {one.name: one.value for one in rig.results[-1].learning_state.details}.get('range')

    assert rig.wait(play, 10)
    assert box_of(rig.results[-1].box).iou(START) > 0.8
    assert rig.call(srv.ClearTarget, 'tracker/clear_target').success
    play()
    assert not rig.arrays[-1].objects


def test_depth_that_lags_holds_up_no_result_and_is_diagnosed(rig):
    rig.add_tracker()
    rig.start_target()
    camera, headers = rig.publisher(Image, 'depth'), [Header()] * 5

    def play():
        rig.show(picture(), 1)
        headers.append(rig.last_header)
        camera.publish(image_message(np.full((240, 320), 2000, np.uint16), headers[-5]))

    assert rig.diagnosed('tracker', 'depth_tolerance', play)


def test_a_saved_target_is_loaded_at_the_start(rig, tmp_path, capfd):
    (tracker := create_tracker()).init(picture(), START)
    save_target(tracker, tmp_path / 'mug.npz', 'mug')
    rig.add_tracker(initial_target=str(tmp_path / 'mug.npz'))
    assert rig.wait(lambda: any(one.state for one in rig.show(picture(STRANGER))), 10)
    assert (rig.results[-1].label, box_of(rig.results[-1].box).iou(STRANGER) > 0.6) == ('mug', True)
    assert not rig.add(TrackerNode, start=False, initial_target='/no/such.npz').start()
    assert 'such.npz' in capfd.readouterr().err


def test_the_annotated_image_comes_compressed_too(rig):
    rig.add_tracker()
    images = rig.collect(CompressedImage, 'tracker/image_annotated/compressed')
    rig.start_target()
    assert rig.wait(lambda: rig.show(picture()) and images and images[-1].header == rig.last_header, 10)
    blue, green, red = ImageDecoder().decode(images[-1]).to_array()[119, 120].tolist()
    assert (len(images[-1].data) < picture().nbytes / 4, green > max(blue, red) + 50) == (True, True)


def test_a_held_image_outlasts_the_history(rig):
    rig.add_tracker(history_seconds=0.1, history_megabytes=3)
    holds = rig.publisher(Header, 'tracker/hold_image')
    assert rig.wait(lambda: rig.show(picture()) or rig.arrays, 10)
    holds.publish(drawn_on := rig.last_header)
    for index in range(1, 40):
        rig.show(picture(box := START.moved(3 * index, index)), pause=0.02)
    assert rig.init(stamp=drawn_on.stamp).success
    assert box_of(rig.show(picture(box), 1)[0].box).iou(box) > 0.7
    assert 'too old' in rig.init(stamp=drawn_on.stamp).message


def test_a_planner_hears_that_the_tracker_has_ended(rig):
    client, feedback = ActionClient(rig.node, action.Track, 'tracker/track'), []
    with node_process(
        'tracker_node', {'tracker': 'csk'}, 200, [f'__ns:={rig.namespace}'], stderr=subprocess.PIPE
    ) as node:
        rig.open_camera()
        assert rig.wait(lambda: rig.show(picture()) or (rig.arrays and client.server_is_ready()), 60)
        sent = client.send_goal_async(action.Track.Goal(box=BOX), feedback.append)
        assert rig.wait(sent.done, 10)
        ended = sent.result().get_result_async()
        assert rig.wait(lambda: rig.show(picture()) and len(feedback) > 2, 10)
        node.send_signal(signal.SIGTERM)
        assert rig.wait(ended.done, 10)
        assert b'never awaited' not in node.communicate(timeout=20)[1]
    assert (ended.result().result.reason, node.returncode) == (Result.CLEARED, 0)
