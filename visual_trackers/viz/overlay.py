"""Boxes and captions drawn on frames."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.detection import Detection
from visual_trackers.core.estimate import Estimate, State
from visual_trackers.core.frame import Array, Frame

Colour = tuple[int, int, int]
STATE_COLOURS: dict[State, Colour] = {
    State.TRACKING: (80, 220, 60),
    State.UNCERTAIN: (0, 190, 255),
    State.LOST: (80, 80, 255),
}
_LEAST_SHOWN_ANGLE = math.radians(5)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
_HINT_SIZE, _HINT_LINE, _NARROWEST_HINT = 0.45, 17, 320


def canvas(frame: Frame) -> Array:
    """Return a BGR copy of a frame to draw on."""
    image = frame.to_array()
    return image.copy() if frame.channels == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)


def draw_box(image: Array, box: Box, colour: Colour, caption: str = '') -> None:
    """Outline a box, with a caption above it."""
    left, top = round(box.x), round(box.y)
    corner = (round(box.x + box.width) - 1, round(box.y + box.height) - 1)
    cv2.rectangle(image, (left, top), corner, colour, max(round(2 * _zoom(image)), 1))
    if caption:
        draw_caption(image, caption, left, top, colour)


def draw_caption(image: Array, text: str, left: int, bottom: int, colour: Colour) -> None:
    """Write dark text on a coloured strip, moved as far as needed to stay on the image."""
    size = 0.45 * _zoom(image)
    weight = max(round(2 * size), 1)
    (width, height), descent = cv2.getTextSize(text, _FONT, size, weight)
    left = max(min(left, image.shape[1] - width - 4), 0)
    bottom = max(min(bottom, image.shape[0]), height + descent + 3)
    cv2.rectangle(image, (left, bottom - height - descent - 3), (left + width + 4, bottom), colour, cv2.FILLED)
    cv2.putText(image, text, (left + 2, bottom - descent), _FONT, size, (0, 0, 0), weight, cv2.LINE_AA)


def with_hint(image: Array, hint: str) -> Array:
    """Return the image above a strip of text, wrapped so that it fits and hides nothing."""
    width, lines = max(image.shape[1], _NARROWEST_HINT), ['']
    for word in hint.split():
        if lines[-1] and cv2.getTextSize(f'{lines[-1]} {word}', _FONT, _HINT_SIZE, 1)[0][0] > width - 8:
            lines.append('')
        lines[-1] = f'{lines[-1]} {word}'.lstrip()
    strip = _HINT_LINE * len(lines) + 6
    shown = cv2.copyMakeBorder(image, 0, strip, 0, width - image.shape[1], cv2.BORDER_CONSTANT, value=(40, 40, 40))
    for number, line in enumerate(lines, 1):
        cv2.putText(shown, line, (4, len(image) + _HINT_LINE * number), _FONT, _HINT_SIZE, (255,) * 3, 1, cv2.LINE_AA)
    return np.asarray(shown)


def draw_estimate(image: Array, estimate: Estimate, name: str, line: int = 0) -> None:
    """Show a target's name, state, confidence and whether it is learning. Lost ones are listed by `line`."""
    colour = STATE_COLOURS[estimate.state]
    caption = f'{name} {estimate.state.name} {estimate.confidence:.2f}'
    if estimate.box is None:
        draw_caption(image, caption, 0, round(20 * _zoom(image) * (line + 1)), colour)
    else:
        draw_box(image, estimate.box, colour, caption + ' learning' * estimate.learning.learning)
        if abs(estimate.angle) > _LEAST_SHOWN_ANGLE:
            _draw_turn(image, estimate.box, estimate.angle, colour)


def _draw_turn(image: Array, box: Box, angle: float, colour: Colour) -> None:
    """Point from the centre to where the target's top has turned."""
    (x, y), reach = box.centre, min(box[2:]) / 2
    tip = (round(x - reach * math.sin(angle)), round(y - reach * math.cos(angle)))
    cv2.arrowedLine(image, (round(x), round(y)), tip, colour, max(round(2 * _zoom(image)), 1), cv2.LINE_AA, 0, 0.3)


def draw_detections(image: Array, detections: Iterable[Detection], scores: bool = True) -> None:
    """Show each detection's class and score."""
    for box, score, label in detections:
        draw_box(image, box, STATE_COLOURS[State.TRACKING], f'{label} {score:.2f}' if scores else label)


def failure_picture(frame: Frame, box: Box | None, truth: Box | None) -> bytes:
    """Return a small JPEG of a frame, with the truth in green and the tracker's box in red."""
    zoom = 360 / max(frame.width, frame.height)
    size = (max(round(frame.width * zoom), 1), max(round(frame.height * zoom), 1))
    image = cv2.resize(canvas(frame), size, interpolation=cv2.INTER_AREA)
    for shown, state in ((truth, State.TRACKING), (box, State.LOST)):
        if shown:
            draw_box(image, shown.zoomed(zoom, zoom), STATE_COLOURS[state])
    return bytes(cv2.imencode('.jpg', image, [cv2.IMWRITE_JPEG_QUALITY, 75])[1])


def _zoom(image: Array) -> float:
    return max(float(image.shape[1]) / 800, 0.8)
