"""The short-term tracker: the views vote on a window, and learn from the result."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.learning.fourier import find_peak, rival_peak
from visual_trackers.trackers.fusion.bystanders import Ballot, Bystanders
from visual_trackers.trackers.fusion.colour_view import ColourView
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.shape_view import ShapeView
from visual_trackers.trackers.fusion.view import Opinion, View
from visual_trackers.trackers.fusion.window import Layout, Window
from visual_trackers.trackers.parts.geometry import BoxBounds

VIEWS: tuple[Callable[[FusionConfig, Layout, Frame, Window], View], ...] = (ShapeView, ColourView)
_PRIOR_WIDTH = 0.63
_LOOK_AGAIN_BEYOND = 0.23
_RIVAL_DISTANCE = 0.66
_RIVAL_DOUBT = 2.3
_BYSTANDER_DOUBT = 10.0


class Match(NamedTuple):
    """The winner of a vote at shift (dx, dy), the views' support for it, and the runner-up."""

    box: Box
    support: float
    rival: Box
    dx: float
    dy: float
    opinions: list[Opinion]
    ballot: Ballot


class Panel:
    """Sums the views' weighted votes, favouring the place where the target is expected over those of bystanders."""

    def __init__(self, config: FusionConfig, frame: Frame, box: Box) -> None:
        self.layout = layout = Layout.around(box, config.window, config.cells)
        window = Window(frame, box, layout)
        self.views = [view(config, layout, frame, window) for view in VIEWS]
        self.bystanders = Bystanders(layout, box)
        self.bounds = BoxBounds(frame, box)
        across, down = layout.shifts()
        nearness = np.exp(-(across**2 + down**2) / (2 * (_PRIOR_WIDTH * layout.side) ** 2))
        self._prior = (1 - config.distance_penalty * (1 - nearness)).astype(np.float32)

    def match(self, frame: Frame, near: Box) -> Match:
        """Find the target near a box. After a long move, look again with the window centred."""
        match = self.vote(frame, near)
        return (
            self.vote(frame, match.box)
            if math.hypot(match.dx, match.dy) > _LOOK_AGAIN_BEYOND * self.layout.side
            else match
        )

    def vote(self, frame: Frame, near: Box, sweeping: bool = False) -> Match:
        """Vote on one window."""
        window = Window(frame, near, self.layout, sweeping)
        opinions = [view.respond(window) for view in self.views]
        votes = self._sum(opinions)
        taken = self.bystanders.near(near)
        free = votes - taken
        dx, dy, _, _ = find_peak(free if sweeping else free * self._prior)
        reach = (_RIVAL_DISTANCE * self.layout.width, _RIVAL_DISTANCE * self.layout.height)
        rival_x, rival_y, rival_votes = rival_peak(votes, dx, dy, *reach)
        support = sum(view.support(opinion, dx, dy) for view, opinion in zip(self.views, opinions))
        support -= _RIVAL_DOUBT * min(max(rival_votes, 0.0) / (max(votes.item(round(dy), round(dx)), 0.0) + 0.05), 1.0)
        support -= _BYSTANDER_DOUBT * taken.item(round(dy), round(dx))
        box, rival = self.bounds.confine(window.box_at(dx, dy)), window.box_at(rival_x, rival_y)
        return Match(box, support, rival, dx, dy, opinions, Ballot(near, votes, taken))

    def learn(self, frame: Frame, match: Match) -> Box:
        """Let every view adjust the box and learn from it, and return it."""
        box, _, _, dx, dy, opinions, ballot = match
        self.bystanders.see(ballot, dx, dy)
        for index, (view, opinion) in enumerate(zip(self.views, opinions)):
            box = view.adjust(frame, opinion, dx, dy, box)
            others = [one.votes for one in opinions[:index] + opinions[index + 1 :]] or [opinion.votes]
            view.learn(opinion, dx, dy, sum(others[1:], others[0]))
        return self.bounds.confine(box)

    def _sum(self, opinions: list[Opinion]) -> Array:
        first, *others = (opinion.votes * np.float32(view.weight) for view, opinion in zip(self.views, opinions))
        return np.asarray(sum(others, first))
