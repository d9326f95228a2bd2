"""What robots and passers-by do to a picture, played on labelled clips so that the fit has seen it.

A move takes a clip and a random generator, and yields the changed frames.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.media.sources.scene import paste

Random = np.random.Generator


class Shot(NamedTuple):
    """A frame, the target's box unless it has gone, the share of it in view (NaN if unlabelled), and others'."""

    image: Array
    box: Box | None
    shown: float = 1.0
    others: Sequence[Box] = ()


class Clip(NamedTuple):
    """Frames that start on the target, and some images that do not show it."""

    shots: Sequence[Shot]
    foreign: Sequence[Array]

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the frames."""
        return self.shots[0].image.shape[1], self.shots[0].image.shape[0]


def _warped(shot: Shot, shift: Sequence[float] = (0, 0), zoom: float = 1.0, degrees: float = 0.0) -> Shot:
    """Turn and zoom about the target, and shift."""
    if not (any(shift) or zoom != 1 or degrees):
        return shot
    height, width = shot.image.shape[:2]
    matrix = cv2.getRotationMatrix2D(shot.box.centre if shot.box else (width / 2, height / 2), degrees, zoom)
    matrix[:, 2] += shift

    def moved(box: Box) -> Box:
        x, y = (matrix @ (*box.centre, 1)).tolist()
        return Box.around(x, y, zoom * box.width, zoom * box.height).turned(np.radians(degrees))

    flags = cv2.INTER_LINEAR if zoom != 1 or degrees else cv2.INTER_NEAREST
    image = cv2.warpAffine(shot.image, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    box = shot.box and moved(shot.box)
    inside = box.share_inside(width, height) if box else 0
    return Shot(image, box, shot.shown * inside, [moved(other) for other in shot.others])


def _noisy(image: Array, gains: Sequence[float], deviation: float, random: Random) -> Array:
    lit = cv2.transform(image, np.diag(np.array(gains, np.float32)))
    if not deviation:
        return np.asarray(lit)
    tile = random.normal(0, deviation, (97, 101, 3)).astype(np.int16)
    return np.asarray(
        cv2.add(
            lit,
            cv2.repeat(tile, len(image) // 97 + 1, image.shape[1] // 101 + 1)[: len(image), : image.shape[1]],
            dtype=cv2.CV_8U,
        )
    )


def look_away(clip: Clip, random: Random) -> Iterator[Shot]:
    """The camera turns until the target is out of view, and back, perhaps nearer or tilted."""
    leave, turning, away = random.integers((6, 3, 7), (35, 18, 35)).tolist()
    width, box = clip.size[0], clip.shots[min(leave + turning, len(clip.shots) - 1)].box or clip.shots[0].box
    assert box
    margin = random.uniform(0.1, 0.25) * width + box.width / 2
    reach = width - box.centre[0] + margin if box.centre[0] > width / 2 else -box.centre[0] - margin
    zoom = min(np.exp(random.uniform(-0.8, 1.1)), 0.7 * min(np.divide(clip.size, box[2:])))
    zoom, degrees = zoom if random.random() < 0.4 else 1, random.normal(0, 50) * (random.random() < 0.4)
    reach += np.sign(reach) * (zoom > 1 or bool(degrees)) * max(zoom, 1) * max(box[2:]) / 2
    times = np.cumsum([leave, turning, away, turning])
    for index, shot in enumerate(clip.shots):
        back = index > times[1] + away / 2
        yield _warped(
            shot, (round(reach * float(np.interp(index, times, (0, 1, 1, 0)))), 0), zoom**back, degrees * back
        )


def jerk(clip: Clip, random: Random) -> Iterator[Shot]:
    """Now and then the camera jumps, and smears a frame."""
    shift = np.zeros(2)
    for index, shot in enumerate(clip.shots):
        jumps = index > 0 and random.random() < 0.08
        shift = random.uniform(-0.13, 0.13, 2) * clip.size if jumps else shift
        shot = _warped(shot, shift.round().tolist())
        yield shot._replace(image=cv2.blur(shot.image, (int(random.integers(1, 17)), 3))) if jumps else shot


def sway(clip: Clip, random: Random) -> Iterator[Shot]:
    """The camera rolls, and comes nearer."""
    degrees, zoom, period = random.uniform((-110, -0.4, 15), (110, 1.3, 40))
    for index, shot in enumerate(clip.shots):
        yield _warped(
            shot, zoom=np.exp(zoom * np.sin(index / period / 2) ** 2), degrees=degrees * np.sin(index / period)
        )


def light(clip: Clip, random: Random) -> Iterator[Shot]:
    """The exposure and the white balance change, at once or by degrees. A dark picture is noisy."""
    gains, wanted, rate = np.zeros(3), np.zeros(3), random.choice([0.08, 1.0])
    for index, shot in enumerate(clip.shots):
        if index and random.random() < 0.04:
            wanted = random.uniform(-1.8, 0.8) + random.normal(0, 0.2, 3) * (random.random() < 0.4)
        gains += rate * (wanted - gains)
        yield shot._replace(
            image=_noisy(shot.image, np.exp(gains).tolist(), max(-4 * gains.mean(), 0) * (rate < 1), random)
        )


def cover(clip: Clip, random: Random) -> Iterator[Shot]:
    """Something near and blurred slides over the lens, and is taken off."""
    (width, height), (start, sliding, resting) = clip.size, random.integers((5, 10, 10), (25, 60, 30)).tolist()
    shades = random.uniform(0, 1, (3, 3, 1)) * random.uniform(10, 200, 3)
    veil, leftwards = (
        cv2.resize(shades.astype(np.uint8), clip.size, interpolation=cv2.INTER_CUBIC),
        random.random() < 0.5,
    )
    for index, shot in enumerate(clip.shots):
        edge = round(width * min(max((index - start) / sliding, 0), 1)) * (index < start + sliding + resting)
        yield (
            _covered(shot, _noisy(veil, (1, 1, 1), 2, random), Box((width - edge) * leftwards, 0, edge, height))
            if edge
            else shot
        )


def pillar(clip: Clip, random: Random) -> Iterator[Shot]:
    """A piece of another scene passes in front of the target."""
    scenery = cv2.resize(clip.foreign[int(random.integers(len(clip.foreign)))], clip.size)
    for shot, box in zip(clip.shots, _crossing(clip, random)):
        box = box.scaled(1.8, 2.5)
        yield _covered(shot, np.roll(scenery, round(box.x), axis=1), box)


def lookalike(clip: Clip, random: Random) -> Iterator[Shot]:
    """A copy of the target, often mirrored or tinted, crosses in front of it."""
    x, y, width, height = (max(round(value), 0) for value in clip.shots[0].box or ())
    sprite = clip.shots[0].image[y : y + height + 1, x : x + width + 1, :][:, :: random.choice([1, -1])]
    sprite = _noisy(
        np.ascontiguousarray(sprite), np.exp(random.normal(0, random.choice([0.05, 0.3]), 3)).tolist(), 0, random
    )
    for shot, box in zip(clip.shots, _crossing(clip, random)):
        paste(image := shot.image.copy(), sprite, box)
        hidden = shot.box.intersection(box) / shot.box.side**2 if shot.box else 0
        yield Shot(image, shot.box, shot.shown * (1 - hidden), [*shot.others, box])


def elsewhere(clip: Clip, random: Random) -> Iterator[Shot]:
    """The robot is carried to another scene and back, where the target is in a new place."""
    start, away = random.integers((10, 20), (40, 45)).tolist()
    shift, first = (random.uniform(-0.3, 0.3, 2) * clip.size).round().tolist(), random.integers(len(clip.foreign))
    for index, shot in enumerate(clip.shots):
        if start <= index < start + away:
            yield Shot(cv2.resize(clip.foreign[int(first + index) % len(clip.foreign)], clip.size), None, 0.0)
        else:
            yield _warped(shot, shift) if index > start else shot


def hurry(clip: Clip, random: Random) -> Iterator[Shot]:
    """A loaded robot skips frames."""
    yield from clip.shots[:: int(random.integers(2, 7))]


def loose(clip: Clip, random: Random) -> Iterator[Shot]:
    """The first box is drawn in haste."""
    first, *others = clip.shots
    assert first.box
    dx, dy = (random.uniform(-0.1, 0.1, 2) * first.box[2:]).tolist()
    yield first._replace(box=first.box.moved(dx, dy).scaled(*random.uniform(0.9, 1.4, 2).tolist()))
    yield from others


def _crossing(clip: Clip, random: Random) -> Iterator[Box]:
    """Yield a box that starts beside the target and passes over it, perhaps resting there."""
    start, speed = random.uniform((2.2, 0.04), (4, 0.25))
    side, drop, rest = random.choice([-1, 1]), random.uniform(-0.1, 0.2), random.choice([0, 0, 15])
    box, offset = clip.shots[0].box, start
    for shot in clip.shots:
        box = shot.box or box
        assert box
        resting = abs(offset) < speed and rest > 0
        offset, rest = offset - speed * (not resting), rest - resting
        yield box.moved(side * offset * box.width, drop * box.height)


def _covered(shot: Shot, pixels: Array, region: Box) -> Shot:
    left, top, right, bottom = (
        max(round(at), 0) for at in (*region[:2], region.x + region.width, region.y + region.height)
    )
    (image := shot.image.copy())[top:bottom, left:right] = pixels[top:bottom, left:right]
    box, (height, width) = shot.box, image.shape[:2]
    hidden = box.intersection(region) / max(box.intersection(Box(0, 0, width, height)), 1) if box else 0
    return shot._replace(image=image, shown=shot.shown * max(1 - hidden, 0))


Move = Callable[[Clip, Random], Iterator[Shot]]
MOVES: tuple[Move, ...] = (look_away, jerk, sway, light, cover, pillar, lookalike, hurry, loose)
