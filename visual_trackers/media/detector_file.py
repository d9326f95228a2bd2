"""A trained detector as a file."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

from visual_trackers.core.errors import FileError
from visual_trackers.detectors import detector_type
from visual_trackers.detectors.background import Background
from visual_trackers.detectors.base import Detector
from visual_trackers.detectors.footage import MOST_CLASSES, MOST_PIXELS
from visual_trackers.media.model_file import model_kind, read_model, write_model

_KIND = 'detector'
DETECTOR = model_kind(_KIND)


def save_detector(detector: Detector[Any], path: str | Path) -> None:
    """Save a detector with its present background."""
    header = {'method': detector.name, 'classes': detector.classes, 'parameters': dataclasses.asdict(detector.config)}
    write_model(
        Path(path).expanduser(), _KIND, header, {'background': detector.background.picture, **detector.state_dict()}
    )


def load_detector(path: str | Path) -> Detector[Any]:
    """Load a detector, ready for `detect`."""
    with read_model(Path(path).expanduser(), _KIND) as (header, archive):
        method, classes = detector_type(header['method']), [str(name) for name in header['classes']]
        picture = archive.take('background', (None, None, 3), bounds=(0, 256))
        if min(picture.shape[:2]) < 16 or picture.size > 6 * MOST_PIXELS or not 0 < len(classes) <= MOST_CLASSES:
            raise FileError('its background or its list of classes is of no possible size')
        detector = method(method.config_type.from_values(header['parameters']), classes, Background(picture))
        detector.load_state_dict(archive)
        return detector
