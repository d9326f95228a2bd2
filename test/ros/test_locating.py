from importlib import import_module
from importlib.util import find_spec

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, TransformStamped, Vector3Stamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from footage import picture
from rig import FRAME_PERIOD
from visual_trackers import Box, msg, srv
from visual_trackers.media.messages import stamp_of
from visual_trackers.ros.locator_node import LocatorNode
from visual_trackers.ros.topics.conversion import image_message

# START's centre is 36 px left of this camera's axis and 20 px above it.
INFO = CameraInfo(width=320, height=240, k=np.array([200, 0, 159.5, 0, 200, 119.5, 0, 0, 1]))
RAY = np.array([-0.18, -0.1, 1])


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def locate(rig, info=INFO, **parameters):
    rig.add_tracker()
    rig.add(LocatorNode, **parameters)
    poses = rig.collect(PoseStamped, 'locator/pose')
    rig.publisher(CameraInfo, 'camera_info').publish(info)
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


def depth_image(header, target=3.0, size=(320, 240)):
    metres = np.full(size[::-1], 8.0, np.float32)
    metres[82:118, 106:142] = target
    return Image(
        header=header, width=size[0], height=size[1], encoding='32FC1', step=4 * size[0], data=metres.tobytes()
    )


def with_depth(rig, **options):
    poses = locate(rig, **options)
    camera = rig.publisher(Image, 'depth')
    rig.settle(0.3)
    return poses, camera


@pytest.mark.parametrize('late', [6, 20])
def test_late_depth_gives_each_image_its_own_range(rig, late):
    poses, camera = with_depth(rig)
    headers = []
    for index in range(40):
        rig.show(picture(), 1)
        headers.append(rig.last_header)
        if index >= late:
            camera.publish(depth_image(headers[index - late], 2 + (index - late) / 10))
        rig.settle(0.01)
    assert rig.wait(lambda: len(poses) == 40 - late, 5)
    assert [one.header for one in poses] == headers[:-late]
    assert [one.pose.position.z for one in poses] == pytest.approx(2 + np.arange(40 - late) / 10)


@pytest.mark.parametrize(
    ('make', 'cause'),
    [
        (lambda header: depth_image(header, np.nan), 'returns no depth'),
        (lambda header: depth_image(header, -np.inf), 'too close'),
        (lambda header: depth_image(header, size=(320, 180)), 'another shape'),
        (lambda header: depth_image(Header(stamp=header.stamp, frame_id='infrared')), "its frame is 'infrared'"),
        (lambda header: depth_image(Header(frame_id='eye')), 'zero'),
    ],
)
def test_depth_that_cannot_be_trusted_gives_a_cause_and_no_pose(rig, make, cause):
    poses, camera = with_depth(rig)
    assert rig.diagnosed('locator', cause, lambda: rig.show(picture(), 1) and camera.publish(make(rig.last_header)))
    assert poses == []


def test_zero_stamps_on_both_cameras_give_no_pose(rig):
    poses, camera = with_depth(rig)

    def play():
        rig.stamp = -FRAME_PERIOD
        camera.publish(depth_image(Header(frame_id='eye')))
        rig.show(picture(), 1)

    assert rig.diagnosed('locator', 'zero', play)
    assert poses == []


@pytest.mark.parametrize(
    ('fields', 'cause'),
    [({'height': 180}, 'another shape'), ({'height': 240, 'header': Header(frame_id='other')}, "frame 'other'")],
)
def test_the_calibration_of_another_camera_is_refused(rig, fields, cause):
    poses = locate(rig, CameraInfo(width=320, k=INFO.k, **fields), object_height=1.0)
    bearings = rig.collect(Vector3Stamped, 'locator/bearing')
    assert rig.diagnosed('locator', cause, lambda: rig.show(picture(), 1))
    assert poses == bearings == []


def test_when_depth_stops_the_marker_stays_and_diagnostics_say_why(rig):
    poses, camera = with_depth(rig)
    markers = rig.collect(MarkerArray, 'locator/markers')
    rig.settle(0.2)
    rig.show(picture(), 1)
    camera.publish(depth_image(rig.last_header))
    assert rig.diagnosed('locator', f'no Image arrives on {rig.namespace}/depth', lambda: rig.show(picture(), 1))
    assert rig.wait(lambda: rig.show(picture(), 1) and markers[-1].markers[2].action == Marker.DELETE, 5)
    assert len(poses) == 1 < len(markers)
    assert [one.markers[0].points[1].z for one in markers] == pytest.approx([3] * len(markers), abs=0.02)


def test_compressed_depth_gives_a_pose(rig):
    rig.add_tracker()
    remapping = ['--ros-args', '-r', 'depth:=depth/compressedDepth']
    rig.executor.add_node(node := LocatorNode(context=rig.context, namespace=rig.namespace, cli_args=remapping))
    assert node.start()
    poses, camera = rig.collect(PoseStamped, 'locator/pose'), rig.publisher(CompressedImage, 'depth/compressedDepth')
    rig.publisher(CameraInfo, 'camera_info').publish(INFO)
    rig.start_target()
    rig.settle(0.3)
    rig.show(picture(), 1)
    data = bytes(12) + cv2.imencode('.png', np.full((240, 320), 2500, np.uint16))[1].tobytes()
    camera.publish(CompressedImage(header=rig.last_header, format='16UC1; compressedDepth png', data=data))
    assert rig.wait(lambda: poses, 5)
    assert poses[0].pose.position.z == pytest.approx(2.5)


