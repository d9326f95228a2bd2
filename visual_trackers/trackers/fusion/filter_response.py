"""The response that knows the target's layout: a regularised DCF."""

from typing import NamedTuple

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.features.cells import DEPTH, describe_cells
from visual_trackers.features.hog import UNSIGNED_BINS
from visual_trackers.learning.dcf import Label, RegularisedDcf
from visual_trackers.learning.fourier import cosine_window, empty_spectrum, remove_means, transform
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.window import Layout, Response, Window

# The filter. Its support fades between two distances from the centre, in half sizes of the target.
_TAPER_POWER = 0.75
_SUPPORT_START = 1.0
_SUPPORT_FADE = 0.78
_LABEL_WIDTH = 0.099
_TEMPORAL_WEIGHT = 7.6
_DECAY = 0.37
_FIRST_ROUNDS = 12
_FIRST_TEMPORAL_WEIGHT = 0.68
_FIRST_DECAY = 3.1
_REPLAY_TEMPORAL_WEIGHT = 1.8
_REPLAY_GAP = 9
_FIRST_REPLAY_SHARE = 0.18
_USUAL_PEAK_RATE = 0.05


class Checkpoint(NamedTuple):
    """The filter at some time, its usual peak, and the samples that it replayed."""

    spectrum: Array
    usual_peak: float
    past: list[tuple[Array, Label]]


class FilterResponse:
    """Each training sample is followed by a replay of an earlier one, so that the filter keeps what it knew."""

    def __init__(self, config: FusionConfig, layout: Layout, window: Window) -> None:
        self._config = config
        hann = cosine_window(layout.rows, layout.columns)
        self._tapers = (hann ** np.float32(_TAPER_POWER), np.minimum(np.sqrt(2 * hann), 1))
        self._filter = RegularisedDcf(DEPTH, _outside(layout))
        self._deviation = max(_LABEL_WIDTH * layout.side, 0.5)
        self._random = np.random.default_rng(config.seed)
        self._samples = 0
        self._usual_peak = 0.6
        self._past = [(self.respond(window).features[0], Label(0.0, 0.0, self._deviation))]
        for _ in range(_FIRST_ROUNDS):
            self._filter.confine(DEPTH, _FIRST_DECAY)
            self._replay(0, _FIRST_TEMPORAL_WEIGHT)
        self._turned: Array | None = None

    def respond(self, window: Window) -> Response:
        """Correlate the filter with the window."""
        maps = describe_cells(window.patch)
        remove_means(maps)
        sample = empty_spectrum(*maps.shape)
        transform(maps, self._tapers[window.sweeping], sample)
        return Response(self._filter.respond(sample), (sample,))

    def respond_turned(self, response: Response, colours: Array) -> tuple[float, Response]:
        """Return the angle at which the filter best matches a window, beside the colours' scores, and its response."""
        if self._turned is None:
            self._turned = self._filter.turned(UNSIGNED_BINS)
        step, scores = self._filter.respond_turned(response.features[0], self._turned, colours)
        return step * np.pi / UNSIGNED_BINS, Response(scores, response.features)

    def respond_as(self, checkpoint: Checkpoint, response: Response) -> Array:
        """Return the scores that an earlier filter gives the same window."""
        return self._filter.respond(response.features[0], checkpoint.spectrum)

    def cues(self, response: Response, dx: float, dy: float) -> tuple[float, float]:
        """Return the response's height, and its ratio to the usual one."""
        peak = _height(response, dx, dy)
        return min(peak, 1.0), min(peak / self._usual_peak, 1.3)

    def checkpoint(self) -> Checkpoint:
        """Return what `restore` needs to undo later learning."""
        return Checkpoint(self._filter.spectrum.copy(), self._usual_peak, self._past.copy())

    def restore(self, checkpoint: Checkpoint) -> None:
        """Forget what was learned since a checkpoint."""
        self._filter.spectrum[:], self._usual_peak, self._past = checkpoint[0], checkpoint[1], checkpoint[2].copy()
        self._turned = None

    def learn(self, response: Response, dx: float, dy: float, others: Array) -> None:
        """Fit the window that found the target, with more weight on mistakes that colour shares."""
        (sample,), label, past = response.features, Label(dx, dy, self._deviation), self._past
        self._usual_peak += _USUAL_PEAK_RATE * (max(_height(response, dx, dy), 0.1) - self._usual_peak)
        self._filter.fit(sample, response.scores, label, _TEMPORAL_WEIGHT, others, self._config.co_teaching)
        self._filter.confine(DEPTH // 3, _DECAY)
        self._samples, self._turned = self._samples + 1, None
        if self._config.rehearsals:
            first, which, replaced = self._random.random(3).tolist()
            self._replay(0 if first < _FIRST_REPLAY_SHARE else int(which * len(past)), _REPLAY_TEMPORAL_WEIGHT)
            if self._samples % _REPLAY_GAP == 0:
                slot = len(past) if len(past) <= self._config.rehearsals else 1 + int(replaced * (len(past) - 1))
                past[slot : slot + 1] = [(sample, label)]

    def state_dict(self) -> dict[str, Array]:
        """Return the filter and the windows that are replayed."""
        return {
            'filter': self._filter.spectrum,
            'usual_peak': np.array(self._usual_peak),
            'rehearsal_samples': np.array([sample for sample, _ in self._past]),
            'rehearsal_shifts': np.array([label[:2] for _, label in self._past]),
        }

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        archive.fill('filter', self._filter.spectrum, (0, 1e6))
        self._usual_peak = float(archive.take('usual_peak', (), float, (0.01, 100)))
        samples = archive.take('rehearsal_samples', (None, *self._filter.spectrum.shape), np.complex64, (0, 1e6))
        shifts = archive.take('rehearsal_shifts', (len(samples), 2), float).tolist()
        self._past = [
            (sample, Label(dx, dy, self._deviation)) for sample, (dx, dy) in zip(samples, shifts)
        ] or self._past

    def _replay(self, index: int, temporal_weight: float) -> None:
        sample, label = self._past[index]
        response = self._filter.respond(sample)
        self._filter.fit(sample, response, label, temporal_weight, response, 0.0)


def _height(response: Response, dx: float, dy: float) -> float:
    return max(response.scores.item(round(dy), round(dx)), 0.0)


def _outside(layout: Layout) -> Array:
    across = (np.arange(layout.columns) - (layout.columns - 1) / 2) / max(layout.width / 2, 1.5)
    down = (np.arange(layout.rows) - (layout.rows - 1) / 2) / max(layout.height / 2, 1.5)
    return np.asarray(np.clip(((across**4 + down[:, None] ** 4) ** 0.25 - _SUPPORT_START) / _SUPPORT_FADE, 0, 1) ** 2)
