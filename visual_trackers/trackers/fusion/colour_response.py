"""The response that ignores layout, and so survives deformation: the colours of the target against those round it."""

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.features.box_sums import box_and_rim, shifted_means
from visual_trackers.features.rectangles import integral_image
from visual_trackers.learning.colour_model import ColourModel, colour_bins
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.window import Layout, Response, Window

_RATE = 0.038
_TEACHING_SHARE = 0.55
_SCORED_BOX = 0.76
_CONTRAST_RATE = 0.1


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

    @property
    def weight(self) -> float:
        """How much its scores count at present."""
        return float(self._config.colour_weight * max(self._contrast, 0.0) ** 0.5)

    def respond(self, window: Window) -> Response:
        """Score the mean likelihood in the box at each shift."""
        bins = colour_bins(window.colours)
        sums = integral_image(likelihood := self._model.likelihood(bins))
        scores = shifted_means(sums, self._size[0] * _SCORED_BOX, self._size[1] * _SCORED_BOX)
        return Response(scores, (bins, sums, likelihood))

    def likelihood(self, colours: Array) -> Array:
        """Return how likely each pixel of float32 BGR planes is to be the target's."""
        return self._model.likelihood(colour_bins(colours))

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

    def learn(self, response: Response, dx: float, dy: float, others: Array) -> None:
        """Blend in the colours of the box, and of its rim with the filter's distractors."""
        bins, sums, _ = response.features
        level, rim = box_and_rim(sums, dx, dy, *self._size)
        self._contrast += _CONTRAST_RATE * (level - rim - self._contrast)
        self._level += _CONTRAST_RATE * (level - self._level)
        self._model.learn(bins, dx, dy, _RATE, others, _TEACHING_SHARE * self._config.co_teaching)

    def state_dict(self) -> dict[str, Array]:
        """Return the histograms, and how well they have done."""
        figures = {'colour_level': np.array(self._level), 'colour_contrast': np.array(self._contrast)}
        return {'colours': self._model.histograms, **figures}

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        archive.fill('colours', self._model.histograms, (0, 2))
        self._level = float(archive.take('colour_level', (), float, (-1e-3, 2)))
        self._contrast = float(archive.take('colour_contrast', (), float, (-2, 2)))
