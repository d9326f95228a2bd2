"""From a peak to the target's pose: its scale, angle and outline."""

from __future__ import annotations

import math

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array, Frame
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.outline import Outline
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.parts.size_filter import AngleFilter, SizeFilter

_SCALE_STEP, _SCALE_GAIN, _SCALE_RATE = 1.2, 0.8, 0.03
_ANGLE_STEP, _ANGLE_RATE = 0.2, 0.03
# Shares of the way back to the first aspect, and to upright, that are gone in a frame.
_ASPECT_RETURN, _ANGLE_RETURN = 0.008, 0.02
_STEADY_STEPS = 0.15  # After so small a turn, the next frame's is not measured.
_DRIFT = 0.7  # Radians. A turn well beyond this is meant, and is not drawn back.
# Shares of the box's side. An edge with this likely error moves by half.
_CLEAR_ERROR, _MOST_MOVE = 0.06, 0.3
# The user's box need not hug the object. This share of its first gap to the outline is taken as meant.
_FIRST_SHARE = 0.5
_UNSEEN_SHARE = 0.5  # An edge that is off the image is a guess, and moves more slowly.


class Refinement:
    """Filters follow gradual change. The outline corrects their drift, as far as it is clear."""

    def __init__(self, config: FusionConfig, frame: Frame, pose: Pose, first: Outline) -> None:
        self._config, box = config, pose.box
        self._scale, self._turn = SizeFilter(frame, box, _SCALE_STEP), AngleFilter(frame, box, _ANGLE_STEP)
        self._steady = False
        self._first_aspect = box.width / box.height
        self._first_moves = np.clip(first.moves, -0.5, 0.5)

    def refine(self, frame: Frame, pose: Pose, outline: Outline, upright: float, learning: bool, frames: int) -> Pose:
        """Return a better pose, given the outline that was read at this one and the `frames` since the last."""
        config, (box, angle) = self._config, pose
        frame = frame.turned(angle)
        scaled = self._scale.resize(frame, box, _SCALE_RATE * learning, _SCALE_GAIN * math.sqrt(frames))
        steps = 0.0
        if config.angle_gain and not (self._steady and learning and frames == 1):
            steps = self._turn.offset(frame, scaled, _ANGLE_RATE * learning)
        angle, self._steady = angle + config.angle_gain * _ANGLE_STEP * steps, 0 < abs(steps) < _STEADY_STEPS
        grown = (scaled.width / box.width - 1) / 2
        unseen = (box.x < 0, box.y < 0, box.x + box.width > frame.width, box.y + box.height > frame.height)
        gains = [config.outline_gain * (_UNSEEN_SHARE if edge else 1) for edge in unseen]
        left, top, right, bottom = (
            _moved(move - _FIRST_SHARE * first - grown, gain / (1 + (error / _CLEAR_ERROR) ** 2), frames)
            for move, error, first, gain in zip(*outline, self._first_moves.tolist(), gains)
        )
        wider, taller = 1 + left + right, 1 + top + bottom
        zoom, stretch = math.sqrt(wider * taller), (wider / taller) ** (config.aspect_gain / 2)
        stretch *= (self._first_aspect * box.height / box.width) ** _ASPECT_RETURN
        pose = Pose(scaled.scaled(zoom * stretch, zoom / stretch), pose.angle)
        box = pose.moved((right - left) / 2 * scaled.width, (bottom - top) / 2 * scaled.height).box
        lean = math.remainder(angle - upright, math.tau)
        return Pose(box, angle - _ANGLE_RETURN * lean * math.exp(-((lean / _DRIFT) ** 4)))

    def state_dict(self) -> dict[str, Array]:
        """Return the filters, and the first outline."""
        return {**self._scale.state_dict('scale'), **self._turn.state_dict('angle'), 'first_outline': self._first_moves}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored `state_dict`. A filter for the angle that it lacks is learned anew."""
        self._scale.load_state_dict(archive, 'scale')
        if 'angle_first' in archive:
            self._turn.load_state_dict(archive, 'angle')
        archive.fill('first_outline', self._first_moves, (-0.5, 0.5))


def _moved(gap: float, share: float, frames: int) -> float:
    """Return how far an edge moves that closes a share of its gap on each of some frames."""
    return min(max(gap * (1 - (1 - share) ** frames), -_MOST_MOVE), _MOST_MOVE)
