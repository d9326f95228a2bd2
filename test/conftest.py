import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

# Humble's pytest is too old for the `pythonpath` option.
sys.path.insert(0, str(Path(__file__).parent / 'support'))

from street import write_street
from visual_trackers.cli.main import main

collect_ignore = [] if find_spec('rclpy') else ['ros']


def refuse_unexpected_skip(report):
    """Where EXPECTED_SKIPS is set, as in CI, a skip whose reason does not match it fails."""
    expected = os.environ.get('EXPECTED_SKIPS')
    if report.skipped and expected is not None and not re.search(expected, reason := report.longrepr[2]):
        report.outcome, report.longrepr = 'failed', f'this skip was not expected: {reason}'


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    refuse_unexpected_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    refuse_unexpected_skip((yield).get_result())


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
