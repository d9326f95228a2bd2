import os
import signal
import time

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rosgraph_msgs.msg import Clock

from footage import START, picture
from rig import FRAME_PERIOD
from visual_trackers import Box, State, msg, srv
from visual_trackers.media.messages import box_message
from visual_trackers.ros.follower_node import FollowerNode
from visual_trackers.ros.harness.local import node_process
from visual_trackers.ros.topics.conversion import time_message

CENTRED = Box.around(160, 120, 48, 40)
RIGHT = Box(200, 120, 60, 60)


def following(rig, box=START, **parameters):
    commands = rig.collect(Twist, 'cmd_vel')
    tracker = rig.add_tracker()
    rig.add(FollowerNode, **parameters)
    rig.start_target(box=box)
    return commands, tracker


def latest(rig, commands, image, count=3, answers=1):
    for _ in range(count):
        rig.show_live(image, answers)
    return commands[-1]


def test_the_follower_keeps_a_pan_tilt_camera_on_target_and_stops(rig):
    rig.add_tracker()
    rig.add(FollowerNode, tilt=True, stale_after=1.0)
    commands, corner, errors = rig.collect(Twist, 'cmd_vel'), np.array([40.0, 60.0]), []

    def look(target):
        """Show the part of a larger scene that the head points at, and turn the head for 1/30 s."""
        count = len(commands)
        view = cv2.getRectSubPix(picture(target, size=(960, 540)), (320, 240), np.add(corner, (159.5, 119.5)))
        rig.stamp = rig.node.get_clock().now().nanoseconds
        rig.show(view, 1)
        rig.wait(lambda: len(commands) > count, 1)
        corner[:] += np.array([-commands[-1].angular.z, commands[-1].angular.y]) * 320 / 30

    rig.start_target(picture(START.moved(*corner), size=(960, 540))[60:300, 40:360])
    for index in range(150):
        look(target := START.moved(40 + 3 * index, 60 + index))
        errors.append(np.hypot(*(target.centre - corner - (160, 120))))
    assert corner[0] > 350
    assert max(errors[40:]) < 36
    for _ in range(4):
        look(None)
    assert commands[-1] == Twist()
    for _ in range(7):  # A find is on probation for up to five frames.
        look(target)
    assert commands[-1] != Twist()
    assert rig.wait(lambda: commands[-1] == Twist(), 3)


def test_the_follower_ignores_old_results_and_stops_when_deactivated(rig, capfd):
    rig.add_tracker()
    rig.add(FollowerNode, stamped=True, stale_after=5.0)
    commands = rig.collect(TwistStamped, 'cmd_vel')
    rig.start_target()
    rig.show(picture(), 1)
    rig.settle()
    assert (commands, 'not driving' in capfd.readouterr().err) == ([], True)
    rig.stamp = rig.node.get_clock().now().nanoseconds
    rig.show(picture(), 1)
    assert rig.wait(lambda: commands and commands[-1].twist.angular.z > 0, 5)
    assert rig.change('deactivate', 'follower')
    assert rig.wait(lambda: commands[-1].twist == Twist(), 1)


def test_it_stays_with_its_target_until_another_is_chosen(rig):
    commands, _ = following(rig)
    rig.init(RIGHT, keep_others=True)
    assert latest(rig, commands, picture(), answers=2).angular.z > 0
    assert rig.call(srv.ClearTarget, 'tracker/clear_target', id=1).success
    assert latest(rig, commands, picture()) == Twist()
    assert rig.diagnosed('follower', 'target 1 is gone', lambda: rig.show_live(picture()))
    rig.init(RIGHT, automatic=True)
    assert latest(rig, commands, picture()) == Twist()
    assert all(one.angular.z >= 0 for one in commands)
    rig.init(RIGHT)
    assert latest(rig, commands, picture()).angular.z < 0


def restart(rig, tracker):
    rig.executor.remove_node(tracker)
    tracker.destroy_node()
    rig.add_tracker()


