"""These need the real `ros2 launch`, and skip without it."""

import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest

from footage import ROOT, picture
from visual_trackers import State

pytest.importorskip('launch_ros')
pytestmark = pytest.mark.skipif(not shutil.which('ros2'), reason='ros2cli is absent')


@contextmanager
def launched(rig, name, **arguments):
    pairs = [f'{key}:={value}' for key, value in {'namespace': rig.namespace, **arguments}.items()]
    command = ['timeout', '--foreground', '-s', 'INT', '180', 'ros2', 'launch', 'visual_trackers', name, *pairs]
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
