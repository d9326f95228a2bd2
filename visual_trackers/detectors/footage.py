"""What a detector is trained on: a few labelled pictures and many unlabelled ones, at a working size."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array, Frame
from visual_trackers.detectors.background import Background, working_picture

LEAST_BOXES, LEAST_FRAMES, LEAST_OF_A_CLASS = 15, 3, 5
MOST_LABELLED_FRAMES, MOST_CLASSES = 500, 16
_MOST_UNLABELLED = 500
_LEAST_PICTURES = 15
_WORKING_SIDE = 30
MOST_PIXELS = 640 * 480
_VALIDATION_SHARE = 0.3


class Labelled(NamedTuple):
    """A picture with the (n, 4) boxes and class indices of all its objects, and boxes that count for nothing."""

    picture: Array
    boxes: Array
    classes: Array
    ignored: Array


class Footage(NamedTuple):
    """The labelled pictures are split into those to train on and those that set the thresholds."""

    classes: list[str]
    background: Background
    training: list[Labelled]
    validation: list[Labelled]
    unlabelled: list[Array]


def gather_footage(
    frames: Iterable[tuple[int, Frame]], labels: Mapping[int, Sequence[Detection]], span: range
) -> Footage:
    """Keep the labelled frames, and an even sample of the others in `span`. Frames count from 0.

    A label with a score of 0 is to be ignored.
    """
    objects = [one for found in labels.values() for one in found if one.score]
    classes = _checked_classes(objects, sum(any(one.score for one in found) for found in labels.values()))
    side, last = float(np.median([one.box.side for one in objects])), max(span.stop - 1, *labels)
    labelled: list[Labelled] = []
    unlabelled: list[Array] = []
    size, stride, index = (0, 0), 1, -1
    for index, frame in takewhile(lambda item: item[0] <= last, frames):
        if size == (0, 0):
            zoom = min(_WORKING_SIDE / side, (MOST_PIXELS / (frame.width * frame.height)) ** 0.5, 1)
            size = (max(round(frame.width * zoom), 16), max(round(frame.height * zoom), 16))
        if index in labels:
            labelled.append(labelled_picture(frame, index, size, labels[index], classes))
        elif index in span and (index - span.start) % stride == 0:
            unlabelled.append(working_picture(frame, size))
            if len(unlabelled) > _MOST_UNLABELLED:
                unlabelled, stride = unlabelled[::2], 2 * stride
    if index < max(labels):
        raise InputError(f'frame {max(labels) + 1} is labelled, but the source has {index + 1} frames')
    if len(unlabelled) < _LEAST_PICTURES:
        raise InputError(
            f'{len(unlabelled)} unlabelled frames are too few to learn the background: {_LEAST_PICTURES} are needed'
        )
    return Footage(classes, Background.of(unlabelled), *_split(labelled, classes), unlabelled)


def _checked_classes(objects: Sequence[Detection], frames: int) -> list[str]:
    if len(objects) < LEAST_BOXES or frames < LEAST_FRAMES:
        needed = f'at least {LEAST_BOXES} in {LEAST_FRAMES} frames are needed, and about 50 work well'
        raise InputError(f'too few labels: {len(objects)} box(es) in {frames} frame(s); {needed}')
    if frames > MOST_LABELLED_FRAMES:
        raise InputError(f'{frames} frames are labelled; the limit is {MOST_LABELLED_FRAMES}, and about ten suffice')
    names, counts = np.unique([one.label for one in objects], return_counts=True)
    if len(names) > MOST_CLASSES:
        raise InputError(f'the labels name {len(names)} classes; the limit is {MOST_CLASSES}')
    if counts.min() < LEAST_OF_A_CLASS:
        raise InputError(
            f'too few labels of class {names[counts.argmin()]}: {counts.min()}, and {LEAST_OF_A_CLASS} are needed'
        )
    return [str(name) for name in names[np.argsort(-counts, kind='stable')]]


def labelled_picture(
    frame: Frame, index: int, size: tuple[int, int], found: Sequence[Detection], classes: list[str]
) -> Labelled:
    """Return a frame and its objects at the working size."""
    for one in found:
        if one.score and not one.box.share_inside(frame.width, frame.height) > 0.2:
            raise InputError(
                f'the label {one.box} of frame {index + 1} lies off the {frame.width}x{frame.height} image'
            )
    boxes = np.array([one.box.zoomed(size[0] / frame.width, size[1] / frame.height) for one in found]).reshape(-1, 4)
    counted = np.array([bool(one.score) for one in found], bool)
    kinds = np.array([classes.index(one.label) for one in found if one.score], np.int64)
    return Labelled(working_picture(frame, size), boxes[counted], kinds, boxes[~counted])


def _split(labelled: list[Labelled], classes: list[str]) -> tuple[list[Labelled], list[Labelled]]:
    """Deal frames in order of time, holding back about a third of the boxes, and some of every class."""
    training: list[Labelled] = []
    validation: list[Labelled] = []
    trained, held = np.zeros((2, len(classes)))
    for one in labelled:
        counts = np.bincount(one.classes, minlength=len(classes))
        present = counts > 0
        due = held.sum() + counts.sum() / 2 < _VALIDATION_SHARE * (trained + held + counts).sum()
        hold = present.any() and trained[present].all() and (due or not held[present].all())
        (validation if hold else training).append(one)
        (held if hold else trained)[:] += counts
    if not held.all():
        raise InputError(f'class {classes[held.argmin()]} is in too few frames: label it in some more')
    return training, validation
