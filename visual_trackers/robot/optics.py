"""Pixels to directions and distances, in the camera's optical frame: x right, y down, z forward."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array

_PINHOLE_LENGTHS = (4, 5, 8, 12, 14)
_ITERATIONS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)


class Lens:
    """A `CameraInfo`, for images that are raw or else `rectified`, at any resolution."""

    def __init__(self, info: Any, rectified: bool) -> None:
        self._matrix = (
            np.array(info.p, float).reshape(3, 4)[:, :3].copy() if rectified else np.array(info.k, float).reshape(3, 3)
        )
        self._distortion = np.array([] if rectified else info.d, float)
        self._fisheye = not rectified and info.distortion_model in ('equidistant', 'fisheye')
        whole = Box(0, 0, info.width, info.height)
        self._region = (
            Box(info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height) if info.roi.width else whole
        )
        finite = np.isfinite(self._matrix).all() and np.isfinite(self._distortion).all()
        if not (finite and min(self._matrix[0, 0], self._matrix[1, 1], *self._region[2:]) > 0):
            raise InputError('the camera is not calibrated: its CameraInfo has no focal length or no size')
        known = len(self._distortion) == 4 if self._fisheye else len(self._distortion) in _PINHOLE_LENGTHS
        known &= self._fisheye or info.distortion_model in ('plumb_bob', 'rational_polynomial', '')
        if not known and self._distortion.any():
            raise InputError(
                f'unknown distortion model {info.distortion_model!r} of {len(self._distortion)} coefficients'
            )
        self._distortion = self._distortion if known else np.zeros(4)

    def rays(self, points: list[tuple[float, float]], image_size: tuple[int, int]) -> Array:
        """Return a row (x, y, 1) for each point of an image."""
        # A calibration counts from the centre of the first pixel, and a box from its corner.
        pixels = (np.array(points) / image_size * self._region[2:] + self._region[:2] - 0.5)[:, None]
        if self._fisheye:
            flat = cv2.fisheye.undistortPoints(pixels, self._matrix, self._distortion)
        else:
            undistort = getattr(cv2, 'undistortPointsIter', cv2.undistortPoints)  # OpenCV 5 merged the two.
            flat = undistort(pixels, self._matrix, self._distortion, R=None, P=None, criteria=_ITERATIONS)
        return np.column_stack([flat[:, 0], np.ones(len(points))])

    def depth_from_height(self, box: Box, image_size: tuple[int, int], height: float) -> float:
        """Return z of an upright object that is `height` tall and fills the box from top to bottom."""
        top, bottom = self.rays([(box.centre[0], box.y), (box.centre[0], box.y + box.height)], image_size)
        return height / max(float(bottom[1] - top[1]), 1e-9)
