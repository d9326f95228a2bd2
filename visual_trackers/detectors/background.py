"""A fixed camera's empty scene, and how far a picture differs from it. Pictures are uint8 BGR at a working size."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.jit import kernel

MOVING_LEVEL = 24
_MEDIAN_OF = 41
_STILL_RATE = 0.02
_MOVING_RATE = 0.0005
_UPHEAVAL_RATE = 0.1
_UPHEAVAL_SHARE = 0.6
_VIEW_WIDTH = 192
_NOISE_DETAIL, _STRONG_DETAIL = 0.5, 2.0
_PLAIN = 0.02  # A background with less detail than this cannot show that the camera has moved.
_LEAST_AGREEMENT = 0.5


def working_picture(frame: Frame, size: tuple[int, int]) -> Array:
    """Return a frame as a BGR picture of this width and height."""
    pixels = frame.to_array()
    while pixels.shape[1] > 2 * size[0] and pixels.shape[0] > 2 * size[1]:
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5)
    pixels = cv2.resize(pixels, size)
    return np.asarray(pixels if frame.channels == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))


def moving_share(difference: Array) -> float:
    """Return the share of a difference image's pixels that count as moving."""
    return np.count_nonzero(difference > MOVING_LEVEL) / difference.size


class Background:
    """Follows slow changes. What moves is absorbed far more slowly, so an object may stop for a while."""

    def __init__(self, picture: Array) -> None:
        self.picture = picture.astype(np.float32)

    @classmethod
    def of(cls, pictures: Sequence[Array]) -> Background:
        """Take the median of some of the pictures, refusing those of a camera that moves."""
        chosen = pictures[:: len(pictures) // _MEDIAN_OF + 1]
        background = cls(np.median(chosen, axis=0))
        if np.mean([background.shows_same_view(picture) for picture in chosen]) < 0.75:
            raise InputError('the camera moves: these detectors need a fixed one. Use --frames to choose a still part')
        return background

    @property
    def size(self) -> tuple[int, int]:
        """The working width and height."""
        return self.picture.shape[1], self.picture.shape[0]

    @property
    def pixels(self) -> int:
        """The working width times the height."""
        return self.size[0] * self.size[1]

    def shows_same_view(self, picture: Array) -> bool:
        """Say whether a picture's fine detail lines up with the background's, whatever the light."""
        usual, now = _detail(self.picture), _detail(picture)
        # Signs alone, so that objects in front count by their area and not by their contrast.
        weights = np.clip(np.abs(usual) - _NOISE_DETAIL, 0, _STRONG_DETAIL)
        return bool(weights.mean() < _PLAIN or np.average(np.sign(usual * now), weights=weights) > _LEAST_AGREEMENT)

    def difference(self, picture: Array) -> Array:
        """Return each pixel's largest difference over the channels, as uint8."""
        return _difference(picture, self.picture)

    def update(self, picture: Array, difference: Array) -> None:
        """Blend in a picture. When most of it has changed, as when lights come on, do so quickly."""
        upheaval = moving_share(difference) > _UPHEAVAL_SHARE
        _blend(picture, difference, _STILL_RATE, _UPHEAVAL_RATE if upheaval else _MOVING_RATE, self.picture)


def _detail(picture: Array) -> Array:
    size = (_VIEW_WIDTH, max(_VIEW_WIDTH * picture.shape[0] // picture.shape[1], 16))
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(grey - cv2.blur(grey, (5, 5)))


@kernel
def _difference(picture: Array, background: Array) -> Array:
    pixels, usual = picture.reshape(picture.size), background.reshape(picture.size)
    difference = np.empty(picture.size // 3, np.uint8)
    for i in range(len(difference)):
        blue, green = (
            abs(np.float32(pixels[3 * i]) - usual[3 * i]),
            abs(np.float32(pixels[3 * i + 1]) - usual[3 * i + 1]),
        )
        difference[i] = np.int32(
            min(max(blue, green, abs(np.float32(pixels[3 * i + 2]) - usual[3 * i + 2])), np.float32(255))
        )
    return difference.reshape(picture.shape[:2])


@kernel
def _blend(picture: Array, difference: Array, still_rate: float, moving_rate: float, background: Array) -> None:
    pixels, usual, levels = (
        picture.reshape(picture.size),
        background.reshape(picture.size),
        difference.reshape(difference.size),
    )
    for i in range(len(levels)):
        rate = np.float32(moving_rate if levels[i] > MOVING_LEVEL else still_rate)
        for channel in range(3):
            # The offset keeps black from decaying into slow denormal numbers.
            usual[3 * i + channel] += rate * (
                np.float32(pixels[3 * i + channel]) + np.float32(1e-6) - usual[3 * i + channel]
            )
