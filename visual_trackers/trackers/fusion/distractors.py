"""Tracks of the look-alikes seen near the target. A candidate that continues one of them is not the target.

After KeepTrack (Mayer et al., ICCV 2021), with overlap and appearance in place of its learned matching.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel
from visual_trackers.features.descriptors import LENGTH
from visual_trackers.features.stripes import SIGNATURE_LENGTH
from visual_trackers.trackers.parts.camera_motion import CameraMotion

_MOST_TRACKS = 8
_PATIENCE = 30  # Frames for which an unseen track is kept.
_VELOCITY_RATE = 0.3
_COASTING = 0.95
# A sighting continues a track above this overlap, and this correlation of descriptors.
_LEAST_OVERLAP, _LEAST_CORRELATION = 0.25, 0.35
_SURE_OVERLAP, _SURE_CORRELATION, _SURE_SIGHTINGS = 0.5, 0.75, 4
# The columns of a track, after its box: its velocity in pixels a frame, the frames since it was seen, its sightings,
# and those on which the target was surely seen too. A row without sightings is free.
_VX, _VY, _UNSEEN, _SIGHTINGS, _BESIDE = range(4, 9)


class Sighting(NamedTuple):
    """A box, and its appearance."""

    box: Box
    descriptor: Array
    signature: Array


class Distractors(NamedTuple):
    """A row of each array for every track."""

    tracks: Array
    descriptors: Array
    signatures: Array

    @classmethod
    def none(cls) -> Distractors:
        """Start with no track."""
        looks = (np.zeros((_MOST_TRACKS, length), np.float32) for length in (LENGTH, SIGNATURE_LENGTH))
        return cls(np.zeros((_MOST_TRACKS, _BESIDE + 1)), *looks)

    @property
    def live(self) -> int:
        """How many tracks there are."""
        return int(np.count_nonzero(self.tracks[:, _SIGHTINGS]))

    def predicted(self, camera: CameraMotion, steps: int) -> Distractors:
        """Return the tracks moved on by their velocities, and with the camera."""
        return Distractors(_predicted(self.tracks, *camera.terms, steps), *self[1:])

    def cues(self, candidate: Sighting, recent: float, signature: Array) -> tuple[float, ...]:
        """Return the cues from `distractor` to `neighbour_colours`, given the target's correlation and signature.

        The first three are of the track in the candidate's place, and the others of the most alike track anywhere.
        """
        return _cues(*self, *candidate.box, *candidate[1:], recent, signature)

    def has(self, candidate: Sighting) -> bool:
        """Say whether a candidate is beyond doubt one that has been seen beside the target."""
        index, overlap, correlation = _nearest(*self[:2], *candidate.box, candidate.descriptor)
        sure = overlap > _SURE_OVERLAP and correlation > _SURE_CORRELATION
        return sure and self.tracks[index, _BESIDE] >= _SURE_SIGHTINGS

    def crossing(self, target: Box, descriptor: Array) -> float:
        """Return how much a moving look-alike touches the target, from 0 to 1."""
        return _crossing(*self[:2], *target.scaled(1.6, 1.2), descriptor)

    def update(self, sightings: Iterable[Sighting], target_seen: bool) -> None:
        """Continue tracks with what is not the target. Start new ones only beside a target that is surely seen."""
        for box, descriptor, signature in sightings:
            _update(*self, *box, descriptor, signature, target_seen)


@kernel
def _dot(one: Array, other: Array) -> float:
    total = np.float32(0)
    for i in range(len(one)):
        total += one[i] * other[i]
    return float(total)


@kernel
def _shared(track: Array, x: float, y: float, width: float, height: float) -> tuple[float, float]:
    """Return the area that a track shares with a box, and their IoU."""
    across = min(track[0] + track[2], x + width) - max(track[0], x)
    area = max(across, 0.0) * max(min(track[1] + track[3], y + height) - max(track[1], y), 0.0)
    return (area, area / (track[2] * track[3] + width * height - area)) if track[_SIGHTINGS] else (0.0, 0.0)


@kernel
def _predicted(tracks: Array, dx: float, dy: float, a: float, b: float, steps: int) -> Array:
    moved = tracks.copy()
    for track in moved:
        x, y, coasting = track[0] + track[2] / 2, track[1] + track[3] / 2, _COASTING if track[_UNSEEN] else 1.0
        track[_SIGHTINGS] *= track[_UNSEEN] < _PATIENCE
        if track[_SIGHTINGS]:
            track[0] += dx + a * x + b * y + track[_VX] * steps
            track[1] += dy - b * x + a * y + track[_VY] * steps
            track[_VX], track[_VY], track[_UNSEEN] = track[_VX] * coasting, track[_VY] * coasting, track[_UNSEEN] + 1
    return moved


@kernel
def _nearest(
    tracks: Array, descriptors: Array, x: float, y: float, width: float, height: float, descriptor: Array
) -> tuple[int, float, float]:
    """Return the track that a box continues best, with their overlap and correlation, which are 0 if there is none."""
    best, most_overlap, most_correlation = 0, 0.0, 0.0
    for index in range(len(tracks)):
        overlap = _shared(tracks[index], x, y, width, height)[1]
        correlation = _dot(descriptor, descriptors[index]) if overlap else 0.0
        if overlap * correlation > most_overlap * most_correlation:
            best, most_overlap, most_correlation = index, overlap, correlation
    return best, most_overlap, most_correlation


@kernel
def _cues(
    tracks: Array,
    descriptors: Array,
    signatures: Array,
    x: float,
    y: float,
    width: float,
    height: float,
    descriptor: Array,
    signature: Array,
    recent: float,
    target: Array,
) -> tuple[float, float, float, float, float]:
    strongest, shape_here, colours_here, shape, colours = 0.0, 0.0, 0.0, -1.0, -3.0
    own = np.log(max(1 - _dot(signature, target), 0.0) + 0.01)
    for index, track in enumerate(tracks):
        if track[_SIGHTINGS]:
            correlation = _dot(descriptor, descriptors[index])
            nearer = own - np.log(max(1 - _dot(signature, signatures[index]), 0.0) + 0.01)
            shape, colours = max(shape, correlation - recent), max(colours, nearer)
            weight = np.sqrt(_shared(track, x, y, width, height)[1]) * min(track[_SIGHTINGS] / 3, 1.0)
            if weight * correlation > strongest:
                strongest = weight * correlation
                shape_here, colours_here = weight * max(correlation - recent, 0.0), weight * max(nearer + 0.5, 0.0)
    return strongest, shape_here, colours_here, shape, colours


@kernel
def _crossing(
    tracks: Array, descriptors: Array, x: float, y: float, width: float, height: float, descriptor: Array
) -> float:
    most = 0.0
    for index, track in enumerate(tracks):
        if track[_SIGHTINGS] > 1:
            touch = min(2 * _shared(track, x, y, width, height)[0] / (track[2] * track[3]), 1.0)
            moving = min(np.hypot(track[_VX], track[_VY]) / (0.0125 * width), 1.0)
            most = max(most, touch * moving * max(_dot(descriptor, descriptors[index]) + 0.2, 0.0))
    return most


@kernel
def _update(
    tracks: Array,
    descriptors: Array,
    signatures: Array,
    x: float,
    y: float,
    width: float,
    height: float,
    descriptor: Array,
    signature: Array,
    target_seen: bool,
) -> None:
    index, overlap, correlation = _nearest(tracks, descriptors, x, y, width, height, descriptor)
    track = tracks[index]
    if overlap > _LEAST_OVERLAP and correlation > _LEAST_CORRELATION:
        if not track[_UNSEEN]:
            return
        track[_VX] += _VELOCITY_RATE / track[_UNSEEN] * (x + width / 2 - track[0] - track[2] / 2)
        track[_VY] += _VELOCITY_RATE / track[_UNSEEN] * (y + height / 2 - track[1] - track[3] / 2)
    elif target_seen:
        stalest = -1.0
        for other in range(len(tracks)):
            staleness = (tracks[other, _UNSEEN] + 1e-3) / min(tracks[other, _SIGHTINGS], 5.0)
            if staleness > stalest:
                index, stalest = other, staleness
        track = tracks[index]
        track[_VX] = track[_VY] = track[_SIGHTINGS] = track[_BESIDE] = 0
    else:
        return
    track[0], track[1], track[2], track[3], track[_UNSEEN] = x, y, width, height, 0
    track[_SIGHTINGS], track[_BESIDE] = track[_SIGHTINGS] + 1, track[_BESIDE] + target_seen
    for i in range(len(descriptor)):
        descriptors[index, i] = descriptor[i]
    for i in range(len(signature)):
        signatures[index, i] = signature[i]
