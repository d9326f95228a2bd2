import numpy as np
import pytest

from visual_trackers import Box
from visual_trackers.robot.steering import Steering, SteeringSettings

SIZE, STEP = (640, 480), 0.05


def chase(settings, ranged, start=4.0):
    """Drive at a still target, and return the distances and speeds."""
    steering, metres, rows = Steering(), start, []
    for frame in range(400):
        box = Box.around(320, 240, 200 / metres, 600 / metres)
        speed = steering.follow(frame * STEP, box, SIZE, True, metres if ranged(frame) else None, settings).forward
        rows.append((metres := metres - speed * STEP, speed))
    return np.array(rows).T


@pytest.mark.parametrize('ranged', [lambda frame: True, lambda frame: frame < 5, lambda frame: frame % 7 == 3])
def test_it_reaches_its_distance_within_its_limits_even_if_the_range_fails(ranged):
    distances, speeds = chase(SteeringSettings(distance=1.5, max_speed=1, max_acceleration=0.8), ranged)
    assert distances[-1] == pytest.approx(1.5, abs=0.02)
    assert speeds.max() <= 1
    assert np.abs(np.diff(speeds, prepend=0)).max() <= 0.8 * STEP + 1e-9


def test_without_a_distance_it_keeps_the_first():
    assert chase(SteeringSettings(), lambda frame: frame > 3)[0] == pytest.approx(4)


@pytest.mark.parametrize(('x', 'sign'), [(0, 1), (590, -1), (300, 0)])
def test_it_turns_briefly_to_where_the_target_left(x, sign):
    steering, settings = Steering(), SteeringSettings(distance=1)
    steering.follow(0, Box(x, 0, 50, 480), SIZE, True, 3, settings)
    commands = [steering.search(time, settings) for time in (0.2, 0.9, 1.1)]
    assert [one and (one.forward, one.pitch, one.yaw) for one in commands] == [(0, 0, sign) if sign else None] * 2 + [
        None
    ]


def test_on_request_it_looks_round_to_the_side_where_the_target_was():
    steering, settings = Steering(), SteeringSettings(scan_rate=0.4)
    assert steering.search(5, settings) is None
    steering.follow(5, Box(350, 0, 50, 400), SIZE, True, None, settings)
    assert -0.4 < steering.search(5.5, settings).yaw < 0
    assert [steering.search(time, settings) for time in (8.1, 30)] == [(0, 0, -0.4)] * 2
