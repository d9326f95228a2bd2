"""Camera and tracker in two network namespaces. This needs root and iproute2, and skips without them."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from visual_trackers.media.sources.scene import true_box
from visual_trackers.ros.harness.local import node_process
from visual_trackers.ros.launching.transport import image_transport_environment
from visual_trackers.trackers import DEFAULT_TRACKER, warm_up

LISTENER = """
from visual_trackers import msg
from visual_trackers.ros.harness.local import Client
with Client('listener') as client:
    topic = 'tracker/tracked_object'
    client.node.create_subscription(msg.TrackedObject, topic, lambda one: print(one.state, flush=True), 10)
    client.wait(lambda: False, 200)
"""


def ip(command):
    subprocess.run(['ip', *command.split()], check=True, capture_output=True)


@pytest.fixture
def hosts():
    names = [f'vt{os.getpid()}{side}' for side in 'ab']
    with ExitStack() as stack:
        try:
            for name in names:
                ip(f'netns add {name}')
                stack.callback(ip, f'netns delete {name}')
        except (OSError, subprocess.CalledProcessError):
            pytest.skip('network namespaces cannot be made here')
        ip(f'-n {names[0]} link add wire type veth peer name wire netns {names[1]}')
        for number, name in enumerate(names, 1):
            for step in (
                f'address add 10.77.0.{number}/24 dev wire',
                'link set wire up',
                'link set lo up',
                'route add default dev wire',
            ):
                ip(f'-n {name} {step}')
        yield names


def on(host):
    """A command prefix. Each host gets a /dev/shm of its own, or Fast DDS would bypass the wire."""
    return ['ip', 'netns', 'exec', host, shutil.which('sh'), '-c', 'mount -t tmpfs none /dev/shm && exec "$@"', '-']


def test_compressed_images_cross_a_link_that_is_cut_and_restored(hosts, tmp_path):
    warm_up(DEFAULT_TRACKER)
    environment = {**os.environ, **image_transport_environment(), 'ROS_AUTOMATIC_DISCOVERY_RANGE': 'SUBNET'}
    environment.pop('ROS_LOCALHOST_ONLY', None)
    heard, log = tmp_path / 'heard', tmp_path / 'log'

    def until(condition):
        deadline = time.monotonic() + 60
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert condition(), log.read_text()

    with ExitStack() as stack:
        tracking = {'compressed': True, 'initial_box': str(true_box(0)), 'image_timeout': 1.0}
        playing = {'compressed': True, 'loop': True, 'subscribers': 1}
        errors = stack.enter_context(log.open('w'))
        stack.enter_context(
            node_process('tracker_node', tracking, 200, prefix=on(hosts[0]), env=environment, stderr=errors)
        )
        stack.enter_context(node_process('player_node', playing, 200, prefix=on(hosts[1]), env=environment))
        output = stack.enter_context(heard.open('w'))
        command = [*on(hosts[1]), sys.executable, '-c', LISTENER]
        stack.callback(
            stack.enter_context(subprocess.Popen(command, stdout=output, env=environment, cwd=tmp_path)).kill
        )
        until(lambda: heard.read_text().count('2') > 20)
        warnings = log.read_text().count('no images')
        ip(f'-n {hosts[0]} link set wire down')
        until(lambda: log.read_text().count('no images') > warnings)
        held = heard.read_text().count('2')
        ip(f'-n {hosts[0]} link set wire up')
        until(lambda: heard.read_text().count('2') > held + 40)
