"""Ranges without depth, and the filter of a target's position."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from visual_trackers import Box
from visual_trackers.core.depth import NoRangeError
from visual_trackers.robot.locating import LocatingSettings, Placement, Range, Sighting, measure_range
from visual_trackers.robot.optics import Lens
from visual_trackers.robot.position_filter import PositionFilter

SIZE, FOCAL, STEP = (640, 480), 400, 1 / 30
ROI = SimpleNamespace(x_offset=0, y_offset=0, width=0, height=0, do_rectify=False)
K = [FOCAL, 0, 319.5, 0, FOCAL, 239.5, 0, 0, 1]
LENS = Lens(
    SimpleNamespace(
        width=640, height=480, k=K, p=[0] * 12, d=[], distortion_model='', roi=ROI, binning_x=0, binning_y=0
    ),
    False,
)
DEFAULTS = LocatingSettings()


def camera(heading=0.0, pitch=0.0, place=(0, 0, 1)):
    forward = np.array([math.cos(heading) * math.cos(pitch), math.sin(heading) * math.cos(pitch), -math.sin(pitch)])
    right = np.array([math.sin(heading), -math.cos(heading), 0])
    return Placement(np.column_stack([right, np.cross(forward, right), forward]), np.array(place, float))


def person(x, y, seen_from):
    """The sighting of somebody 1.7 m tall, and the range to their middle."""
    (left, top), (_, bottom) = (
        FOCAL * point[:2] / point[2] + (320, 240)
        for point in ((np.array([(x, y, 1.7), (x, y, 0)]) - seen_from.translation) @ seen_from.rotation)
    )
    box = Box(left - (bottom - top) / 6, top, (bottom - top) / 3, bottom - top)
    return Sighting.of(box, SIZE, LENS), math.dist((x, y, 0.85), seen_from.translation)


def no_depth():
    raise NoRangeError('no depth')


@pytest.mark.parametrize('pitch', [0, 0.2])
@pytest.mark.parametrize('from_tf', [False, True])
def test_the_ground_gives_the_range(pitch, from_tf):
    sighting, metres = person(4, 0.1, seen_from := camera(pitch=pitch))
    settings = LocatingSettings(on_ground=True) if from_tf else LocatingSettings(camera_height=1, camera_pitch=pitch)
    found = measure_range(sighting, no_depth, seen_from if from_tf else None, settings)
    assert found.metres == pytest.approx(metres, rel=0.01)


@pytest.mark.parametrize(
    ('box', 'settings', 'cause'),
    [
        *((box, {'object_height': 1.7}, 'cuts the box') for box in (Box(9, 0, 50, 200), Box(9, 300, 50, 180))),
        *((box, {'object_height': 1.7}, 'cuts the box') for box in (Box(-5, 9, 50, 200), Box(600, 9, 50, 200))),
        (Box(9, 300, 50, 190), {'camera_height': 1}, 'cuts off'),
        (Box(9, 100, 50, 140), {'camera_height': 1}, 'horizon'),
        (Box(9, 100, 50, 300), {'on_ground': True}, 'needs `camera_height`'),
        (Box(9, 100, 50, 300), {}, 'no depth; and neither'),
    ],
)
def test_a_box_that_tells_no_range_gives_the_cause(box, settings, cause):
    with pytest.raises(NoRangeError, match=cause):
        measure_range(Sighting.of(box, SIZE, LENS), no_depth, None, LocatingSettings(**settings))


def test_feet_give_the_range_when_the_head_is_cut_off():
    sighting, _ = person(3, 0, camera())
    cut = Sighting.of(Box.between(sighting.box.x, 0, sighting.box.x + 70, sum(sighting.box[1::2])), SIZE, LENS)
    found = measure_range(cut, no_depth, None, LocatingSettings(object_height=1.7, camera_height=1))
    assert found.metres * cut.ray[2] == pytest.approx(3, rel=0.01)


def see(tracked, frame, x, y=0.0, seen_from=None, ranged=True):
    sighting, metres = person(x, y, seen_from := seen_from or camera())
    return tracked.update(frame * STEP, sighting, Range(metres, 0.04, 0.04) if ranged else None, seen_from, DEFAULTS)


def walking(frames=30):
    tracked = PositionFilter()
    return tracked, [see(tracked, frame, 3 + frame * STEP, frame * STEP / 2) for frame in range(frames)][-1]


def test_it_finds_the_velocity():
    _, last = walking()
    assert last.position == pytest.approx([3 + 29 * STEP, 29 * STEP / 2, 0.85], abs=0.01)
    assert last.velocity == pytest.approx([1, 0.5, 0], abs=0.03)


def test_a_still_target_stays_while_the_robot_turns_and_drives():
    tracked = PositionFilter()
    for frame in range(30):
        located = see(tracked, frame, 4, 0, camera(frame * STEP - 0.5, place=(frame * STEP, 0, 1)))
        assert (*located.position, *located.velocity) == pytest.approx((4, 0, 0.85, 0, 0, 0), abs=0.005)


@pytest.mark.parametrize('wrong', [1.5, 9.0])
def test_a_range_that_cannot_have_been_reached_is_passed_over(wrong):
    tracked = PositionFilter()
    assert [see(tracked, frame, wrong if 20 < frame < 30 else 3).position[0] for frame in range(40)] == pytest.approx(
        [3] * 40, abs=0.05
    )


def test_after_a_loss_a_target_must_be_within_reach():
    tracked, _ = walking()
    with pytest.raises(NoRangeError, match='cannot have moved'):
        see(tracked, 60, 12)
    assert see(tracked, 150, 12).position[0] == pytest.approx(12)


def test_bearings_bridge_a_gap_for_a_moment_with_growing_doubt():
    tracked, last = walking()
    for frame in range(30, 44):
        before, last = last, see(tracked, frame, 3 + frame * STEP, frame * STEP / 2, ranged=False)
        assert last.covariance[0, 0] > before.covariance[0, 0]
    assert last.position[0] == pytest.approx(3 + 43 * STEP, abs=0.03)
    with pytest.raises(NoRangeError, match='no range'):
        see(tracked, 46, 4.5, 0.7, ranged=False)


def test_time_that_jumps_back_starts_afresh():
    tracked, _ = walking()
    located = see(tracked, -100, 9)
    assert (located.position[0], *located.velocity) == pytest.approx((9, 0, 0, 0))


def test_the_stated_covariance_holds_the_errors():
    random, inside = np.random.default_rng(0), []
    for _ in range(60):
        tracked, place, velocity, bias = PositionFilter(), np.array([4.0, 0]), np.zeros(2), random.normal(0, 0.04, 2)
        for frame in range(40):
            velocity += random.normal(0, 0.6 * STEP**0.5, 2)
            place += velocity * STEP
            located = see(tracked, frame, *place + bias + random.normal(0, 0.035, 2))
            error = located.position[:2] - place
            inside.append(error @ np.linalg.solve(located.covariance[:2, :2], error) < 5.991)
    assert 0.9 < np.mean(inside) < 0.99
