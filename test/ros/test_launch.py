"""These need the real `ros2 launch`, and skip without it."""

import json
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from geometry_msgs.msg import PointStamped, PoseStamped, Twist
from sensor_msgs.msg import CameraInfo
from visualization_msgs.msg import ImageMarker

from bags import write_bag
from footage import ROOT, START, picture
from rig import import_vision
from simulated import needs_renderer
from visual_trackers import State, msg
from visual_trackers.cli.main import main
from visual_trackers.core.detection import Detection
from visual_trackers.ros.launching.transport import image_transport_environment
from visual_trackers.ros.lifecycle.managed import LATCHED

pytest.importorskip('launch_ros')
pytestmark = pytest.mark.skipif(not shutil.which('ros2'), reason='ros2cli is absent')


@contextmanager
def launched(rig, file, **arguments):
    pairs = [f'{key}:={value}' for key, value in {'namespace': rig.namespace, **arguments}.items()]
    place = ['visual_trackers', file] if isinstance(file, str) else [file]
    command = ['timeout', '--foreground', '-s', 'INT', '180', 'ros2', 'launch', *place, *pairs]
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
    poses, outlines = (
        rig.collect(PoseStamped, 'eye_locator/pose'),
        rig.collect(ImageMarker, 'eye_outlines/image_marker'),
    )
    options = {'clicks': 'true', 'outlines': 'true', 'camera_info': 'info', 'object_height': 1, 'initial_box': START}
    with launched(rig, 'tracker.launch.py', name='eye', **options):
        rig.open_camera()
        rig.publisher(CameraInfo, 'info').publish(
            CameraInfo(width=320, height=240, k=[200.0, 0.0, 160.0, 0.0, 200.0, 120.0, 0.0, 0.0, 1.0])
        )
        assert rig.wait(lambda: rig.show(picture()) or (poses and outlines), 60)
        assert rig.state('eye_clicks') == 'active'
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
        assert rig.wait(lambda: rig.show_live(picture(), 0) and commands, 60)
    assert commands[0].angular.z > 0


def test_follow_launch_takes_detections_and_stops_when_the_launch_is_hung_up(rig):
    vision = import_vision()
    commands = rig.collect(Twist, 'cmd_vel')
    with launched(rig, 'follow.launch.py', detections='seen') as launch:
        rig.open_camera()
        detector = rig.publisher(vision.Detection2DArray, 'seen')

        def play():
            rig.show_live(picture(), 0)
            detector.publish(vision.detection_array(rig.last_header, [('', Detection(START, 0.9, 'mug'))]))
            return commands

        assert rig.wait(play, 60)
        launch.send_signal(signal.SIGHUP)
        assert rig.wait(lambda: play()[-1] == Twist() and not rig.camera.get_subscription_count(), 10)


PARENT = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace
from visual_trackers.ros.launching.transport import shared_file

def generate_launch_description():
    file = str(shared_file('launch/tracker.launch.py'))
    both = [
        IncludeLaunchDescription(file, launch_arguments=[('name', name), ('camera_info', 'info')])
        for name in ('front', 'rear')
    ]
    pushed = GroupAction([PushRosNamespace(LaunchConfiguration('namespace')), *both])
    return LaunchDescription([DeclareLaunchArgument('namespace'), pushed])
"""


def test_two_trackers_in_a_parents_namespace_keep_their_poses_apart(rig, tmp_path):
    (tmp_path / 'parent.launch.py').write_text(PARENT)
    topics = [f'{rig.namespace}/{name}_locator/pose' for name in ('front', 'rear')]
    with launched(rig, tmp_path / 'parent.launch.py'):
        assert rig.wait(lambda: list(map(rig.node.count_publishers, topics)) == [1, 1], 60)


@pytest.mark.parametrize('file', sorted(path.name for path in (ROOT / 'launch').glob('*.py')))
def test_the_launch_process_needs_nothing_from_pip(file, tmp_path):
    program = f'import runpy, sys; runpy.run_path("{ROOT}/launch/{file}"); print(*sys.modules)'
    loaded = subprocess.check_output([sys.executable, '-c', program], cwd=tmp_path, text=True).split()
    assert not {'av', 'mcap', 'numba', 'rosbags'} & set(loaded)


@pytest.mark.parametrize('labelled', [range(60), range(7, 60, 4)], ids=['every frame', 'sparse and late'])
def test_replay_launch_scores_as_evaluate_does(rig, tmp_path, labelled):
    boxes = [None if 25 <= index < 35 else START.moved(2.1 * index, index) for index in range(60)]
    write_bag(tmp_path / 'bag', list(map(picture, boxes)))
    rows = [f'{index + 1},{boxes[index] or ",,,"}\n' for index in labelled]
    (labels := tmp_path / 'labels.csv').write_text('frame,x,y,width,height\n' + ''.join(rows))
    options = {'source': tmp_path / 'bag', 'labels': labels, 'out': tmp_path / 'out.json', 'speed': 0.4}
    with launched(rig, 'replay.launch.py', **options) as launch:
        assert launch.wait(150) == 0
    assert main(['evaluate', str(tmp_path / 'bag'), '--labels', str(labels), '--report', str(tmp_path / 'report')]) == 0
    live = json.loads((tmp_path / 'out.json').read_text())['overall']['tracker']
    offline = json.loads((tmp_path / 'report/results.json').read_text())['overall']['fusion']
    assert live['auc'] > 0.7
    for name in ('auc', 'recall', 'precision', 'false_claims', 'frames_to_recover'):
        assert live[name] == pytest.approx(offline[name], abs=1e-4)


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


@needs_renderer
def test_simulate_launch(rig):
    pytest.importorskip('tf2_ros')
    poses, truths = rig.collect(PoseStamped, 'locator/pose'), rig.collect(PointStamped, 'simulator/person')
    with launched(rig, 'simulate.launch.py', seed=1):
        assert rig.wait(lambda: len(poses) > 70, 120)
    place, truth = poses[70].pose.position, next(one.point for one in truths if one.header == poses[70].header)
    assert (place.x, place.y) == pytest.approx((truth.x, truth.y), abs=0.15)
    assert truth.x > truths[0].point.x + 1


def test_one_include_tunes_the_nodes_that_follow_it(rig, tmp_path):
    (own := tmp_path / 'own.launch.yaml').write_text(
        'launch:\n'
        '- include: {file: $(find-pkg-share visual_trackers)/launch/fast_images.launch.py}\n'
        f'- executable: {{cmd: env > {tmp_path}/seen, shell: true}}\n'
    )
    with launched(rig, own) as launch:
        launch.wait(60)
    seen = (tmp_path / 'seen').read_text()
    ((variable, profile),) = image_transport_environment().items()
    assert ('MALLOC_MMAP_THRESHOLD_=' in seen, f'{variable}={profile}\n' in seen) == (True, True)
