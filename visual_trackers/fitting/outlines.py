"""Examples of the target's outline, and fitting the network that reads it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array, as_frame
from visual_trackers.core.observation import Observation
from visual_trackers.features.figure import BRIGHTNESS, CHANNELS, HUES, MOTION, SIDE, figure_maps
from visual_trackers.fitting.moves import Random, Shot
from visual_trackers.learning.convnet import ConvNet, train_convnet
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.outline import UNIT, new_outline, place_in
from visual_trackers.trackers.fusion.track import FusionTrack
from visual_trackers.trackers.fusion.weights import Weights

_BATCH, _STEPS_A_TARGET, _MOST_STEPS = 64, 150, 8000
_CROWD_SHARE = 4
_MOST_EXAMPLES = 300  # Of one target.
_VISIBLE, _ASTRAY_IOU = 0.6, 0.25
_LIVES = (30, 250)  # Frames after which the tracker starts afresh.
_LEVELS = np.array([1, 1, 1, 255, 255], np.float32)[:, None, None]
_OUTWARDS = np.array([-1, -1, 1, 1])


class Example(NamedTuple):
    """A window's planes as uint8, and (left, top, right, bottom) on them of the label and of the tracker's box."""

    planes: Array
    label: Array
    found: Array


def examples_of(shots: Iterable[Shot], weights: Weights, config: FusionConfig, random: Random) -> list[Example]:
    """Follow a target, never giving up, and start again from the label whenever the tracker has left it."""
    config = dataclasses.replace(
        config,
        lost_threshold=-20,
        learn_threshold=-20,
        least_confidence=0,
        search_windows=0,
        angle_gain=0,
        outline_gain=0,
    )
    track, life, examples = None, 0, list[Example]()
    for image, label, shown, _ in shots:
        if not label or not shown >= _VISIBLE or min(label[2:]) < 2:
            track = track if np.isnan(shown) else None
        elif not track or life <= 0:
            first = label.moved(*random.normal(0, 0.04, 2) * label[2:]).scaled(*np.exp(random.normal(0, 0.05, 2)))
            track, life = (
                FusionTrack(config, as_frame(image), Box(*map(float, first)), weights),
                int(random.integers(*_LIVES)),
            )
            continue
        if not track:
            continue
        observation, life = Observation(as_frame(image)), life - 1
        prediction, candidates = track.survey(observation)
        track.commit(observation, prediction, candidates)
        if label and (peak := candidates[0].peak).box.iou(label) < _ASTRAY_IOU:
            track = None
        elif label and not candidates[0].carried and abs(peak.pose.angle) < 0.15:
            places = np.array([place_in(peak.window, box) for box in (label, peak.box)])
            corners = np.hstack([places[:, :2] - places[:, 2:] / 2, places[:, :2] + places[:, 2:] / 2])
            examples.append(Example((peak.planes * _LEVELS).round().astype(np.uint8), *corners))
    return examples[:: 1 + len(examples) // _MOST_EXAMPLES]


def fit_outline(recordings: Sequence[Sequence[Sequence[Example]]]) -> ConvNet:
    """Train a new network on the examples of each recording's targets. A crowd counts as a few targets at most."""
    targets = [target for recording in recordings for target in recording]
    if not targets:
        raise InputError('the labels give no example of an outline: label more frames')
    shares = np.array([min(_CROWD_SHARE / len(recording), 1) for recording in recordings for _ in recording])
    random, odds = np.random.default_rng(0), shares / shares.sum()

    def batches() -> Iterator[tuple[Array, Array]]:
        while True:
            drawn = zip(random.choice(len(targets), _BATCH, p=odds), random.random(_BATCH))
            yield _batch([targets[index][int(at * len(targets[index]))] for index, at in drawn], random)

    with threadpool_limits(1):
        return train_convnet(new_outline(), batches(), min(_STEPS_A_TARGET * len(targets), _MOST_STEPS))


def _batch(examples: list[Example], random: Random) -> tuple[Array, Array]:
    """Return maps of boxes that are somewhat off, mirrored and recoloured, and the moves that put them right."""
    count, labels, found = len(examples), *(np.array([one[part] for one in examples]) for part in (1, 2))
    boxes = labels + (found - labels) * random.random((count, 1))
    jitter = (random.normal(0, 1, (count, 4)) * random.uniform(0.02, 0.2, (count, 1))).clip(-0.35, 0.35)
    boxes += np.tile(boxes[:, 2:] - boxes[:, :2], 2) * jitter
    sides, maps = boxes[:, 2:] - boxes[:, :2], np.empty((count, SIDE, SIDE, CHANNELS), np.float32)
    for example, (x, y), (width, height), out in zip(examples, boxes[:, :2] + sides / 2, sides, maps):
        figure_maps(example.planes / _LEVELS, x, y, width, height, out)
    moves = ((labels - boxes) / np.tile(sides, 2) * _OUTWARDS).clip(-0.5, 0.5) / UNIT
    across, down, swapped = random.random((3, count)) < 0.5
    maps[across], moves[across] = maps[across, :, ::-1], moves[across][:, [2, 1, 0, 3]]
    maps[down], moves[down] = maps[down, ::-1], moves[down][:, [0, 3, 2, 1]]
    maps[swapped], moves[swapped] = maps[swapped].swapaxes(1, 2), moves[swapped][:, [1, 0, 3, 2]]
    mixes, turns = np.tile(np.eye(CHANNELS, dtype=np.float32), (count, 1, 1)), random.uniform(0, 2 * np.pi, count)
    mixes[:, BRIGHTNESS, BRIGHTNESS], mixes[:, MOTION, MOTION] = (
        random.choice([-1, 1], count),
        random.random(count) > 0.15,
    )
    cos, sin = random.uniform(0, 1.3, count) * [np.cos(turns), np.sin(turns)]
    mixes[:, HUES, HUES] = np.array([[cos, sin], [-sin, cos]]).transpose(2, 0, 1)
    return (maps.reshape(count, -1, CHANNELS) @ mixes).reshape(maps.shape), moves.astype(np.float32)
