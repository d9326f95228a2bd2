import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from visual_trackers.ros.launching.transport import PROFILE_VARIABLES, image_transport_environment, shared_file

START_A_NODE = """
import os
from visual_trackers.ros.harness.local import Client
from visual_trackers.ros.launching.transport import image_transport_environment
os.environ.update(image_transport_environment())
with Client('probe'):
    print(len(image_transport_environment()))
"""


def start_a_node(folder, prefix=()):
    command = [*prefix, sys.executable, '-c', START_A_NODE]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)


def test_fast_dds_takes_the_profile_without_errors(tmp_path):
    node = start_a_node(tmp_path)
    assert (node.returncode, 'error' in (node.stdout + node.stderr).lower()) == (0, False)


@pytest.mark.parametrize('version', ['', '2', '3'])
def test_the_profile_adds_no_network_transport(version):
    profile = ElementTree.parse(shared_file(f'config/fastdds{version}_images.xml'))
    assert [one.text for one in profile.iterfind('.//{*}transport_descriptor/{*}type')] == ['SHM']


@pytest.mark.parametrize('name', ['DEFAULT_FASTDDS_PROFILES.xml', 'DEFAULT_FASTRTPS_PROFILES.xml', *PROFILE_VARIABLES])
def test_a_users_own_profile_is_kept(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name.endswith('.xml'):
        (tmp_path / name).touch()
    else:
        monkeypatch.setenv(name, 'mine.xml')
    assert image_transport_environment() == {}


def test_a_containers_small_shared_memory_gives_no_errors(tmp_path):
    small = [
        'unshare',
        '--mount',
        shutil.which('sh'),
        '-c',
        'mount -t tmpfs -o size=64m none /dev/shm && exec "$@"',
        '-',
    ]
    if subprocess.run([*small, 'true'], capture_output=True).returncode:
        pytest.skip('mount and network namespaces cannot be made here')
    node = start_a_node(tmp_path, small)
    assert (node.stdout, 'error' in node.stderr.lower()) == ('0\n', False)
