"""The look-alike that was last seen beside the target. It is somebody else, however well it matches."""

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array

_ALIKE = 0.3
_SAME_PLACE = 0.2
_SAME_LOOK = 0.55
_DOUBT = 15.0


class Neighbour:
    """Votes alone miss it, since the filter learns to suppress what stands beside the target."""

    def __init__(self) -> None:
        self._known: tuple[Box, Array] | None = None

    def see(self, target: Box, rival: Box, pictures: Array) -> None:
        """Take a sure frame's target and runner-up, with their descriptors."""
        alike = pictures[0] @ pictures[1] > _ALIKE and not rival.intersection(target)
        self._known = (rival, pictures[1]) if alike else None

    def doubt(self, box: Box, picture: Array) -> float:
        """Return the evidence against a match for being the neighbour, and keep up with it if it is."""
        if self._known and box.iou(self._known[0]) > _SAME_PLACE and picture @ self._known[1] > _SAME_LOOK:
            self._known = (box, picture)
            return _DOUBT
        return 0.0
