import os
import subprocess
import sys

PROGRAM = 'from visual_trackers.learning.fourier import vertex; print(vertex(1.0, 2.0, 1.0)[0] == 0)'


def run(folder, preamble='', **variables):
    command = [sys.executable, '-c', preamble + PROGRAM]
    return subprocess.check_output(command, cwd=folder, env={**os.environ, **variables}, text=True).strip()


def test_kernels_work_with_nowhere_to_cache(tmp_path):
    # Root may write anywhere, so the refusal comes from the call by which numba probes a folder.
    assert run(tmp_path, 'import tempfile; tempfile.TemporaryFile = lambda **_: open("/"); ') == 'True'


def test_kernels_work_beside_an_old_coverage(tmp_path):
    (tmp_path / 'coverage.py').write_text('__version__ = "7.4.4"')
    assert run(tmp_path) == 'True'


def test_only_a_start_that_compiles_says_so(tmp_path):
    preamble = 'from visual_trackers.core.jit import on_compiling\nwith on_compiling(lambda: print("compiling")): '
    printed = [run(tmp_path, preamble, NUMBA_CACHE_DIR=str(tmp_path)).split() for _ in range(2)]
    assert printed == [['compiling', 'True'], ['True']]
