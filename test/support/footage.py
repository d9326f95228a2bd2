"""Generated footage, and the real footage where it is present."""

from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from visual_trackers import Box, create_tracker
from visual_trackers.media.labels.reading import read_labels
from visual_trackers.media.sources.opening import open_source
from visual_trackers.media.sources.scene import paste, texture

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / 'shared' / 'data'
needs_real_footage = pytest.mark.skipif(not DATA.is_dir(), reason='the real footage is absent')
START = Box(100.0, 80.0, 48.0, 40.0)


@cache
def _backdrop(size, seed):
    return texture(*size, grain=40, seed=seed) // 2 + 60


@cache
def _sprite(width, height, seed):
    return texture(width, height, grain=max(min(width, height) / 4, 3), seed=seed)


def picture(box=START, size=(320, 240), sprite=(48, 40), seed=0):
    """A textured target at a box, or none, on a still background."""
    image = _backdrop(size, 100 + seed).copy()
    if box:
        paste(image, _sprite(*sprite, seed), Box(*box))
    return image


def drift(count, start=START, step=(2.0, 1.0), **options):
    """Images and true boxes of a target that moves in a straight line."""
    boxes = [start.moved(index * step[0], index * step[1]) for index in range(count)]
    return [picture(box, **options) for box in boxes], boxes


def follow(name, images, box, **parameters):
    """The estimates for all images but the first."""
    tracker = create_tracker(name, **parameters)
    tracker.init(images[0], box)
    return [tracker.update(image) for image in images[1:]]


def centre_error(box, truth):
    return np.inf if box is None else float(np.hypot(*np.subtract(box.centre, truth.centre)))


def real_sequence(name, count=None):
    """Images and true boxes of a real sequence, such as otb/Crossing."""
    images = [stamped.frame.to_array() for stamped in islice(open_source(DATA / name), count)]
    labels = read_labels(DATA / name / 'groundtruth_rect.txt')['']
    return images, [labels.box(row) for row in range(len(images))]
