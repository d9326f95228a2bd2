"""Tracks of the look-alikes seen near the target. A candidate that continues one of them is not the target.

After KeepTrack (Mayer et al., ICCV 2021), with overlap and appearance in place of its learned matching.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array

_MOST_TRACKS = 8
_PATIENCE = 30  # Frames for which an unseen track is kept.
_VELOCITY_RATE = 0.3
_COASTING = 0.95
# A sighting continues a track above this overlap, and this correlation of descriptors.
_LEAST_OVERLAP, _LEAST_CORRELATION = 0.25, 0.35
_SURE_OVERLAP, _SURE_CORRELATION, _SURE_SIGHTINGS = 0.5, 0.75, 4


class Sighting(NamedTuple):
    """A box that is not the target, and its appearance."""

    box: Box
    descriptor: Array
    signature: Array


class Distractor(NamedTuple):
    """Its last sighting moved on to now, its velocity in pixels a frame, and the frames since it was seen.

    Of its `sightings`, `beside` counts those on which the target was surely seen too.
    """

    seen: Sighting
    velocity: tuple[float, float] = (0.0, 0.0)
    unseen: int = 0
    sightings: int = 1
    beside: int = 1


def predict(tracks: Iterable[Distractor], dx: float, dy: float, steps: int) -> list[Distractor]:
    """Move the tracks on by their velocities, and by the camera's shift."""
    return [
        Distractor(
            Sighting(box.moved(dx + vx * steps, dy + vy * steps), descriptor, signature),
            (vx * _COASTING, vy * _COASTING) if unseen else (vx, vy),
            unseen + 1,
            *counts,
        )
        for (box, descriptor, signature), (vx, vy), unseen, *counts in tracks
        if unseen < _PATIENCE
    ]


def nearest(tracks: list[Distractor], candidate: Sighting) -> tuple[int, float, float]:
    """Return the track that a candidate continues best, or -1, with their overlap and correlation."""
    best, strength = (-1, 0.0, 0.0), 0.0
    for index, track in enumerate(tracks):
        if overlap := candidate.box.iou(track.seen.box):
            correlation = float(candidate.descriptor @ track.seen.descriptor)
            if overlap * correlation > strength:
                best, strength = (index, overlap, correlation), overlap * correlation
    return best


def is_taken(tracks: list[Distractor], candidate: Sighting) -> bool:
    """Say whether a candidate is beyond doubt one that has been seen beside the target."""
    index, overlap, correlation = nearest(tracks, candidate)
    return overlap > _SURE_OVERLAP and correlation > _SURE_CORRELATION and tracks[index].beside >= _SURE_SIGHTINGS


def cues(tracks: list[Distractor], candidate: Sighting, recent: float, signature: Array) -> tuple[float, ...]:
    """Return the cues from `distractor` to `neighbour_colours`, given the target's correlation and signature.

    The first three are of the track in the candidate's place, and the others of the most alike track anywhere.
    """
    strongest, here, shape, colours = 0.0, (0.0, 0.0, 0.0), -1.0, -3.0
    own = math.log(max(1 - float(candidate.signature @ signature), 0) + 0.01)
    for (box, descriptor, other), _, _, sightings, _ in tracks:
        correlation = float(candidate.descriptor @ descriptor)
        nearer = own - math.log(max(1 - float(candidate.signature @ other), 0) + 0.01)
        shape, colours = max(shape, correlation - recent), max(colours, nearer)
        if (weight := candidate.box.iou(box) ** 0.5 * min(sightings / 3, 1)) * correlation > strongest:
            strongest = weight * correlation
            here = (strongest, weight * max(correlation - recent, 0), weight * max(nearer + 0.5, 0))
    return *here, shape, colours


def crossing(tracks: list[Distractor], target: Box, descriptor: Array) -> float:
    """Return how much a moving look-alike touches the target, from 0 to 1."""
    reach, most = target.scaled(1.6, 1.2), 0.0
    for (box, other, _), velocity, _, sightings, _ in tracks:
        if sightings > 1 and (shared := reach.intersection(box)):
            moving = min(math.hypot(*velocity) / (0.02 * target.width), 1)
            most = max(most, min(2 * shared / box.side**2, 1) * moving * max(float(descriptor @ other) + 0.2, 0))
    return most


def update(tracks: list[Distractor], sightings: Iterable[Sighting], target_seen: bool) -> list[Distractor]:
    """Continue tracks with what is not the target. Start new ones only beside a target that is surely seen."""
    for sighting in sightings:
        index, overlap, correlation = nearest(tracks, sighting)
        if overlap > _LEAST_OVERLAP and correlation > _LEAST_CORRELATION:
            old, (vx, vy), unseen, count, beside = tracks[index]
            if unseen:
                (x, y), (old_x, old_y), gain = sighting.box.centre, old.box.centre, _VELOCITY_RATE / unseen
                tracks[index] = Distractor(
                    sighting, (vx + gain * (x - old_x), vy + gain * (y - old_y)), 0, count + 1, beside + target_seen
                )
        elif target_seen:
            tracks.append(Distractor(sighting))
    if len(tracks) > _MOST_TRACKS:
        tracks.sort(key=lambda track: track.unseen / min(track.sightings, 5))
    return tracks[:_MOST_TRACKS]
