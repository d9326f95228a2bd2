"""The frame loop of `fusion`: match, weigh the evidence, search if it is weak, and learn if it is strong."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.estimate import Estimate, Learning, State
from visual_trackers.core.frame import Array, Frame
from visual_trackers.core.tracker import Track
from visual_trackers.features.descriptors import descriptors
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.memory import Memory
from visual_trackers.trackers.fusion.motion import Motion
from visual_trackers.trackers.fusion.neighbour import Neighbour
from visual_trackers.trackers.fusion.panel import Match, Panel
from visual_trackers.trackers.fusion.search import Search

# Evidence, which is roughly the log odds that a box is on the target.
_PRIOR_DOUBT = 5.1
_SEARCH_BELOW = 0.83
_JUMP_MARGIN = 1.4
_MEMORISE_ABOVE = 3.5
_SHADOW_DOUBT = 1.6
_CARRIED_SHARE = 0.46
_MOST_CARRIED = 4.0
_GRACE_FRAMES = 6.5
# A target is gone once half of it is off the frame, and is not found again until it is well inside.
_SAFELY_INSIDE = 0.75
_OUTSIDE_DOUBT = 15.0
_BORDER_DOUBT = 18.0
_BORDER_ZOOM = 1.6
_MEMORISING_GAP = 3
_LONG_AGO = 1000
# From evidence to the probability of an overlap above one half, fitted by logistic regression.
_CONFIDENCE_SLOPE = 0.42
_CONFIDENCE_OFFSET = -0.7


class _Sighting(NamedTuple):
    match: Match
    pictures: Array
    evidence: float


class FusionTrack(Track[FusionConfig]):
    """While lost, it keeps a shadow of the box on the best match nearby, so that a hard stretch can be ridden out."""

    def __init__(self, config: FusionConfig, frame: Frame, box: Box) -> None:
        super().__init__(config, frame, box)
        self._panel = Panel(config, frame, box)
        self._memory = Memory(frame, box, config.templates)
        self._search: Search | None = None
        self._shadow = box
        self._neighbour = Neighbour()
        self._motion = Motion()
        self._belief = _MOST_CARRIED
        self._frames_lost = 0
        self._updates = 1
        self._first_inside = [
            box.scaled(zoom, zoom).share_inside(frame.width, frame.height) for zoom in (1, _BORDER_ZOOM)
        ]

    def update(self, frame: Frame) -> Estimate:
        """Find the target in the next frame."""
        config = self.config
        expected = self._motion.expect(self._shadow, config.momentum)
        needed = config.found_threshold * min((self._frames_lost + 1) / _GRACE_FRAMES, 1)
        match, pictures, evidence = self._find(frame, expected, needed)
        self._belief = min(evidence + (0 if self._frames_lost else _CARRIED_SHARE * self._belief), _MOST_CARRIED)
        if evidence < needed if self._frames_lost else self._belief < config.lost_threshold:
            self._frames_lost += 1
            self._motion.coast()
            fallback = expected if self._frames_lost < _GRACE_FRAMES else self.box
            self._shadow = match.box if evidence > -_SHADOW_DOUBT else fallback
            return self._estimate(State.LOST, min(evidence, -1.0))
        if not self._frames_lost:
            self._motion.measure(self._shadow, match.box)
        self._frames_lost, self._shadow = 0, match.box
        self._memory.follow(pictures, evidence >= config.learn_threshold)
        if evidence < config.learn_threshold:
            return self._estimate(State.UNCERTAIN, evidence)
        self.box = self._shadow = self._panel.learn(frame, match)
        self._neighbour.see(match.box, match.rival, pictures)
        self._search, self._updates = None, self._updates + 1
        if evidence > _MEMORISE_ABOVE and self._updates % _MEMORISING_GAP == 0:
            self._memory.learn(pictures)
        return self._estimate(State.TRACKING, evidence)

    def state_dict(self) -> dict[str, Array]:
        """Return what the views and the long-term memory have learned."""
        learned = {name: array for view in self._panel.views for name, array in view.state_dict().items()}
        return {'updates': np.array(self._updates, np.int64), **learned, **self._memory.state_dict()}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`, and search as after a long loss."""
        for view in self._panel.views:
            view.load_state_dict(archive)
        self._memory.load_state_dict(archive)
        self._updates = int(archive.take('updates', (), np.int64, (1, 2**31)))
        self._shadow, self._frames_lost = self.box, _LONG_AGO

    def _find(self, frame: Frame, expected: Box, needed: float) -> _Sighting:
        """Look where the target is expected, and further afield if that is not convincing."""
        nearby = self._look(frame, expected)
        if self._frames_lost < _GRACE_FRAMES:
            nearby = nearby._replace(evidence=nearby.evidence - self._motion.surprise(expected, nearby.match.box))
        if nearby.evidence >= (needed if self._frames_lost else _SEARCH_BELOW):
            return nearby
        self._panel.bystanders.follow(nearby.match.ballot)
        if better := self._search_on(frame, nearby, needed):
            self._shadow = better.match.box
            self._motion.stop()
        return better or nearby

    def _look(self, frame: Frame, near: Box) -> _Sighting:
        match = self._panel.match(frame, near)
        pictures = descriptors(frame, np.array([match.box, match.rival]))
        evidence = (
            match.support + self._memory.support(pictures[:1])[0] - _PRIOR_DOUBT - self._border_doubt(frame, match.box)
        )
        evidence -= self._neighbour.doubt(match.box, pictures[0])
        return _Sighting(match, pictures, evidence)

    def _border_doubt(self, frame: Frame, box: Box) -> float:
        inside = box.share_inside(frame.width, frame.height) / self._first_inside[0]
        doubt = _OUTSIDE_DOUBT * (max(_SAFELY_INSIDE - inside, 0) + self._panel.bounds.has_left(box))
        if self._frames_lost > _GRACE_FRAMES:
            clear = (
                box.scaled(_BORDER_ZOOM, _BORDER_ZOOM).share_inside(frame.width, frame.height) / self._first_inside[1]
            )
            doubt += _BORDER_DOUBT * max(1 - clear, 0)
        return doubt

    def _search_on(self, frame: Frame, nearby: _Sighting, needed: float) -> _Sighting | None:
        """Sweep the next few windows, and return the best find if a closer look bears it out."""
        search = self._search = self._search or Search(frame, self._panel.layout, self.box)
        finds = [self._panel.vote(frame, search.next_place(), sweeping=True) for _ in range(self.config.search_windows)]
        if not finds:
            return None
        remembered = self._memory.support(descriptors(frame, np.array([find.box for find in finds])))
        promise = [
            find.support + part - search.toll(find.box, self._frames_lost) for find, part in zip(finds, remembered)
        ]
        found = self._look(frame, finds[promise.index(max(promise))].box)
        spare = found.evidence - search.toll(found.match.box, self._frames_lost)
        return found if spare > max(needed, nearby.evidence + _JUMP_MARGIN) else None

    def _estimate(self, state: State, evidence: float) -> Estimate:
        templates = self._memory.templates
        details = {'evidence': evidence, 'colour_weight': self._panel.views[1].weight, 'frames_lost': self._frames_lost}
        learning = Learning(
            state is State.TRACKING, self._updates, len(templates.positives), len(templates.negatives), details
        )
        confidence = 0.5 + 0.5 * math.tanh((_CONFIDENCE_SLOPE * evidence + _CONFIDENCE_OFFSET) / 2)
        return Estimate(None if state is State.LOST else self._shadow, confidence, state, learning)
