"""Where the target is expected next, and how much a miss of that place counts against a match."""

import math

from visual_trackers.core.box import Box

_VELOCITY_RATE = 0.36
_COASTING_LOSS = 0.11
_ERROR_RATE = 0.1
_USUAL_ERRORS = 2.0
_FREE_ERROR = 0.2
_JUMP_DOUBT = 4.0


class Motion:
    """Errors are in target sizes. A shaking camera or skipped frames raise the usual one, and so excuse a jump."""

    def __init__(self) -> None:
        self._velocity = (0.0, 0.0)
        self._usual_error = 0.2

    def expect(self, box: Box, momentum: float) -> Box:
        """Return the box a frame on."""
        return box.moved(momentum * self._velocity[0], momentum * self._velocity[1])

    def surprise(self, expected: Box, found: Box) -> float:
        """Return the evidence against a match for its distance, and get used to that distance."""
        error = math.dist(found.centre, expected.centre) / expected.side
        ratio = (error + _FREE_ERROR) / (_USUAL_ERRORS * self._usual_error + _FREE_ERROR)
        self._usual_error += _ERROR_RATE * (min(error, 1) - self._usual_error)
        return _JUMP_DOUBT * max(math.log(ratio), 0)

    def measure(self, before: Box, after: Box) -> None:
        """Take a step of the target into the velocity."""
        (x, y), (old_x, old_y), (vx, vy) = after.centre, before.centre, self._velocity
        self._velocity = (vx + _VELOCITY_RATE * (x - old_x - vx), vy + _VELOCITY_RATE * (y - old_y - vy))

    def coast(self) -> None:
        """Slow down through a frame without a sighting."""
        self._velocity = (self._velocity[0] * (1 - _COASTING_LOSS), self._velocity[1] * (1 - _COASTING_LOSS))

    def stop(self) -> None:
        """Forget the velocity."""
        self._velocity = (0.0, 0.0)
