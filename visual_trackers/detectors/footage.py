"""What a detector is trained on: a few labelled pictures and many unlabelled ones, at a working size."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array, Frame, Size
from visual_trackers.detectors.background import Background, working_picture

LEAST_BOXES, LEAST_FRAMES, LEAST_OF_A_CLASS = 15, 3, 5
MOST_LABELLED_FRAMES, MOST_CLASSES = 500, 16
_MOST_UNLABELLED, _CLIP = 500, 10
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

    def only(self, label: int) -> Labelled:
        """Return this with the objects of one class."""
        return self._replace(boxes=self.boxes[self.classes == label], classes=self.classes[self.classes == label])


class Footage(NamedTuple):
    """The labelled pictures are split into those to train on and those that set the thresholds.

    The unlabelled ones are held by frame, in short clips, since constraints need adjacent frames.
    """

    classes: list[str]
    background: Background
    training: list[Labelled]
    validation: list[Labelled]
    unlabelled: dict[int, Array]


def gather_footage(
    frames: Iterable[tuple[int, Frame]], labels: Mapping[int, Sequence[Detection]], span: range
) -> Footage:
    """Keep the labelled frames, and evenly spread clips of the others in `span`. Frames count from 0.

    A label with a score of 0 is to be ignored.
    """
    objects = [one for found in labels.values() for one in found if one.score]
    classes = _checked_classes(objects, sum(any(one.score for one in found) for found in labels.values()))
    side, last = float(np.median([one.box.side for one in objects])), max(span.stop - 1, *labels)
    labelled: list[Labelled] = []
    clips, size, index = Clips(span), (0, 0), -1
    for index, frame in takewhile(lambda item: item[0] <= last, frames):
        size = size if any(size) else working_size(frame, _WORKING_SIDE / side)
        if index in labels:
            labelled.append(labelled_picture(frame, index, size, labels[index], classes))
        else:
            clips.offer(index, frame, size)
    if index < max(labels):
        raise InputError(f'frame {max(labels) + 1} is labelled, but the source has {index + 1} frames')
    return Footage(classes, clips.background(), *_split(labelled, classes), clips.pictures)


def gather_unlabelled(frames: Iterable[tuple[int, Frame]], span: range, classes: list[str], pixels: int) -> Footage:
    """Keep clips of a scene that has no labels, at a working size of about this many pixels."""
    clips, size = Clips(span), (0, 0)
    for index, frame in takewhile(lambda item: item[0] < span.stop, frames):
        size = size if any(size) else working_size(frame, (pixels / (frame.width * frame.height)) ** 0.5)
        clips.offer(index, frame, size)
    return Footage(classes, clips.background(), [], [], clips.pictures)


def working_size(frame: Frame, zoom: float) -> Size:
    """Return a frame's size at a zoom, never enlarged and never above MOST_PIXELS."""
    zoom = min(zoom, (MOST_PIXELS / (frame.width * frame.height)) ** 0.5, 1)
    return max(round(frame.width * zoom), 16), max(round(frame.height * zoom), 16)


class Clips:
    """Keeps evenly spread clips of a span of frames, however long that turns out to be."""

    def __init__(self, span: range) -> None:
        self.pictures: dict[int, Array] = {}
        self._span, self._stride = span, 1

    def offer(self, index: int, frame: Frame, size: Size) -> None:
        """Keep a frame if it is due."""
        if index in self._span and self._is_due(index):
            self.pictures[index] = working_picture(frame, size)
        if len(self.pictures) > _MOST_UNLABELLED:
            self._stride *= 2
            self.pictures = {kept: picture for kept, picture in self.pictures.items() if self._is_due(kept)}

    def background(self) -> Background:
        """Return the empty scene."""
        if (count := len(self.pictures)) < _LEAST_PICTURES:
            raise InputError(
                f'{count} unlabelled frames are too few to learn the background: {_LEAST_PICTURES} are needed'
            )
        return Background.of(list(self.pictures.values()))

    def _is_due(self, index: int) -> bool:
        return (index - self._span.start) // _CLIP % self._stride == 0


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
