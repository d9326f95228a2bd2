"""The response that ignores layout, and so survives deformation: the colours of the target against those round it."""

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array
from visual_trackers.features.box_sums import box_and_rim, edge_moves, shifted_means
from visual_trackers.features.rectangles import integral_image
from visual_trackers.learning.colour_model import ColourModel, colour_bins
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.window import Layout, Response, Window

_RATE = 0.038
_TEACHING_SHARE = 0.55
_SCORED_BOX = 0.76
_CONTRAST_RATE = 0.1
# An outline is trusted by half at this contrast, and hardly at all a little below it.
_OUTLINE_CONTRAST = 0.67
_OUTLINE_STEEPNESS = 4.1
_OUTLINE_LEVEL = 0.51
_OUTLINE_SHARPNESS = 100.0
_OUTLINE_SHRINK = 0.61
_OUTLINE_SHIFT = 0.61
_FIRST_OUTLINE_SHARE = 1.1


class ColourResponse:
    """Its weight follows the contrast: how well colour has lately told the box from its rim."""

    def __init__(self, config: FusionConfig, layout: Layout, window: Window) -> None:
        self._config = config
        self._size = (layout.width, layout.height)
        self._model = ColourModel(*self._size)
        self._model.learn(self.respond(window).features[0], 0.0, 0.0, 1.0, np.zeros(layout[:2], np.float32), 0.0)
        sums = self.respond(window).features[1]
        self._level, rim = box_and_rim(sums, 0.0, 0.0, *self._size)
        self._contrast = self._level - rim
        # The user's box need not hug the colours, so later outlines are taken relative to the first.
        self._first_moves = _FIRST_OUTLINE_SHARE * self._edge_moves(sums, 0.0, 0.0)

    @property
    def weight(self) -> float:
        """How much its scores count at present."""
        return float(self._config.colour_weight * max(self._contrast, 0.0) ** 0.5)

    def respond(self, window: Window) -> Response:
        """Score the mean likelihood in the box at each shift."""
        bins = colour_bins(window.colours)
        sums = integral_image(self._model.likelihood(bins))
        return Response(shifted_means(sums, self._size[0] * _SCORED_BOX, self._size[1] * _SCORED_BOX), (bins, sums))

    def cues(self, response: Response, dx: float, dy: float) -> tuple[float, float, float]:
        """Return the box's contrast with its rim, its likelihood over the usual one, and the usual contrast."""
        level, rim = box_and_rim(response.features[1], dx, dy, *self._size)
        return level - rim, min(level / (self._level + 0.01), 1.2), self._contrast

    def checkpoint(self) -> tuple[Array, float, float]:
        """Return what `restore` needs to undo later learning."""
        return self._model.histograms[:2].copy(), self._level, self._contrast

    def restore(self, checkpoint: tuple[Array, float, float]) -> None:
        """Forget what was learned since a checkpoint."""
        self._model.histograms[:2], self._level, self._contrast = checkpoint

    def adjust(self, response: Response, dx: float, dy: float, box: Box) -> Box:
        """Move each edge on its own towards the outline of the target's colours, if that is clear."""
        odds = (max(self._contrast, 0.0) / _OUTLINE_CONTRAST) ** _OUTLINE_STEEPNESS
        if (gain := self._config.outline_gain * odds / (1 + odds)) < 0.002:
            return box
        moves = (self._edge_moves(response.features[1], dx, dy) - self._first_moves).tolist()
        left, top, right, bottom = (gain * move * (1 if move > 0 else _OUTLINE_SHRINK) for move in moves)
        box = box.moved(_OUTLINE_SHIFT * (right - left) * box.width, _OUTLINE_SHIFT * (bottom - top) * box.height)
        return box.scaled(1 + left + right, 1 + top + bottom)

    def learn(self, response: Response, dx: float, dy: float, others: Array) -> None:
        """Blend in the colours of the box, and of its rim with the filter's distractors."""
        bins, sums = response.features
        level, rim = box_and_rim(sums, dx, dy, *self._size)
        self._contrast += _CONTRAST_RATE * (level - rim - self._contrast)
        self._level += _CONTRAST_RATE * (level - self._level)
        self._model.learn(bins, dx, dy, _RATE, others, _TEACHING_SHARE * self._config.co_teaching)

    def state_dict(self) -> dict[str, Array]:
        """Return the histograms, and how well they have done."""
        figures = {'colour_level': np.array(self._level), 'colour_contrast': np.array(self._contrast)}
        return {'colours': self._model.histograms, 'first_outline': self._first_moves, **figures}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        archive.fill('colours', self._model.histograms, (0, 2))
        archive.fill('first_outline', self._first_moves, (-0.5, 0.5))
        self._level = float(archive.take('colour_level', (), float, (-1e-3, 2)))
        self._contrast = float(archive.take('colour_contrast', (), float, (-2, 2)))

    def _edge_moves(self, sums: Array, dx: float, dy: float) -> Array:
        level, rim = box_and_rim(sums, dx, dy, *self._size)
        return edge_moves(sums, dx, dy, *self._size, rim + _OUTLINE_LEVEL * (level - rim), _OUTLINE_SHARPNESS)
