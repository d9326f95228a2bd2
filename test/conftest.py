from importlib.util import find_spec

import pytest

from street import write_street
from visual_trackers.cli.main import main

collect_ignore = [] if find_spec('rclpy') else ['ros']


@pytest.fixture(scope='session')
def street(tmp_path_factory):
    """A folder with the street's frames, its labels, and a model of each method."""
    write_street(folder := tmp_path_factory.mktemp('street'))
    for method in ('two_view', 'progressive'):
        options = [
            '--labels',
            folder / 'seed.txt',
            '--frames',
            '1:100',
            '--rounds',
            '1',
            '--out',
            folder / f'{method}.npz',
        ]
        assert main(['train-detector', str(folder / 'frames'), '--method', method, *map(str, options)]) == 0
    return folder
