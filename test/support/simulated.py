from ctypes.util import find_library
from importlib.util import find_spec

import pytest

needs_renderer = pytest.mark.skipif(
    not (find_spec('mujoco') and find_library('OSMesa')), reason='MuJoCo or libosmesa6 is absent'
)
