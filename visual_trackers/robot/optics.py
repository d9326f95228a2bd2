"""Pixels to directions and distances, in the camera's optical frame: x right, y down, z forward."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array, Size, same_shape

_FISHEYE_MODELS = ('equidistant', 'fisheye', 'kannala_brandt')
_PINHOLE_MODELS = ('plumb_bob', 'rational_polynomial', '')
_FISHEYE_LENGTH, _PINHOLE_LENGTH = 4, 14
_ITERATIONS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-6)
_ANGLES = np.linspace(0, math.pi, 2048)
_MOST_PIXELS_OUT = 0.5
_BEYOND_THE_MODEL = 'the target is beyond the part of the image that the distortion model in CameraInfo can describe'


class Lens:
    """A `CameraInfo`, for images that are raw or else `rectified`, at any resolution of the calibrated shape.

    `origin` is where its rays start. The second camera of a rectified stereo pair stands beside the frame's origin.
    """

    def __init__(self, info: Any, rectified: bool) -> None:
        projection = np.array(info.p, float).reshape(3, 4)
        self._matrix = projection[:, :3].copy() if rectified else np.array(info.k, float).reshape(3, 3)
        roi = info.roi
        self._window = Box(roi.x_offset, roi.y_offset, roi.width or info.width, roi.height or info.height)
        self._binning = (max(info.binning_x, 1), max(info.binning_y, 1))
        focal = self._matrix.diagonal()[:2]
        shift = projection[:2, 3] if rectified else np.zeros(2)
        distortion = np.trim_zeros(np.array([] if rectified else info.d, float), 'b')
        finite = all(np.isfinite(values).all() for values in (self._matrix, shift, distortion))
        if not (finite and min(*focal, *self._window[2:]) > 0):
            raise InputError('the camera is not calibrated: its CameraInfo has no focal length or no size')
        self.origin = np.append(-shift / focal, 0.0)
        model = info.distortion_model.strip().lower()
        self._fisheye = not rectified and model in _FISHEYE_MODELS
        length = _FISHEYE_LENGTH if self._fisheye else _PINHOLE_LENGTH * (model in _PINHOLE_MODELS)
        if len(distortion) > length:
            raise InputError(f'unknown distortion model {info.distortion_model!r} of {len(distortion)} coefficients')
        self._distortion = np.pad(distortion, (0, max(length, _FISHEYE_LENGTH) - len(distortion)))
        cropped = self._window[2:] != (info.width, info.height)
        self._rectified_window = _rectified_window(info) if rectified and roi.do_rectify and cropped else None

    def rays(self, points: list[tuple[float, float]], image_size: Size) -> Array:
        """Return a unit vector for each point of an image."""
        window = self._window_of(image_size)
        # A calibration counts from the centre of the first pixel, and a box from its corner.
        return self._unproject(np.array(points) / image_size * window[2:] + window[:2] - 0.5)

    def range_from_height(self, box: Box, image_size: Size, height: float) -> float:
        """Return the distance, along the ray of the box's centre, to an upright object that is `height` tall."""
        x, y = box.centre
        rays = self.rays([(x, box.y), (x, y), (x, box.y + box.height)], image_size)
        level = np.hypot(rays[:, 0], rays[:, 2]).clip(1e-9)
        slopes = rays[:, 1] / level
        return float(height / max(slopes[2] - slopes[0], 1e-9) / level[1])

    def _window_of(self, image_size: Size) -> Box:
        """Return the part of the calibrated image that an image shows."""
        window, (across, down) = self._window, self._binning
        # image_proc cuts its rectified images at the raw window, whatever `do_rectify` says.
        if self._rectified_window and image_size != (window.width // across, window.height // down):
            window = self._rectified_window
        if not any(same_shape(image_size, size) for size in (window[2:], window.zoomed(1 / across, 1 / down)[2:])):
            raise InputError(
                f'CameraInfo describes {window.width:g}x{window.height:g} pixels, another shape than the '
                f'{image_size[0]}x{image_size[1]} images: calibrate this mode, or check the `camera_info` topic'
            )
        return window

    def _unproject(self, pixels: Array) -> Array:
        flat = np.linalg.solve(self._matrix[:2, :2], (pixels - self._matrix[:2, 2]).T).T
        if self._fisheye:
            return self._fisheye_rays(flat)
        rays = np.column_stack([flat, np.ones(len(flat))])
        if self._distortion.any():
            undistort = getattr(cv2, 'undistortPointsIter', cv2.undistortPoints)  # OpenCV 5 merged the two.
            model = (self._matrix, self._distortion)
            rays[:, :2] = undistort(pixels[:, None], *model, R=None, P=None, criteria=_ITERATIONS)[:, 0]
            again = cv2.projectPoints(rays, np.zeros(3), np.zeros(3), *model)[0][:, 0]
            if not np.abs(again - pixels).max() < _MOST_PIXELS_OUT:
                raise InputError(_BEYOND_THE_MODEL)
        return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))

    def _fisheye_rays(self, flat: Array) -> Array:
        """Invert Kannala and Brandt's radius of an angle. OpenCV's inverse holds only below 90 degrees."""
        radii = _ANGLES * np.polynomial.polynomial.polyval(_ANGLES**2, [1, *self._distortion])
        rising = int(np.argmax(np.append(np.diff(radii) <= 0, True))) + 1
        radius = np.linalg.norm(flat, axis=1)
        if radius.max() > radii[rising - 1]:
            raise InputError(_BEYOND_THE_MODEL)
        angle = np.interp(radius, radii[:rising], _ANGLES[:rising])
        return np.column_stack([flat * (np.sin(angle) / radius.clip(1e-12))[:, None], np.cos(angle)])


def _rectified_window(info: Any) -> Box:
    """Return the bounds of the raw region of interest's corners once they are rectified (REP 104)."""
    raw = Lens(info, rectified=False)
    x, y, width, height = raw._window
    rays = raw._unproject(np.array([(x, y), (x + width, y), (x, y + height), (x + width, y + height)], float))
    rotation = np.reshape(info.r, (3, 3)) if np.any(info.r) else np.eye(3)
    points = rays @ (np.reshape(info.p, (3, 4))[:, :3] @ rotation).T
    corners = (points[:, :2] / points[:, 2:]).round(3)
    return Box.between(*np.ceil(corners.min(axis=0)).tolist(), *np.floor(corners.max(axis=0)).tolist())
