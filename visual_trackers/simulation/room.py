"""A room's plan and its people's walks, from a seed. Lengths are in metres, about the room's middle."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.frame import Array

HALF_SIDES = np.array([8.0, 6.0])
PILLAR_RADIUS = 0.22
DURATION, STEP = 60.0, 0.05
PEOPLE = 5  # The first is the one to follow.
ROBOT_START, _TARGET_START = (-6.4, 0.0), (-4.2, 0.0)
_WALKED = HALF_SIDES - 2.0
_PILLARS = 5
_TURN_RATE = 1.1  # Radians a second.
_CROSSING_PERIOD, _CROSSING_TIME, _CROSSING_REACH = 6.0, 3.0, 3.2


class Room(NamedTuple):
    """The pillars' places, and where each person means to be at each step, as (people, steps, 2)."""

    pillars: Array
    walks: Array


def plan_room(random: np.random.Generator) -> Room:
    """Plan a winding walk, pillars close beside it, and others who cross it just before or behind the walker."""
    route = _route(random)
    return Room(_pillars(route, random), np.array([route, *_crossers(route, random)]))


def pushed_out(place: Array, centres: Array, radius: float) -> Array:
    """Return a place moved out of some circles."""
    for centre in centres:
        if 0 < (distance := math.dist(place, centre)) < radius:
            place = centre + (place - centre) * radius / distance
    return place


def _route(random: np.random.Generator) -> Array:
    place, heading, speed = np.array(_TARGET_START), 0.0, 0.0
    goal, pace, rest, places = np.array([0.0, random.uniform(-2, 2)]), 0.7, 1.0, []
    for _ in range(round(DURATION / STEP) + 1):
        if math.dist(place, goal) < 1:
            goal, pace = _next_goal(place, heading, random), random.uniform(0.6, 1.0)
            rest = random.uniform(1, 2.5) * (random.random() < 0.25)
        rest -= STEP
        turn = math.remainder(math.atan2(*(goal - place)[::-1]) - heading, math.tau)
        heading += min(max(turn, -_TURN_RATE * STEP), _TURN_RATE * STEP) * (rest < 0)
        speed += 3 * STEP * (pace * (rest < 0) - speed)
        place = place + speed * STEP * np.array([math.cos(heading), math.sin(heading)])
        places.append(place)
    return np.array(places)


def _next_goal(place: Array, heading: float, random: np.random.Generator) -> Array:
    """Return a goal some way off, behind the walker only if the walls leave no other."""
    goals = random.uniform(-_WALKED, _WALKED, (40, 2))
    ways = goals - place
    lengths = np.hypot(*ways.T)
    ahead = ways @ (math.cos(heading), math.sin(heading)) / lengths
    return np.asarray(goals[np.argmax(np.minimum(ahead, -0.2) - (lengths < 3))])


def _pillars(route: Array, random: np.random.Generator) -> Array:
    pillars: list[Array] = []
    for place in random.uniform(-_WALKED - 0.5, _WALKED + 0.5, (400, 2)):
        beside = 0.65 < np.hypot(*(route - place).T).min() < 1.1 and math.dist(place, ROBOT_START) > 4
        if beside and len(pillars) < _PILLARS and all(math.dist(place, other) > 2.5 for other in pillars):
            pillars.append(place)
    return np.reshape(pillars, (-1, 2))


def _crossers(route: Array, random: np.random.Generator) -> list[Array]:
    others = PEOPLE - 1
    keys = [[(0.0, *random.uniform((-1, -4), (5, 4)))] for _ in range(others)]
    travelled = np.append(0, np.hypot(*np.diff(route, axis=0).T).cumsum())
    first = int(random.integers(others))
    for number, planned in enumerate(np.arange(8, DURATION - _CROSSING_TIME - 1, _CROSSING_PERIOD)):
        time = planned + random.uniform(-1, 1)
        now = round(time / STEP)
        back = route[now] - route[travelled.searchsorted(travelled[now] - 1.5)]
        along = back / max(math.hypot(*back), 1e-6)
        point = route[now] + along * (-random.uniform(0.8, 1.2) if random.random() < 0.7 else 1.0)
        angle = math.atan2(*along[::-1]) + random.choice([-1, 1]) * random.uniform(1.1, 2.0)
        for side in (-1, 1):
            end = point + side * _CROSSING_REACH * np.array([math.cos(angle), math.sin(angle)])
            keys[(first + number) % others].append((time + side * _CROSSING_TIME, *end.clip(-_WALKED - 1, _WALKED + 1)))
    times = np.arange(len(route)) * STEP
    return [
        np.column_stack([np.interp(times, at, x), np.interp(times, at, y)]) for at, x, y in (zip(*one) for one in keys)
    ]
