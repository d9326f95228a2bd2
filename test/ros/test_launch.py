"""These need the real `ros2 launch`, and skip without it."""

import json
import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from geometry_msgs.msg import PoseStamped, Twist
from sensor_msgs.msg import CameraInfo
from visualization_msgs.msg import ImageMarker

from bags import write_bag
from footage import ROOT, START, drift, picture
from visual_trackers import State, msg
from visual_trackers.ros.topics.camera import LATCHED

pytest.importorskip('launch_ros')
pytestmark = pytest.mark.skipif(not shutil.which('ros2'), reason='ros2cli is absent')


@contextmanager
def launched(rig, file, **arguments):
    pairs = [f'{key}:={value}' for key, value in {'namespace': rig.namespace, **arguments}.items()]
    command = ['timeout', '--foreground', '-s', 'INT', '180', 'ros2', 'launch', 'visual_trackers', file, *pairs]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as launch:
        try:
            yield launch
        finally:
            launch.send_signal(signal.SIGINT)


def test_tracker_launch(rig):
    with launched(rig, 'tracker.launch.py', topic='eye/raw', params_file=ROOT / 'config/csk.yaml'):
        rig.open_camera(topic='eye/raw')
        rig.start_target()
        assert rig.show(picture(), 1)[0].tracker == 'csk'


def test_demo_launch(rig):
    with launched(rig, 'demo.launch.py', tracker='kcf'):
        assert rig.wait(lambda: len(rig.results) > 40, 120)
    assert {(one.tracker, one.state) for one in rig.results[:40]} == {('kcf', State.TRACKING)}


def test_tracker_launch_with_its_companions(rig):
    poses, outlines = rig.collect(PoseStamped, 'locator/pose'), rig.collect(ImageMarker, 'outlines/image_marker')
    options = {'clicks': 'true', 'outlines': 'true', 'camera_info': 'info', 'object_height': 1, 'initial_box': START}
    with launched(rig, 'tracker.launch.py', name='eye', **options):
        rig.open_camera()
        rig.publisher(CameraInfo, 'info').publish(
            CameraInfo(width=320, height=240, k=[200.0, 0, 160, 0, 200, 120, 0, 0, 1])
        )
        assert rig.wait(lambda: rig.show(picture()) or (poses and outlines), 60)
        assert rig.state('clicks') == 'active'
    assert poses[0].pose.position.z == pytest.approx(5, rel=0.05)


def test_side_by_side_launch(rig):
    heard = {name: rig.collect(msg.TrackedObject, f'{name}/tracked_object') for name in ('csk', 'fusion')}
    with launched(rig, 'side_by_side.launch.py', trackers='csk,fusion', initial_box=START):
        rig.open_camera()
        assert rig.wait(lambda: rig.show(picture()) or all(heard.values()), 120)
    assert [results[0].tracker for results in heard.values()] == list(heard)


def test_follow_launch(rig):
    commands = rig.collect(Twist, 'base/cmd')
    with launched(rig, 'follow.launch.py', cmd_vel='base/cmd', initial_box=START):
        rig.open_camera()
        for _ in range(600):
            rig.stamp = rig.node.get_clock().now().nanoseconds
            if rig.show(picture()) and commands:
                break
    assert commands[0].angular.z > 0


def test_replay_launch(rig, tmp_path):
    images, boxes = drift(40)
    write_bag(tmp_path / 'bag', images)
    (tmp_path / 'labels.txt').write_text(''.join(f'{box.moved(1, 1)}\n' for box in boxes))
    with launched(
        rig, 'replay.launch.py', source=tmp_path / 'bag', labels=tmp_path / 'labels.txt', out=tmp_path / 'out.json'
    ) as launch:
        assert launch.wait(150) == 0
    assert json.loads((tmp_path / 'out.json').read_text())['overall']['tracker']['auc'] > 0.8


def test_count_launch(rig, street):
    counts = rig.collect(msg.LineCount, 'counter/count', LATCHED)
    with launched(
        rig, 'count.launch.py', source=street / 'frames', model=street / 'two_view.npz', line='130,140,130,0'
    ) as launch:
        assert rig.wait(lambda: launch.poll() is not None, 150)
    assert (counts[-1].forward, counts[-1].backward) == (8, 0)


@pytest.mark.parametrize('_launch', range(20))
def test_every_launch_reaches_active(rig, _launch):
    with launched(rig, 'tracker.launch.py'):
        assert rig.state() == 'active'