def test_a_restarted_trackers_target_inherits_no_distance(rig):
    commands, tracker = following(rig, CENTRED.scaled(2, 2))
    latest(rig, commands, picture(CENTRED.scaled(2, 2)))
    restart(rig, tracker)
    assert rig.start_target(box=CENTRED) == 1
    commands.clear()
    latest(rig, commands, picture(CENTRED), 6)
    assert max(abs(one.linear.x) for one in commands) < 0.03


def test_a_fixed_id_does_not_carry_over_to_a_restarted_tracker(rig):
    commands, tracker = following(rig, target_id=2)
    rig.init(RIGHT, keep_others=True)
    assert latest(rig, commands, picture(), answers=2).angular.z < 0
    restart(rig, tracker)
    rig.start_target()
    rig.init(RIGHT, keep_others=True)
    assert latest(rig, commands, picture(), answers=2) == Twist()


def test_a_crop_does_not_move_the_robot(rig):
    commands, _ = following(rig, CENTRED)
    latest(rig, commands, picture(CENTRED))
    latest(rig, commands, picture(CENTRED)[30:210], 10)
    assert rig.results[-1].state == State.TRACKING
    assert max(abs(one.linear.x) for one in commands) < 0.04


def seconds_to_stop(commands, show):
    started = time.monotonic()
    while not (commands and commands[-1] == Twist()) and time.monotonic() - started < 3:
        show()
    assert commands[0].angular.z > 0
    return time.monotonic() - started


def show_frozen(rig, image):
    rig.stamp = rig.node.get_clock().now().nanoseconds - FRAME_PERIOD
    rig.show(image, 1)
    rig.settle(0.02)


def test_a_frozen_picture_stops_the_robot_until_it_thaws(rig):
    commands, _ = following(rig)
    assert seconds_to_stop(commands, lambda: show_frozen(rig, picture())) < 1
    stopped = len(commands)
    assert rig.diagnosed('follower', 'frozen', lambda: show_frozen(rig, picture()))
    assert all(one == Twist() for one in commands[stopped:])
    assert latest(rig, commands, picture()).angular.z > 0


def test_a_still_scene_with_a_still_robot_is_no_fault(rig, capfd):
    commands, _ = following(rig, CENTRED)
    for _ in range(50):
        show_frozen(rig, picture(CENTRED))
    assert 'frozen' not in capfd.readouterr().err
    rig.init(RIGHT)
    show_frozen(rig, picture(CENTRED))
    assert commands[-1].angular.z < 0


def test_a_stalled_simulated_clock_stops_the_robot(rig):
    commands, _ = following(rig, use_sim_time=True)
    clock, stalled = rig.publisher(Clock, '/clock'), rig.stamp + FRAME_PERIOD

    def show():
        clock.publish(Clock(clock=time_message(stalled)))
        rig.stamp = stalled - FRAME_PERIOD
        rig.show(picture(START.moved(len(rig.results) % 2, 0)), pause=0.03)

    assert seconds_to_stop(commands, show) < 1
    assert rig.diagnosed('follower', 'do not advance', show)


@pytest.mark.parametrize(
    ('parameters', 'change', 'drives', 'turns'),
    [
        ({}, {}, True, True),
        ({}, {'state': int(State.UNCERTAIN)}, False, True),
        ({'tilt': True}, {}, False, True),
        ({'tilt': True, 'drive_while_tilting': True}, {}, True, True),
        ({}, {'box': box_message(msg, START._replace(x=np.nan))}, False, False),
        ({}, {'box': box_message(msg, START._replace(height=0))}, False, False),
        ({}, {'image_height': 0}, False, False),
    ],
)
def test_it_drives_only_on_a_sure_and_sound_box(rig, parameters, change, drives, turns):
    commands = rig.collect(Twist, 'cmd_vel')
    rig.add(FollowerNode, **parameters)
    tracker = rig.publisher(msg.TrackedObjectArray, 'tracker/tracked_objects')
    near = {'id': 1, 'state': 2, 'box': box_message(msg, START), 'image_width': 320, 'image_height': 240}
    for fields in (near, {**near, 'box': box_message(msg, START.scaled(0.5, 0.5)), **change}):
        results = msg.TrackedObjectArray(objects=[msg.TrackedObject(**fields)], chosen_id=1)
        results.header.stamp = rig.node.get_clock().now().to_msg()
        commands.clear()
        tracker.publish(results)
        assert rig.wait(lambda: commands, 5)
    assert (commands[-1].linear.x > 0, commands[-1].angular.z > 0) == (drives, turns)
    assert drives or turns or commands[-1] == Twist()


