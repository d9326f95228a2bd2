"""Where the target is expected, and how far a candidate is from there."""

from __future__ import annotations

import math
from typing import NamedTuple

from visual_trackers.core.box import Box

# Shares of an error that are taken up in a frame. The course is a slow alpha-beta filter.
_VELOCITY_RATE = 0.36
_COURSE_RATE, _COURSE_VELOCITY_RATE = 0.25, 0.04
_ERROR_RATE = 0.1
_PAN_RATE = 0.3
_SPREAD, _LONGEST_SPREAD = 0.1, 60
_RECKONING_ERROR = 0.5
_COASTING = 0.975
_ERROR_FLOOR = 0.06  # Target sizes: the noise of a box's centre.
_SHAKE_FLOOR = 0.02  # Target sizes: a smaller shake tells nothing about the coupling.
_JOLT_SHARE = 0.03
_ZOOM_FLOOR, _ZOOM_RATE = 0.01, 0.1
Vector = tuple[float, float]


class Motion(NamedTuple):
    """The `expected` box and its velocity, the slower `course`, and by how many sizes each usually misses.

    Velocities are in pixels a frame, against the background, which itself usually moves by `pan`. An occluder that
    takes the box away leaves the course. A camera that follows the target shakes the background alone, so `coupling`
    holds the sums from which to tell how much of a `shake` the target shares.
    """

    expected: Box
    course: Box
    velocity: Vector = (0.0, 0.0)
    course_velocity: Vector = (0.0, 0.0)
    usual_errors: Vector = (0.15, 0.2)
    pan: Vector = (0.0, 0.0)
    coupling: Vector = (0.0, 0.0)
    shake: Vector = (0.0, 0.0)
    age: int = 0

    def predicted(self, dx: float, dy: float, steps: int, momentum: float, lost: bool) -> Motion:
        """Move on by some frames, and by the camera's shift. A lost target coasts along its course."""
        (vx, vy), (cx, cy), (px, py) = self.velocity, self.course_velocity, self.pan
        shake = (dx - px * steps, dy - py * steps)
        pan = (px + _PAN_RATE * shake[0] / steps, py + _PAN_RATE * shake[1] / steps)
        unshared = 0.0 if lost else 1 - self._shared(shake)
        dx, dy = dx - unshared * shake[0], dy - unshared * shake[1]
        course = self.course.moved(dx + cx * steps, dy + cy * steps)
        if lost:
            slower = (cx * _COASTING, cy * _COASTING)
            expected = self.expected.moved(dx + cx * steps, dy + cy * steps)
            return Motion(expected, course, slower, slower, self.usual_errors, pan, self.coupling, shake, self.age)
        # Momentum damps the velocity in the image, where a followed target hardly moves.
        expected = self.expected.moved(
            dx + (momentum * (vx + px) - px) * steps, dy + (momentum * (vy + py) - py) * steps
        )
        # The part of a shake that was not shared has changed the pan, but not the target's speed in the image.
        drift_x, drift_y = unshared * (px - pan[0]), unshared * (py - pan[1])
        velocities = (vx + drift_x, vy + drift_y), (cx + drift_x, cy + drift_y)
        return Motion(expected, course, *velocities, self.usual_errors, pan, self.coupling, shake, self.age)

    def _shared(self, shake: Vector) -> float:
        """Return the share of a shake by which the target should move. One far above the usual is shared in full."""
        (products, squares), prior = self.coupling, (_SHAKE_FLOOR * self.expected.side) ** 2
        prior += _JOLT_SHARE * (shake[0] ** 2 + shake[1] ** 2)
        return min(max((products + prior) / (squares + prior), 0.0), 1.0)

    def spread(self, frames_lost: int, reckoned: float) -> float:
        """Return how many times vaguer the expected place is, after a loss and some pixels of the camera's path."""
        return 1 + _SPREAD * min(frames_lost, _LONGEST_SPREAD) + _RECKONING_ERROR * reckoned / self.expected.side

    def cues(self, box: Box, spread: float) -> tuple[float, float, float, float]:
        """Return the cues from `distance` to `zoom`."""
        error, off_course = _error(box, self.expected) / spread, _error(box, self.course) / spread
        usual, usual_course = self.usual_errors
        return (
            math.log(error + 0.3),
            math.log((error + _ERROR_FLOOR) / (usual + _ERROR_FLOOR)),
            math.log((off_course + _ERROR_FLOOR) / (usual_course + _ERROR_FLOOR)),
            abs(math.log(box.side / self.expected.side)) / spread**0.5,
        )

    def corrected(self, box: Box, steps: int, momentum: float) -> Motion:
        """Take a held target's box into a prediction."""
        (x, y), (expected_x, expected_y), (course_x, course_y) = box.centre, self.expected.centre, self.course.centre
        (vx, vy), (cx, cy), (usual, usual_course), (px, py), (products, squares), (sx, sy), age = self[2:]
        miss_x, miss_y, shaken = x - expected_x, y - expected_y, sx * sx + sy * sy
        step_x, step_y = miss_x / steps + momentum * (vx + px) - px, miss_y / steps + momentum * (vy + py) - py
        product = miss_x * sx + miss_y * sy + self._shared(self.shake) * shaken
        # A young course takes the gains of a least-squares line through all of its points.
        count = age + 2
        rate = max(_COURSE_RATE, 2 * (2 * count - 1) / (count * (count + 1)))
        gain = max(_COURSE_VELOCITY_RATE, 6 / ((count + 1) * (count + 2))) / steps
        return Motion(
            box,
            box.moved((1 - rate) * (course_x - x), (1 - rate) * (course_y - y)),
            (vx + _VELOCITY_RATE * (step_x - vx), vy + _VELOCITY_RATE * (step_y - vy)),
            (cx + gain * (x - course_x), cy + gain * (y - course_y)),
            (
                usual + _ERROR_RATE * (min(_error(box, self.expected), 1) - usual),
                usual_course + _ERROR_RATE / 2 * (min(_error(box, self.course), 2) - usual_course),
            ),
            self.pan,
            (products + _ERROR_RATE * (product - products), squares + _ERROR_RATE * (shaken - squares)),
            age=age + 1,
        )

    def restarted(self, box: Box) -> Motion:
        """Begin again at a box that is not on the old path."""
        return self._replace(expected=box, course=box)


class Looming(NamedTuple):
    """The sums from which to tell how much of the background's zoom the target shares.

    One that the camera nears shares all of it, and one that the camera drives along behind shares none.
    """

    products: float = 0.0
    squares: float = 0.0

    def growth(self, zoom: float) -> float:
        """Return the factor by which the target should grow, given the background's."""
        return float(zoom ** min(max(self.products / (self.squares + _ZOOM_FLOOR**2), 0.0), 1.0))

    def corrected(self, zoom: float, growth: float) -> Looming:
        """Take the factors by which the background and a held target have grown in a frame."""
        seen, own = math.log(zoom), math.log(growth)
        return Looming(
            self.products + _ZOOM_RATE * (seen * own - self.products),
            self.squares + _ZOOM_RATE * (seen * seen - self.squares),
        )


def _error(box: Box, other: Box) -> float:
    """Return the distance between centres, in the second box's widths and heights."""
    (x, y), (other_x, other_y) = box.centre, other.centre
    return math.hypot((x - other_x) / other.width, (y - other_y) / other.height)
