"""Between this package's types and ROS messages."""

from typing import Any

import cv2
import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from sensor_msgs.msg import CompressedImage, Image

from visual_trackers.core.estimate import Learning
from visual_trackers.core.frame import Array
from visual_trackers.media.sources.source import NANOSECONDS

_GREY_ENCODINGS = {'uint8': 'mono8', 'uint16': '16UC1', 'float32': '32FC1'}


def time_message(stamp: int) -> Time:
    """Convert nanoseconds to a Time."""
    return Time(sec=stamp // NANOSECONDS, nanosec=stamp % NANOSECONDS)


def image_message(image: Array, header: Any, compressed: bool = False) -> Any:
    """Convert BGR, grey or depth pixels to an Image, or to a JPEG CompressedImage."""
    if compressed:
        message, image = CompressedImage(header=header, format='jpeg'), cv2.imencode('.jpg', image)[1]
    else:
        encoding = 'bgr8' if image.shape[2:] == (3,) else _GREY_ENCODINGS[image.dtype.name]
        height, width = image.shape[:2]
        message = Image(header=header, height=height, width=width, encoding=encoding, step=image[0].nbytes)
    message.data.frombytes(np.ascontiguousarray(image).data.cast('B'))
    return message


def learning_values(learning: Learning) -> dict[str, Any]:
    """Return a learning state as values for /diagnostics."""
    values = learning._asdict()
    details = values.pop('details')
    return {**values, **details}


def diagnostic_status(name: str, level: Any, message: str, values: dict[str, Any]) -> DiagnosticStatus:
    """Build one entry of /diagnostics."""
    pairs = [
        KeyValue(key=key, value=f'{value:.4g}' if isinstance(value, float) else str(value))
        for key, value in values.items()
    ]
    return DiagnosticStatus(level=level, name=name, message=message, hardware_id='none', values=pairs)


def different_frames(one: Any, other: Any) -> bool:
    """Say whether two headers both name a coordinate frame, and not the same one."""
    return len({one.frame_id.lstrip('/'), other.frame_id.lstrip('/')} - {''}) > 1