@pytest.mark.parametrize('kind', [Twist, TwistStamped, None])
def test_the_command_has_the_subscribers_type_or_else_nav2s(rig, kind):
    rig.add_tracker()
    rig.add(FollowerNode)
    if kind:
        rig.collect(kind, 'cmd_vel')
    rig.start_target()
    rig.settle(0.2)
    rig.show_live(picture())
    nav2 = Twist if os.environ['ROS_DISTRO'] in ('humble', 'jazzy') else TwistStamped
    (publisher,) = rig.node.get_publishers_info_by_topic(f'{rig.namespace}/cmd_vel')
    assert publisher.topic_type == f'geometry_msgs/msg/{(kind or nav2).__name__}'


@pytest.mark.parametrize('number', [signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
def test_a_signal_sends_a_stop(rig, number):
    commands = rig.collect(Twist, 'cmd_vel')
    rig.add_tracker()
    rig.start_target()
    with node_process('follower_node', {'stale_after': 10.0}, 60, [f'__ns:={rig.namespace}']) as follower:
        assert rig.wait(lambda: rig.show_live(picture()) and commands, 30)
        assert commands[-1] != Twist()
        follower.send_signal(number)
        assert rig.wait(lambda: commands[-1] == Twist(), 3)
        assert follower.wait(10) == 0


def publish_result(rig, tracker, box, state=State.TRACKING):
    result = msg.TrackedObject(id=1, state=int(state), box=box_message(msg, box), image_width=320, image_height=240)
    results = msg.TrackedObjectArray(objects=[result] if box.width else [], chosen_id=1)
    results.header.stamp = rig.node.get_clock().now().to_msg()
    tracker.publish(results)
    rig.settle(0.03)
    return results.header


@pytest.mark.parametrize(('identity', 'metres', 'sign'), [(1, 3.0, 1), (1, 1.0, -1), (2, 3.0, 0), (1, np.nan, 0)])
def test_it_holds_a_distance_in_metres_from_its_own_target(rig, identity, metres, sign):
    commands = rig.collect(Twist, 'cmd_vel')
    rig.add(FollowerNode, distance=2.0)
    tracker = rig.publisher(msg.TrackedObjectArray, 'tracker/tracked_objects')
    locator = rig.publisher(msg.TargetRange, 'locator/range')
    for _ in range(8):
        locator.publish(msg.TargetRange(header=publish_result(rig, tracker, CENTRED), id=identity, range=metres))
    assert np.sign(commands[-1].linear.x) == sign


@pytest.mark.parametrize('cleared', [False, True])
def test_it_turns_after_a_target_that_left_the_picture_unless_that_is_cleared(rig, cleared):
    commands = rig.collect(Twist, 'cmd_vel')
    rig.add(FollowerNode, search_time=0.5)
    tracker, leaving = rig.publisher(msg.TrackedObjectArray, 'tracker/tracked_objects'), Box(290, 90, 40, 60)
    assert rig.wait(lambda: publish_result(rig, tracker, leaving) and commands, 5)
    for _ in range(3):
        publish_result(rig, tracker, leaving.scaled(not cleared, 1), State.LOST)
    assert (commands[-1].angular.z < 0) != cleared
    assert rig.wait(lambda: publish_result(rig, tracker, leaving, State.LOST) and commands[-1] == Twist(), 2)
