"""What a view must offer in order to take part in the vote."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.trackers.fusion.window import Window


class Opinion(NamedTuple):
    """A view's float32 votes for each cyclic shift of a window, about 1 on the target, and its workings."""

    votes: Array
    workings: tuple[Array, ...]


class View(Protocol):
    """One way of telling the target from its surroundings, built from (config, layout, frame, first window).

    (dx, dy) is always the shift that the vote chose.
    """

    @property
    def weight(self) -> float:
        """How much its votes count at present."""

    def respond(self, window: Window) -> Opinion:
        """Vote on a window, changing nothing."""

    def support(self, opinion: Opinion, dx: float, dy: float) -> float:
        """Return this view's part of the evidence that the target is there."""

    def adjust(self, frame: Frame, opinion: Opinion, dx: float, dy: float, box: Box) -> Box:
        """Improve the size of a box that is about to be learned."""

    def learn(self, opinion: Opinion, dx: float, dy: float, others: Array) -> None:
        """Learn the target, and the background where the other views' votes, `others`, are high."""

    def state_dict(self) -> dict[str, Array]:
        """Return what it has learned, under names of its own."""

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
