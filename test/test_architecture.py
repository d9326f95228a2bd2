import ast
import subprocess
import sys

import pytest

from footage import ROOT

LAYERS = [
    'core',
    'features',
    'learning',
    'trackers',
    'detectors',
    'robot',
    'media',
    'viz',
    'simulation',
    'evaluation',
    'fitting',
    'ros',
    'cli',
]
SOURCES = sorted((ROOT / 'visual_trackers').glob('*/**/*.py'))


def layer_of(path):
    return path.relative_to(ROOT).parts[1]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split('.') for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split('.'), alias.name] for alias in node.names)


def test_imports_run_one_way_and_only_ros_imports_ros():
    for path in SOURCES:
        for top, *rest in imports_of(path):
            if top == 'visual_trackers' and rest[0] in LAYERS:
                assert LAYERS.index(rest[0]) <= LAYERS.index(layer_of(path)), path
            if top in ('rclpy', 'cv_bridge') or top.endswith('_msgs'):
                assert layer_of(path) == 'ros', path


@pytest.mark.parametrize('module', ['visual_trackers', 'visual_trackers.cli.main'])
def test_light_modules_load_nothing_heavy(module, tmp_path):
    program = f'import sys, {module}; print(*{{"numba", "rclpy", "cv2", "numpy"}} & set(sys.modules))'
    assert subprocess.check_output([sys.executable, '-c', program], cwd=tmp_path, text=True).strip() == ''
