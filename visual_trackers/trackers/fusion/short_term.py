"""The short-term tracker: response maps over a window give a few peaks, and learn from the one that is chosen."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.learning.fourier import separate_peaks
from visual_trackers.trackers.fusion.colour_response import ColourResponse
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.filter_response import FilterResponse
from visual_trackers.trackers.fusion.independent_motion import Backdrop, IndependentMotion
from visual_trackers.trackers.fusion.window import Layout, Response, Window
from visual_trackers.trackers.parts.geometry import BoxBounds

# In target sizes.
_PRIOR_WIDTH = 0.63
_RECENTRE_BEYOND = 0.23  # The window's taper biases a peak that is further out.
_PEAK_DISTANCE = 0.55
# A third peak is seldom anything, unless it has this share of the first one's height.
_MOST_PEAKS, _THIRD_PEAK_SHARE = 3, 0.45
# Sure training samples between checkpoints. Learning is trusted once that many more have followed without a loss.
_CHECKPOINT_GAP, _UNSURE_PACE = 8, 0.4


class Peak(NamedTuple):
    """A local maximum at shift (dx, dy) of the summed response, its height, and that of the best other one."""

    box: Box
    dx: float
    dy: float
    height: float
    second: float
    trusted: float
    shape: Response
    colour: Response
    motion: Array | None
    window: Window

    @property
    def swept(self) -> bool:
        """Whether it comes from a window of the search, which was not centred on anything."""
        return self.window.sweeping


class ShortTerm:
    """Sums the filter's and the colours' responses. What it learns is provisional until later frames bear it out."""

    def __init__(self, config: FusionConfig, frame: Frame, box: Box) -> None:
        self.layout = layout = Layout.around(box, config.window, config.cells)
        window = Window(frame, box, layout)
        self.filter, self.colours = (
            FilterResponse(config, layout, frame, window),
            ColourResponse(config, layout, window),
        )
        self.motion = IndependentMotion(layout)
        self.backdrop = Backdrop(window.colours[1], window.region)
        self.bounds = BoxBounds(frame, box)
        across, down = layout.shifts()
        nearness = np.exp(-(across**2 + down**2) / (2 * (_PRIOR_WIDTH * layout.side) ** 2))
        self._prior = (1 - config.distance_penalty * (1 - nearness)).astype(np.float32)
        self._reach = (max(_PEAK_DISTANCE * layout.width, 1.0), max(_PEAK_DISTANCE * layout.height, 1.0))
        self._trusted = self._provisional = self._checkpoint()
        self._since_checkpoint = 0.0

    def peaks_near(self, frame: Frame, box: Box, before: Backdrop | None) -> list[Peak]:
        """Return the peaks round a box, the likeliest first. After a long move, look again with the window centred."""
        peaks = self._peaks(frame, box, False, before)
        if math.hypot(peaks[0].dx, peaks[0].dy) > _RECENTRE_BEYOND * self.layout.side:
            return self._peaks(frame, peaks[0].box, False, before)
        return peaks

    def sweep(self, frame: Frame, box: Box) -> Peak:
        """Return the highest peak anywhere in the window round a box."""
        return self._peaks(frame, box, True, None)[0]

    def cues(self, peak: Peak) -> tuple[float, ...]:
        """Return the cues from `response` to `offset`."""
        return (
            *self.filter.cues(peak.shape, peak.dx, peak.dy),
            peak.trusted,
            peak.trusted / self._trusted[0].usual_peak,
            *self.colours.cues(peak.colour, peak.dx, peak.dy),
            *self.motion.cues(peak.motion, peak.dx, peak.dy),
            math.log((peak.second + 0.05) / (peak.height + 0.05)),
            math.hypot(peak.dx, peak.dy) / self.layout.side,
        )

    def learn(self, frame: Frame, peak: Peak, sure: bool) -> Box:
        """Refine a peak's box, learn from its window, and return the box."""
        box = self.colours.adjust(peak.colour, peak.dx, peak.dy, self.filter.adjust(frame, peak.box))
        self.filter.learn(peak.shape, peak.dx, peak.dy, peak.colour.scores)
        self.colours.learn(peak.colour, peak.dx, peak.dy, peak.shape.scores)
        self.motion.learn(peak.motion, peak.dx, peak.dy)
        self._since_checkpoint += 1 if sure else _UNSURE_PACE
        if self._since_checkpoint >= _CHECKPOINT_GAP:
            self._trusted, self._provisional, self._since_checkpoint = self._provisional, self._checkpoint(), 0
        return self.bounds.confine(box)

    def trust(self) -> None:
        """Take all that has been learned as sound."""
        self._trusted = self._provisional = self._checkpoint()
        self._since_checkpoint = 0

    def roll_back(self) -> None:
        """Return to the last trusted model: the frames before a loss often show whatever hid the target."""
        self.filter.restore(self._trusted[0])
        self.colours.restore(self._trusted[1])
        self._provisional, self._since_checkpoint = self._trusted, 0

    def _checkpoint(self) -> tuple[Any, Any]:
        return self.filter.checkpoint(), self.colours.checkpoint()

    def _peaks(self, frame: Frame, near: Box, sweeping: bool, before: Backdrop | None) -> list[Peak]:
        window = Window(frame, near, self.layout, sweeping)
        shape, colour = self.filter.respond(window), self.colours.respond(window)
        # The trusted filter still knows the target if the present one has begun to learn an occluder.
        trusted = shape.scores if sweeping else self.filter.respond_as(self._trusted[0], shape)
        scores = shape.scores + colour.scores * np.float32(self.colours.weight)
        motion = self.motion.measure(window, before) if before else None
        shifts = separate_peaks(scores if sweeping else scores * self._prior, _MOST_PEAKS, *self._reach).tolist()
        heights = [max(scores.item(round(dy), round(dx)), 0.0) for dx, dy in shifts]
        peaks = []
        for index, (dx, dy) in enumerate(shifts[: 1 if sweeping else None]):
            if index < 2 or heights[index] > _THIRD_PEAK_SHARE * heights[0]:
                second = max(heights[:index] + heights[index + 1 :], default=0.0)
                box = self.bounds.confine(window.box_at(dx, dy))
                peaks.append(
                    Peak(
                        box,
                        dx,
                        dy,
                        heights[index],
                        second,
                        _height_near(trusted, dx, dy),
                        shape,
                        colour,
                        motion,
                        window,
                    )
                )
        return peaks


def _height_near(scores: Array, dx: float, dy: float) -> float:
    """Return the highest of the four scores round a shift."""
    x, y = math.floor(dx), math.floor(dy)
    return float(max(scores.item(y, x), scores.item(y, x + 1), scores.item(y + 1, x), scores.item(y + 1, x + 1), 0.0))
