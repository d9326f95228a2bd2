import cv2
import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Vector3Stamped
from sensor_msgs.msg import CameraInfo, CompressedImage, Image
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from footage import picture
from rig import FRAME_PERIOD
from visual_trackers import srv
from visual_trackers.ros.locator_node import LocatorNode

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
    assert len(poses) == 1 < len(markers)
    assert [one.markers[0].points[1].z for one in markers] == pytest.approx([3] * len(markers), abs=0.02)
    assert markers[-1].markers[2].action == Marker.DELETE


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
