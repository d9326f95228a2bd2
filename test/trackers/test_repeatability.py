import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
from visual_trackers import create_tracker
from visual_trackers.media.sources.scene import Scene, true_box
scene, tracker = Scene(), create_tracker(sys.argv[1])
tracker.init(scene.image(0), true_box(0))
print([tracker.update(scene.image(index))[:2] for index in range(1, 200, 2)])
"""


def boxes(name, folder, **variables):
    command = [sys.executable, '-c', PROGRAM, name]
    return subprocess.check_output(command, cwd=folder, env={**os.environ, **variables}, text=True, timeout=300)


def test_the_run_that_compiles_gives_the_boxes_of_later_runs(tmp_path):
    # Bounds checks would keep the loops from being vectorised, which is where rounding can differ.
    fresh = {'NUMBA_CACHE_DIR': str(tmp_path), 'NUMBA_BOUNDSCHECK': '0'}
    assert boxes('fusion', tmp_path, **fresh) == boxes('fusion', tmp_path, **fresh)


@pytest.mark.parametrize('name', ['srml', 'cotrack', 'fusion'])
def test_the_number_of_blas_threads_changes_nothing(tmp_path, name):
    assert boxes(name, tmp_path, OPENBLAS_NUM_THREADS='1') == boxes(name, tmp_path, OPENBLAS_NUM_THREADS='2')
