import os
import re
import signal
import subprocess
import sys

import cv2
import numpy as np
import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from bags import write_bag
from footage import ROOT, drift, follow, needs_real_footage, picture, real_sequence
from simulated import needs_renderer
from visual_trackers import State
from visual_trackers.media.encodings import ImageDecoder
from visual_trackers.media.messages import estimate_of, stamp_of
from visual_trackers.media.sources.opening import open_source
from visual_trackers.ros.harness.latency import Load, delays
from visual_trackers.ros.harness.local import node_process
from visual_trackers.ros.harness.reference import generated_files
from visual_trackers.trackers import DEFAULT_TRACKER, warm_up


def process(rig, module, **parameters):
    warm_up(DEFAULT_TRACKER)
    return node_process(module, parameters, 180, [f'__ns:={rig.namespace}'])


@pytest.mark.parametrize(
    'footage',
    [lambda: drift(30), pytest.param(lambda: real_sequence('otb/Crossing'), marks=needs_real_footage)],
    ids=['generated', 'real'],
)
def test_a_node_in_another_process_gives_the_boxes_of_the_api(rig, footage):
    images, boxes = footage()
    with process(rig, 'tracker_node') as node:
        rig.open_camera()
        rig.start_target(images[0], boxes[0])
        live = [estimate_of(rig.show(image, 1)[0]) for image in images[1:]]
    assert node.returncode == 0
    for got, expected in zip(live, follow(DEFAULT_TRACKER, images, boxes[0]), strict=True):
        assert got.state == expected.state
        assert got.box == (expected.box and pytest.approx(expected.box, abs=1e-3))


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_signals_end_the_node_cleanly(rig, number, capfd):
    with process(rig, 'tracker_node') as node:
        assert rig.state() == 'active'
        node.send_signal(number)
        assert node.wait(10) == 0
    assert 'Traceback' not in capfd.readouterr().err


@pytest.mark.parametrize('kind', ['folder', 'bag'])
def test_the_player_publishes_every_frame_and_the_clock(rig, tmp_path, kind):
    images, _boxes = drift(12)
    if kind == 'bag':
        write_bag(tmp_path / kind, images)
    else:
        (tmp_path / kind).mkdir()
        for index, image in enumerate(images):
            cv2.imwrite(str(tmp_path / kind / f'{index}.png'), image)
    heard, ticks = rig.collect(Image, 'image'), rig.collect(Clock, '/clock')
    with process(rig, 'player_node', source=str(tmp_path / kind), subscribers=1, publish_clock=True) as player:
        assert rig.wait(lambda: player.poll() is not None, 60)
    by_stamp = {stamp_of(one.header.stamp): ImageDecoder().decode(one).to_array() for one in heard}
    assert np.array_equal(list(by_stamp.values()), images)
    assert stamp_of(ticks[-1].clock) == max(by_stamp)
    assert kind != 'bag' or list(by_stamp) == [stamped.stamp for stamped in open_source(tmp_path / kind)]


def test_the_player_fails_on_a_missing_source(rig, capfd):
    with process(rig, 'player_node', source='nowhere: at all.mp4') as player:
        assert player.wait(60) == 1
    assert 'nowhere: at all.mp4 does not exist' in capfd.readouterr().err


def test_the_demo_runs_scores_and_saves_a_video(tmp_path):
    warm_up(DEFAULT_TRACKER)
    command = [sys.executable, '-c', 'import sys; from visual_trackers.cli.demo import main; sys.exit(main())']
    printed = subprocess.check_output([*command, '--speed', '2'], cwd=tmp_path, text=True, timeout=240)
    assert float(printed.split('AUC ')[1][:5]) > 0.4
    assert open_source(tmp_path / 'demo.mp4').count > 100


def test_generated_files_are_current():
    for path, text in generated_files().items():
        assert (ROOT / path).read_text() == text, 'run scripts/generate'


def test_nodes_share_a_process(rig):
    warm_up(DEFAULT_TRACKER)
    program = 'import signal, sys; signal.alarm(120); from visual_trackers.cli.compose import main; sys.exit(main())'
    arguments = [
        'tracker_node',
        'follower_node',
        '--ros-args',
        '-r',
        f'__ns:={rig.namespace}',
        '-p',
        'follower:tilt:=true',
    ]
    with subprocess.Popen([sys.executable, '-c', program, *arguments], cwd='/') as composed:
        try:
            assert [rig.state(name) for name in ('tracker', 'follower')] == ['active', 'active']
        finally:
            composed.terminate()
    assert composed.returncode == 0


def test_the_latency_benchmark_gets_its_answers():
    warm_up(DEFAULT_TRACKER)
    assert all(len(delays(Load(320, 240, targets, 10, 10), DEFAULT_TRACKER, True)) > 5 for targets in (0, 2))


def test_the_node_runs_without_a_writable_home(rig):
    homeless = {name: value for name, value in os.environ.items() if name not in ('ROS_HOME', 'ROS_LOG_DIR')}
    with node_process('tracker_node', {}, 150, [f'__ns:={rig.namespace}'], env={**homeless, 'HOME': '/dev/null'}):
        assert rig.state() == 'active'


def test_frames_and_services_are_answered_under_a_fast_clock(rig):
    with process(rig, 'tracker_node', use_sim_time=True):
        rig.open_camera()
        clock = rig.publisher(Clock, '/clock')
        rig.node.create_timer(0.001, lambda: clock.publish(Clock(clock=rig.header(advance=False).stamp)))
        rig.start_target()
        assert {rig.show(picture(), 1)[0].state for _ in range(60)} == {State.TRACKING}
        assert rig.init().success


FOLLOW = [sys.executable, '-c', 'import sys; from visual_trackers.cli.demo import main; sys.exit(main())', '--follow']


@needs_renderer
def test_the_simulated_robot_follows_over_ros_and_saves_a_video(tmp_path):
    warm_up(DEFAULT_TRACKER)
    printed = subprocess.check_output(
        [*FOLLOW, '--seconds', '10', '--speed', '0.5'], cwd=tmp_path, text=True, timeout=240
    )
    driven, distance = map(float, re.findall(r'([0-9.]+) m\b', printed))
    assert (driven > 3, 1.5 < distance < 4) == (True, True), printed
    video = open_source(tmp_path / 'demo.mp4')
    assert (video.count > 75, next(iter(video)).frame.width) == (True, 960)


@needs_renderer
def test_without_opengl_the_demo_says_what_to_install(tmp_path):
    blind = {**os.environ, 'MUJOCO_GL': 'disable'}
    ended = subprocess.run(FOLLOW, cwd=tmp_path, env=blind, capture_output=True, text=True, timeout=60)
    assert (ended.returncode > 0, 'apt install libosmesa6' in ended.stderr, list(tmp_path.iterdir())) == (
        True,
        True,
        [],
    )
