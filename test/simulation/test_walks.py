import math
from contextlib import closing

import numpy as np
import pytest

from simulated import needs_renderer
from visual_trackers.core.depth import Depth
from visual_trackers.core.frame import as_frame
from visual_trackers.robot.choosing import choose
from visual_trackers.robot.steering import Command
from visual_trackers.simulation.room import HALF_SIDES, STEP, plan_room
from visual_trackers.simulation.walk import run_walk
from visual_trackers.simulation.world import World


@pytest.mark.parametrize('seed', range(8))
def test_a_plan_has_pillars_turns_and_crossings_inside_the_room(seed):
    pillars, (route, *others) = plan_room(np.random.default_rng(seed))
    assert len(pillars) >= 2
    assert (np.abs([route, *others]) < HALF_SIDES - 0.5).all()
    assert np.hypot(*np.diff(route, axis=0).T).max() < 1.05 * STEP
    assert np.ptp(route, axis=0).min() > 3
    assert all(np.hypot(*(other - route).T).min() < 1.3 for other in others)


@needs_renderer
def test_a_seed_gives_the_same_pictures_and_depth_has_noise_and_holes():
    views = []
    for seed in (3, 3, 4):
        with closing(World(seed)) as world:
            views.append(world.see())
    assert all(map(np.array_equal, views[0], views[1]))
    assert not np.array_equal(views[0][0], views[2][0])
    assert 0.02 < (views[0][1][200:] == 0).mean() < 0.2
    floor = views[0][1][340, :120]
    assert np.median(floor) == pytest.approx(1000 * 288.06 / 160.5, rel=0.02)
    assert 2 < floor[floor > 0].std() < 40


@needs_renderer
@pytest.mark.parametrize('seed', range(4))
def test_the_nearest_object_ahead_is_the_person(seed):
    with closing(World(seed)) as world:
        image, depth = world.see()
        found = choose('nearest', as_frame(image).with_depth(Depth.whole(depth, 0.001)), None)
        assert found.box.iou(world.box_of(0)) > 0.7


@needs_renderer
def test_the_robot_obeys_commands():
    with closing(World(0)) as world:
        start = world.robot.copy()
        for command in (
            [Command(yaw=math.pi / 2)] * 10 + [Command()] * 10 + [Command(forward=1)] * 10 + [Command()] * 10
        ):
            world.step(0.1, command, walking=False)
        assert world.robot - start == pytest.approx([0, 1, math.pi / 2], abs=0.01)


@needs_renderer
def test_a_short_walk_ends_behind_the_right_person():
    walk = run_walk(0, 'fusion', True, seconds=24)
    assert (walk.right, walk.astray, walk.held > 0.7) == (True, 0, True)
    assert np.percentile(walk.errors[:, 0], 95) < 0.15
