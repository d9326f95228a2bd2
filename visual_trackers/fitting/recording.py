"""The episodes of one recording: each target as it was filmed, and under the moves."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile, islice

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from visual_trackers.core.box import Box
from visual_trackers.core.errors import FileError
from visual_trackers.core.frame import Array
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.fitting.episodes import Episode, run_episode
from visual_trackers.fitting.moves import MOVES, Clip, Shot, elsewhere, look_away, pillar
from visual_trackers.fitting.outlines import Example, examples_of
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.weights import Weights
from visual_trackers.viz.overlay import canvas

_CLIP_FRAMES = 100
_MOVES_A_RECORDING = 3
_MOVE_WIDTH, _CROWD_WIDTH = 640, 960  # Pixels. Frames are held in memory, and warped whole.
_MOST_CROWD_FRAMES = 1500
_FOREIGN_FRAMES = 25
_AFTER_LEAVING = 60  # Frames for which a person who has gone is still looked for.
_SMALLEST_PERSON = 40


def record(
    targets: Sequence[LabelledSequence],
    unrelated: Sequence[LabelledSequence],
    weights: Weights,
    config: FusionConfig,
) -> list[Episode]:
    """Run the episodes of one recording's targets. The config's seed also chooses the moves."""
    with _one_thread():
        return [run_episode(kind, shots, weights, config) for kind, shots in plays(targets, unrelated, config.seed)]


def record_outlines(targets: Sequence[LabelledSequence], weights: Weights, config: FusionConfig) -> list[list[Example]]:
    """Return examples of the outline of each of a recording's targets, as it was filmed."""
    with _one_thread():
        filmed = (shots for kind, shots in plays(targets, (), 0) if kind in ('crowd', targets[0].group))
        random = np.random.default_rng(0)
        return [examples for shots in filmed if (examples := examples_of(shots, weights, config, random))]


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        with threadpool_limits(1):
            yield
    finally:
        cv2.setNumThreads(threads)


def plays(
    targets: Sequence[LabelledSequence], unrelated: Sequence[LabelledSequence], seed: int
) -> Iterator[tuple[str, Iterator[Shot]]]:
    """Yield the kind and the shots of each episode of a recording."""
    random = np.random.default_rng([seed, *targets[0].name.encode()])
    crowd = len(targets) > 1 and not targets[0].labels.by_stamp
    return _crowd(targets, random) if crowd else _single(targets[0], unrelated, random)


def _shrunk(image: Array, width: int) -> tuple[Array, float]:
    zoom = min(width / image.shape[1], 1.0)
    return cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) if zoom < 1 else image, zoom


def _single(
    target: LabelledSequence, unrelated: Sequence[LabelledSequence], random: np.random.Generator
) -> Iterator[tuple[str, Iterator[Shot]]]:
    labels, kept = target.labels, list[Shot]()
    shown = np.flatnonzero(~np.isnan(labels.boxes[:, 0]))
    if not len(shown):
        raise FileError(f'{labels.origin} shows the target on no frame')
    # The moves play on a stretch that starts on some label, which is kept as the recording goes by.
    start = random.choice(shown[: max(len(shown) - _CLIP_FRAMES, 1)])

    def filmed() -> Iterator[Shot]:
        for stamped, row in target.labelled_frames(target.open()):
            box = None if row is None else labels.box(row)
            image = stamped.frame.to_array() if stamped.frame.channels == 3 else canvas(stamped.frame)
            shot = Shot(image, box, math.nan if row is None else float(box is not None))
            if (row == start or kept) and len(kept) < _CLIP_FRAMES:
                small, zoom = _shrunk(image, _MOVE_WIDTH)
                kept.append(Shot(small, box and box.zoomed(zoom, zoom), shot.shown))
            yield shot

    yield target.group, dropwhile(lambda shot: not shot.box, filmed())
    first = kept[0].box
    if not first or min(first[2:]) < 4 or first.share_inside(*kept[0].image.shape[1::-1]) < 0.5:
        return
    foreign: list[Array] = []
    if unrelated:
        other = unrelated[int(random.integers(len(unrelated)))]
        foreign = [_shrunk(canvas(one.frame), _MOVE_WIDTH)[0] for one in islice(other.open(), _FOREIGN_FRAMES)]
    moves = [move for move in MOVES if foreign or move is not pillar]
    chosen = [moves[index] for index in random.permutation(len(moves))[:_MOVES_A_RECORDING]]
    for move in chosen + [elsewhere] * bool(foreign):
        yield move.__name__, move(Clip(kept, foreign + foreign[::-1]), random)


def _crowd(people: Sequence[LabelledSequence], random: np.random.Generator) -> Iterator[tuple[str, Iterator[Shot]]]:
    images, zoom = dict[int, Array](), 1.0
    for stamped in islice(people[0].open(), _MOST_CROWD_FRAMES):
        images[stamped.position], zoom = _shrunk(canvas(stamped.frame), _CROWD_WIDTH)
    scenes: dict[int, dict[int, Box]] = {position: {} for position in images}
    for person, sequence in enumerate(people):
        for row, position in enumerate(sequence.labels.keys.tolist()):
            if position in scenes and (box := sequence.labels.box(row)):
                scenes[position][person] = box.zoomed(zoom, zoom)
    for person in range(len(people)):
        shots = [_among_others(images[position], scene, person) for position, scene in scenes.items()]
        clear = [
            at for at, shot in enumerate(shots) if shot.box and shot.shown > 0.9 and shot.box.height > _SMALLEST_PERSON
        ]
        if len(clear) < 10:
            continue
        end = max(at for at, shot in enumerate(shots) if shot.box) + _AFTER_LEAVING
        yield 'crowd', iter(shots[clear[0] : end])
        start = int(random.choice(clear[:-5]))
        yield 'crowd, later', iter(shots[start : min(end, start + 2 * _CLIP_FRAMES)])
        start = int(random.choice(clear[: random.choice([1, -5])]))
        yield 'crowd, look_away', look_away(Clip(shots[start : min(end, start + 2 * _CLIP_FRAMES)], ()), random)


def _among_others(image: Array, scene: dict[int, Box], person: int) -> Shot:
    """Return a person's shot. Whoever has lower feet is nearer, and hides them."""
    others = [box for other, box in scene.items() if other != person]
    if not (box := scene.get(person)):
        return Shot(image, None, 0.0, others)
    nearer = (other for other in others if other.y + other.height > box.y + box.height)
    hidden = max(map(box.intersection, nearer), default=0.0) / box.side**2
    return Shot(image, box, max(box.share_inside(*image.shape[1::-1]) - hidden, 1e-3), others)