def test_the_pose_stays_with_the_chosen_target(rig):
    poses = locate(rig, object_height=0.5)
    rig.init((200, 120, 60, 60), keep_others=True)
    rig.show(picture(), 2)
    assert rig.call(srv.ClearTarget, 'tracker/clear_target', id=1).success
    assert rig.diagnosed('locator', 'target 1 is gone', lambda: rig.show(picture(), 1))
    assert [one.pose.position.x < 0 for one in poses] == [True]


def test_odometry_markers_and_range_follow_a_moving_target(rig):
    poses, camera = with_depth(rig)
    odometry, ranges = rig.collect(Odometry, 'locator/odometry'), rig.collect(msg.TargetRange, 'locator/range')
    markers = rig.collect(MarkerArray, 'locator/markers')
    for index in range(30):
        camera.publish(depth_image(rig.header(advance=False), 3 + index * FRAME_PERIOD / 1e9))
        rig.show(picture(), 1)
    assert rig.wait(lambda: odometry and odometry[-1].header == rig.last_header == markers[-1].markers[0].header, 5)
    assert xyz(odometry[-1].twist.twist.linear) == pytest.approx(RAY, abs=0.1)
    assert 0.03**2 < odometry[-1].pose.covariance[14] < 0.15**2
    assert (ranges[-1].id, ranges[-1].range) == (
        1,
        pytest.approx(np.linalg.norm(xyz(poses[-1].pose.position)), abs=0.05),
    )
    drawn = {one.ns: one for one in markers[-1].markers if one.action == Marker.ADD}
    assert set(drawn) == {'ray', 'caption', 'position', 'uncertainty', 'velocity', 'trail'}
    assert (drawn['caption'].scale.x > 0, len(drawn['trail'].points) > 5) == (True, True)


class Turning:
    """A robot at (1, 2) that turns at 1 rad/s, with a still target 3 m ahead of where it first looked."""

    def __init__(self, rig, **options):
        messages = pytest.importorskip('tf2_ros') and import_module('tf2_msgs.msg')
        self.rig, self.message = rig, messages.TFMessage
        self.poses, self.camera = with_depth(rig, target_frame=f'odom{rig.namespace}', **options)
        self.tf, self.first = rig.publisher(self.message, '/tf'), rig.stamp

    def transform(self, header):
        half = (stamp_of(header.stamp) - self.first) / 2e9
        moved = TransformStamped(
            header=Header(stamp=header.stamp, frame_id=f'odom{self.rig.namespace}'), child_frame_id='eye'
        )
        moved.transform.translation.x, moved.transform.translation.y = 1.0, 2.0
        turn, plus, minus = (
            moved.transform.rotation,
            (np.cos(half) + np.sin(half)) / 2,
            (np.cos(half) - np.sin(half)) / 2,
        )
        turn.x, turn.y, turn.z, turn.w = -plus, minus, -minus, plus
        self.tf.publish(self.message(transforms=[moved]))

    def show(self, tf=True, depth=True):
        angle = (self.rig.stamp + FRAME_PERIOD - self.first) / 1e9 + np.arctan(-0.18)
        box = Box.around(160 + 200 * np.tan(angle), 120 - 19.7 / np.cos(angle), 48, 40)
        metres = np.full((240, 320), 8000, np.uint16)
        metres[80:120, round(box.x) : round(box.x) + 48] = 3000 * np.cos(angle)
        self.rig.show(picture(box), 1)
        if depth:
            self.camera.publish(image_message(metres, self.rig.last_header))
        if tf:
            self.transform(self.rig.last_header)
        self.rig.settle(0.02)
        return self.rig.last_header


def test_a_still_target_stays_still_in_the_fixed_frame_even_with_late_tf(rig):
    robot = Turning(rig)
    odometry, frames = rig.collect(Odometry, 'locator/odometry'), rig.collect(robot.message, '/tf')
    headers = []
    for _ in range(20):
        headers.append(robot.show(tf=False))
        if len(headers) > 3:
            robot.transform(headers[-4])
    assert rig.wait(lambda: len(robot.poses) == 17, 5)
    assert [one.header.stamp for one in robot.poses] == [one.stamp for one in headers[:17]]
    for pose in robot.poses:
        assert xyz(pose.pose.position) == pytest.approx((3.953, 2.531, 0.295), abs=0.05)
    assert np.linalg.norm(xyz(odometry[-1].twist.twist.linear)) < 0.15
    own = [one for frame in frames for one in frame.transforms if one.child_frame_id == odometry[0].child_frame_id]
    assert xyz(own[-1].transform.translation) == pytest.approx(xyz(robot.poses[-1].pose.position), abs=0.02)


def test_a_gap_in_depth_is_bridged_for_a_moment(rig):
    robot = Turning(rig, bridge_time=0.3)
    last = [robot.show() for _ in range(8)][-1]
    for _ in range(14):
        robot.show(depth=False)
    assert stamp_of(robot.poses[-1].header.stamp) - stamp_of(last.stamp) == 9 * FRAME_PERIOD


def test_missing_tf_is_diagnosed_and_poses_resume_after_time_jumps_back(rig):
    robot = Turning(rig, transform_timeout=0.1, object_height=0.6)
    assert rig.diagnosed('locator', "no transform from 'eye'", lambda: rig.show(picture(), 1))
    assert robot.poses == []
    for back in (0, 100 * 10**9):
        robot.first = rig.stamp = rig.stamp - back
        last = [robot.show() for _ in range(6)][-1]
        assert rig.wait(lambda last=last: robot.poses and robot.poses[-1].header.stamp == last.stamp, 5)


@pytest.mark.skipif(bool(find_spec('tf2_ros')), reason='tf2_ros is installed')
def test_a_target_frame_without_tf2_says_what_to_install(rig, capfd):
    assert not rig.add(LocatorNode, start=False, target_frame='odom').start()
    assert 'tf2-ros-py' in capfd.readouterr().err
