import pytest

from rig import Rig
from visual_trackers.ros.harness.local import confine_to_localhost

confine_to_localhost()


@pytest.fixture
def rig():
    with Rig() as made:
        yield made
