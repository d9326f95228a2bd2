import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped, Vector3Stamped
from sensor_msgs.msg import CameraInfo, Image
from visualization_msgs.msg import ImageMarker, Marker, MarkerArray

import street as scene
from footage import START, picture
from visual_trackers import msg, srv
from visual_trackers.media.detector_file import load_detector
from visual_trackers.media.scene import texture
from visual_trackers.ros.counter_node import CounterNode
from visual_trackers.ros.detector_node import DetectorNode
from visual_trackers.ros.follower_node import FollowerNode
from visual_trackers.ros.locator_node import LocatorNode
from visual_trackers.ros.outline_node import OutlineNode
from visual_trackers.ros.topics.camera import LATCHED

# START's centre is 36 px left of this camera's axis and 20 px above it.
INFO = CameraInfo(width=320, height=240, k=[200.0, 0, 159.5, 0, 200, 119.5, 0, 0, 1])
RAY = np.array([-0.18, -0.1, 1])


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def locate(rig, **parameters):
    rig.add_tracker()
    rig.add(LocatorNode, **parameters)
    poses = rig.collect(PoseStamped, 'locator/pose')
    rig.publisher(CameraInfo, 'camera_info').publish(INFO)
    rig.start_target()
    return poses


def test_a_known_height_gives_a_pose_and_loss_gives_none(rig):
    poses = locate(rig, object_height=0.5)
    bearings, markers = rig.collect(Vector3Stamped, 'locator/bearing'), rig.collect(MarkerArray, 'locator/markers')
    rig.show(picture(), 1)
    assert rig.wait(lambda: poses and bearings and markers, 5)
    assert poses[0].header == bearings[0].header == rig.last_header
    assert xyz(bearings[0].vector) == pytest.approx(RAY / np.linalg.norm(RAY), abs=0.003)
    assert xyz(poses[0].pose.position) == pytest.approx(2.5 * RAY, abs=0.05)
    turn = poses[0].pose.orientation
    axes = cv2.Rodrigues(xyz(turn) / np.linalg.norm(xyz(turn)) * 2 * np.arccos(turn.w))[0]
    assert pytest.approx(np.array([[-0.177, 0, 0.984], [0, -1, 0]]), abs=0.005) == axes[:, [0, 2]].T
    for _ in range(6):
        rig.show(picture() * 0, 1)
    rig.settle()
    assert len(poses) == len(bearings) == sum(one.state > 0 for one in rig.results) < 4
    assert markers[-1].markers[0].action == Marker.DELETEALL


@pytest.mark.parametrize(('encoding', 'kind', 'unit'), [('16UC1', '<u2', 1000), ('32FC1', '>f4', 1)])
@pytest.mark.parametrize('depth_first', [True, False])
def test_depth_gives_a_pose_whichever_arrives_first(rig, encoding, kind, unit, depth_first):
    poses = locate(rig)
    camera = rig.publisher(Image, 'depth')
    rig.settle(0.3)
    metres = np.full((120, 160), 5.0)
    metres[42:58, 55:69], metres[::3] = 1.5, 0
    data = (metres * unit).astype(kind)
    depth = Image(
        width=160, height=120, encoding=encoding, is_bigendian=kind[0] == '>', step=data.strides[0], data=data.tobytes()
    )
    if depth_first:
        depth.header = rig.header(advance=False)
        camera.publish(depth)
        rig.settle()
    rig.show(picture(), 1)
    if not depth_first:
        rig.settle()
        depth.header = rig.last_header
        camera.publish(depth)
    assert rig.wait(lambda: poses, 5)
    assert xyz(poses[0].pose.position) == pytest.approx(1.5 * RAY, abs=0.01)


def test_outlines_hold_every_target_of_an_image(rig):
    rig.add_tracker()
    rig.add(OutlineNode)
    markers = rig.collect(ImageMarker, 'outlines/image_marker')
    rig.start_target()
    rig.init((200, 120, 60, 60), keep_others=True)
    rig.show(picture(), 2)
    assert rig.wait(lambda: markers, 5)
    assert (len(markers), len(markers[0].points), markers[0].header) == (1, 16, rig.last_header)
    assert xyz(markers[0].points[3]) == pytest.approx((148, 120, 0), abs=1)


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
    for _ in range(3):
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


@pytest.mark.parametrize('method', ['two_view', 'progressive'])
def test_detector_tracker_and_counter_count_the_street(rig, street, tmp_path, method, capfd):
    rig.add_tracker(**{'fusion.search_windows': 0})
    rig.add(DetectorNode, model=str(street / f'{method}.npz'), max_targets=20, forget_after=0.3)
    rig.add(CounterNode, line='130,140,130,0')
    counts, found = (
        rig.collect(msg.LineCount, 'counter/count', LATCHED),
        rig.collect(msg.Detections, 'detector/detections'),
    )
    frames = range(20, scene.FRAMES)
    for index in frames:
        rig.show(scene.image(index), pause=0.01)
        assert rig.wait(lambda: found and found[-1].header == rig.last_header, 5)
        for _ in range(60):
            rig.executor.spin_once(timeout_sec=0)
    rig.settle()
    before = {seed for one, seed in scene.objects(frames[0]) if one.box.centre[0] > 130}
    after = {seed for index in frames for one, seed in scene.objects(index) if one.box.centre[0] > 135}
    assert (counts[-1].forward, counts[-1].backward) == (len(after - before), 0)
    assert rig.call(srv.SaveModel, 'detector/save_model', path=str(tmp_path / 'model')).success
    assert load_detector(tmp_path / 'model').name == method
    rig.show(texture(240, 140, 12, seed=51))
    assert rig.wait(lambda: 'camera moved' in capfd.readouterr().err, 5)
