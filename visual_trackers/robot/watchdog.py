"""Noticing that a camera's results no longer show the present, although they keep coming."""

from visual_trackers.robot.steering import Command

# Seconds. With the time that a stop takes to arrive, the robot halts within one.
_PATIENCE = 0.6
# Metres or radians a second. Slower than this, a noise-free camera may truly see no change.
_CREEP = 0.03
STUCK_STAMPS = "the images' stamps do not advance: has the camera or the simulated clock stalled?"
FROZEN_PICTURE = 'the picture is frozen: its pixels stay identical although the robot is told to move'


class Watchdog:
    """Vetoes commands while stamps stand still, and while pixels do though the robot should be moving."""

    def __init__(self) -> None:
        self._stamp: int | None = None
        self._stamp_since = 0.0
        self._moving_since: float | None = None

    def observe(self, stamp: int, identical: bool, now: float) -> None:
        """Take each image's stamp, whether its pixels are the previous one's, and steady seconds."""
        if stamp != self._stamp:
            self._stamp, self._stamp_since = stamp, now
        if not identical:
            self._moving_since = None

    def new_target(self) -> None:
        """Allow a first move: a scene that was still says nothing about the camera."""
        self._moving_since = None

    def vet(self, command: Command, now: float) -> tuple[Command, str]:
        """Return the command or a stop, and the fault if there is one."""
        if now - self._stamp_since > _PATIENCE:
            return Command(), STUCK_STAMPS
        if self._moving_since is None and any(command):
            self._moving_since = now
        if self._moving_since is not None and now - self._moving_since > _PATIENCE:
            return Command(), FROZEN_PICTURE if max(map(abs, command)) > _CREEP else ''
        return command, ''
