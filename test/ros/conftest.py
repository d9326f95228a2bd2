import gc

import pytest

from rig import Rig
from visual_trackers.ros.harness.local import confine_to_localhost

confine_to_localhost()


@pytest.fixture
def rig():
    gc.collect()  # A DDS participant lives until its node is collected, and many of them slow discovery.
    with Rig() as made:
        yield made
