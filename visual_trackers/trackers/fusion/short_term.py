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
from visual_trackers.trackers.fusion.outline import figure_planes
from visual_trackers.trackers.fusion.pose import Pose
from visual_trackers.trackers.fusion.window import Layout, Response, Window
from visual_trackers.trackers.parts.geometry import BoxBounds

# In target sizes.
_PRIOR_WIDTH = 0.63
_RECENTRE_BEYOND = 0.33  # The window's taper biases a peak that is further out.
_PEAK_DISTANCE = 0.55
# A third peak is seldom anything, unless it has this share of the first one's height.
_MOST_PEAKS, _THIRD_PEAK_SHARE = 3, 0.45
# Sure training samples between checkpoints. Learning is trusted once that many more have followed without a loss.
_CHECKPOINT_GAP, _UNSURE_PACE = 8, 0.4


class Maps(NamedTuple):
    """A window and its responses. `motion` is the integral image of `moving`, and both need an earlier window."""

    window: Window
    shape: Response
    colour: Response
    moving: Array | None = None
    motion: Array | None = None


Look = tuple[Maps, list[tuple[float, float, float]]]  # With the shift and the height of each peak.


class Peak(NamedTuple):
    """A local maximum at shift (dx, dy) of the summed response, its height, and that of the best other one."""

    pose: Pose
    dx: float
    dy: float
    height: float
    second: float
    trusted: float
    maps: Maps

    @property
    def box(self) -> Box:
        """The upright bounds."""
        return self.pose.bounds

    @property
    def window(self) -> Window:
        """The window in which it was found."""
        return self.maps.window

    @property
    def planes(self) -> Array:
        """What the outline is read from."""
        return figure_planes(self.window, self.maps.colour.features[2], self.maps.moving)

    @property
    def swept(self) -> bool:
        """Whether it comes from a window of the search, which was not centred on anything."""
        return self.window.sweeping


class ShortTerm:
    """Sums the filter's and the colours' responses. What it learns is provisional until later frames bear it out."""

    def __init__(self, config: FusionConfig, frame: Frame, box: Box) -> None:
        self.layout = layout = Layout.around(box, config.window, config.cells)
        window = Window(frame, Pose(box), layout)
        self.filter, self.colours = (
            FilterResponse(config, layout, window),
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
        self.first = Peak(Pose(box), 0.0, 0.0, 1.0, 0.0, 1.0, self._maps(window))

    def look(self, frame: Frame, pose: Pose) -> Look:
        """Respond to the window round a pose. After a long move, look again with the window centred."""
        maps = self._maps(Window(frame, pose, self.layout))
        shifts = self._shifts(maps)
        if math.hypot(*shifts[0][:2]) > _RECENTRE_BEYOND * self.layout.side:
            maps = self._maps(Window(frame, self._pose_at(maps.window, *shifts[0][:2]), self.layout))
            shifts = self._shifts(maps)
        return maps, shifts

    def highest(self, look: Look) -> Peak:
        """Return the likeliest peak, with no regard to motion or the trusted filter."""
        return self._peak(*look, 0, look[0].shape.scores)

    def peaks(self, look: Look, before: Backdrop | None) -> list[Peak]:
        """Return the peaks, the likeliest first."""
        maps, shifts = look
        if before:
            maps = Maps(*maps[:3], *self.motion.measure(maps.window, before))
        # The trusted filter still knows the target if the present one has begun to learn an occluder.
        trusted = self.filter.respond_as(self._trusted[0], maps.shape)
        peaks = [self._peak(maps, shifts, index, trusted) for index in range(len(shifts))]
        return peaks[:2] + [one for one in peaks[2:] if one.height > _THIRD_PEAK_SHARE * peaks[0].height]

    def sweep(self, frame: Frame, pose: Pose, turning: bool) -> Peak:
        """Return the highest peak anywhere in the window round a pose, and at any angle if it is `turning`."""
        maps, turn = self._maps(Window(frame, pose, self.layout, sweeping=True)), 0.0
        if turning:
            turn, shape = self.filter.respond_turned(maps.shape, maps.colour.scores * np.float32(self.colours.weight))
            maps = maps._replace(shape=shape)
        peak = self.highest((maps, self._shifts(maps)))
        return peak._replace(pose=Pose(peak.pose.box, peak.pose.angle + turn).sampled)

    def cues(self, peak: Peak) -> tuple[float, ...]:
        """Return the cues from `response` to `offset`."""
        _, dx, dy, height, second, trusted, maps = peak
        return (
            *self.filter.cues(maps.shape, dx, dy),
            trusted,
            trusted / self._trusted[0].usual_peak,
            *self.colours.cues(maps.colour, dx, dy),
            *self.motion.cues(maps.motion, dx, dy),
            math.log((second + 0.05) / (height + 0.05)),
            math.hypot(dx, dy) / self.layout.side,
        )

    def learn(self, peak: Peak, box: Box, sure: bool) -> None:
        """Learn from a peak's window that the target is centred on a box."""
        (_, shape, colour, _, motion), (dx, dy) = peak.maps, peak.window.shift_of(box)
        self.filter.learn(shape, dx, dy, colour.scores)
        self.colours.learn(colour, dx, dy, shape.scores)
        self.motion.learn(motion, dx, dy)
        self._since_checkpoint += 1 if sure else _UNSURE_PACE
        if self._since_checkpoint >= _CHECKPOINT_GAP:
            self._trusted, self._provisional, self._since_checkpoint = self._provisional, self._checkpoint(), 0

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

    def _maps(self, window: Window) -> Maps:
        return Maps(window, self.filter.respond(window), self.colours.respond(window))

    def _shifts(self, maps: Maps) -> list[tuple[float, float, float]]:
        """Return the shift and the height of each peak of the summed response."""
        scores = maps.shape.scores + maps.colour.scores * np.float32(self.colours.weight)
        shifts = separate_peaks(scores if maps.window.sweeping else scores * self._prior, _MOST_PEAKS, *self._reach)
        return [(dx, dy, max(scores.item(round(dy), round(dx)), 0.0)) for dx, dy in shifts.tolist()]

    def _peak(self, maps: Maps, shifts: list[tuple[float, float, float]], index: int, trusted: Array) -> Peak:
        dx, dy, height = shifts[index]
        second = max([other[2] for other in shifts[:index] + shifts[index + 1 :]], default=0.0)
        return Peak(self._pose_at(maps.window, dx, dy), dx, dy, height, second, _height_near(trusted, dx, dy), maps)

    def _pose_at(self, window: Window, dx: float, dy: float) -> Pose:
        box, angle = window.pose_at(dx, dy)
        return Pose(self.bounds.confine(box), angle)


def _height_near(scores: Array, dx: float, dy: float) -> float:
    """Return the highest of the four scores round a shift."""
    x, y = math.floor(dx), math.floor(dy)
    return float(max(scores.item(y, x), scores.item(y, x + 1), scores.item(y + 1, x), scores.item(y + 1, x + 1), 0.0))
