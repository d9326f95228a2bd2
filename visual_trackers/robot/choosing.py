"""Choosing a target by a rule: among a detector's objects, or from depth alone."""

import math
from collections.abc import Sequence

from visual_trackers.core.box import Box
from visual_trackers.core.depth import NoRangeError
from visual_trackers.core.detection import Detection
from visual_trackers.core.errors import InputError, unknown_name
from visual_trackers.core.frame import Frame
from visual_trackers.features.standing import standing_objects
from visual_trackers.features.surfaces import range_of

RULES = ('largest', 'central', 'nearest', 'score')
_AHEAD = 0.3  # The share of the image by which an object ahead may be off its middle.


class NothingToChooseError(InputError):
    """This image has no object for the rule, although a later one may."""


def check_rule(rule: str) -> None:
    """Refuse a misspelt rule."""
    if rule not in RULES:
        raise unknown_name('rule', rule, RULES)


def choose(rule: str, frame: Frame, detections: Sequence[Detection] | None) -> Detection:
    """Return the detection that suits a rule best. Without a detector, the objects ahead are found in depth."""
    check_rule(rule)
    if detections is None and not frame.depth:
        raise NothingToChooseError('there are neither detections nor depth to choose from')
    found = _objects_ahead(frame) if detections is None else detections
    if not (found := [one for one in found if one.box.intersection(Box(0, 0, frame.width, frame.height)) >= 1]):
        raise NothingToChooseError('no object stands out ahead' if detections is None else 'nothing is detected')
    ranks = {
        'largest': lambda one: -one.box.side,
        'central': lambda one: math.dist(one.box.centre, (frame.width / 2, frame.height / 2)),
        # Without a range, whoever has lower feet is nearer.
        'nearest': lambda one: (_range_of(frame, one.box), -one.box.y - one.box.height),
        'score': lambda one: -one.score,
    }
    return min(found, key=ranks[rule])


def _objects_ahead(frame: Frame) -> list[Detection]:
    return [
        Detection(box, 1.0, '') for box, _ in standing_objects(frame) if abs(box.centre[0] / frame.width - 0.5) < _AHEAD
    ]


def _range_of(frame: Frame, box: Box) -> float:
    if not (depth := frame.depth):
        return math.inf
    try:
        return range_of(depth, box, (frame.width, frame.height))
    except NoRangeError:
        return math.inf
