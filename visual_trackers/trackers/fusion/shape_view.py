"""The view that knows the target's layout: a confined correlation filter, and filters for scale and aspect."""

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.box import Box
from visual_trackers.core.frame import Array, Frame
from visual_trackers.features.cells import DEPTH, describe_cells
from visual_trackers.learning.dcf import Label, RegularisedDcf
from visual_trackers.learning.fourier import cosine_window, empty_spectrum, remove_means, transform
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.view import Opinion
from visual_trackers.trackers.fusion.window import Layout, Window
from visual_trackers.trackers.parts.size_filter import SizeFilter

# The filter. Its support fades between two distances from the centre, in half sizes of the target.
_TAPER_POWER = 0.75
_SUPPORT_START = 1.0
_SUPPORT_FADE = 0.78
_LABEL_WIDTH = 0.099
_INERTIA = 7.6
_DECAY = 0.37
_FIRST_ROUNDS = 12
_FIRST_INERTIA = 0.68
_FIRST_DECAY = 3.1
_REHEARSAL_INERTIA = 1.8
_REHEARSAL_GAP = 9
_FIRST_REHEARSAL_SHARE = 0.18
# The size.
_SCALE_STEP = 1.2
_SCALE_GAIN = 1.2
_SCALE_RATE = 0.044
_ASPECT_STEP = 1.05
_ASPECT_RATE = 0.017
_ASPECT_RETURN = 0.004
# The evidence.
_USUAL_PEAK_RATE = 0.05
_PEAK_SUPPORT = 4.1
_RELATIVE_PEAK_SUPPORT = 3.2


class ShapeView:
    """Each lesson is followed by a rehearsal of an earlier one, so that the filter keeps what it knew."""

    weight = 1.0

    def __init__(self, config: FusionConfig, layout: Layout, frame: Frame, window: Window) -> None:
        self._config = config
        hann = cosine_window(layout.rows, layout.columns)
        self._tapers = (hann ** np.float32(_TAPER_POWER), np.minimum(np.sqrt(2 * hann), 1))
        self._filter = RegularisedDcf(DEPTH, _outside(layout))
        self._deviation = max(_LABEL_WIDTH * layout.side, 0.5)
        self._random = np.random.default_rng(config.seed)
        self._lessons = 0
        self._usual_peak = 0.6
        self._past = [(self.respond(window).workings[0], Label(0.0, 0.0, self._deviation))]
        for _ in range(_FIRST_ROUNDS):
            self._filter.confine(DEPTH, _FIRST_DECAY)
            self._rehearse(0, _FIRST_INERTIA)
        self._scale = SizeFilter(frame, window.box, _SCALE_STEP)
        self._aspect = SizeFilter(frame, window.box, _ASPECT_STEP, (1, -1))
        self._first_aspect = window.box.width / window.box.height

    def respond(self, window: Window) -> Opinion:
        """Correlate the filter with the window."""
        maps = describe_cells(window.patch)
        remove_means(maps)
        sample = empty_spectrum(*maps.shape)
        transform(maps, self._tapers[window.sweeping], sample)
        return Opinion(self._filter.respond(sample), (sample,))

    def support(self, opinion: Opinion, dx: float, dy: float) -> float:
        """Weigh the response's height, also beside its usual one."""
        peak = _height(opinion, dx, dy)
        return _PEAK_SUPPORT * min(peak, 0.8) + _RELATIVE_PEAK_SUPPORT * min(peak / self._usual_peak, 1.2)

    def adjust(self, frame: Frame, opinion: Opinion, dx: float, dy: float, box: Box) -> Box:
        """Estimate scale, then aspect, which is drawn slowly back to the first one."""
        box = self._scale.resize(frame, box, _SCALE_RATE, _SCALE_GAIN)
        if self._config.aspect_gain:
            box = self._aspect.resize(frame, box, _ASPECT_RATE, self._config.aspect_gain)
        stretch = (self._first_aspect * box.height / box.width) ** _ASPECT_RETURN
        return box.scaled(stretch, 1 / stretch)

    def learn(self, opinion: Opinion, dx: float, dy: float, others: Array) -> None:
        """Fit the window that found the target, with more weight on mistakes that the other views share."""
        (sample,), label, past = opinion.workings, Label(dx, dy, self._deviation), self._past
        self._usual_peak += _USUAL_PEAK_RATE * (max(_height(opinion, dx, dy), 0.1) - self._usual_peak)
        self._filter.fit(sample, opinion.votes, label, _INERTIA, others, self._config.co_teaching)
        self._filter.confine(DEPTH // 3, _DECAY)
        self._lessons += 1
        if self._config.rehearsals:
            first, which, replaced = self._random.random(3).tolist()
            self._rehearse(0 if first < _FIRST_REHEARSAL_SHARE else int(which * len(past)), _REHEARSAL_INERTIA)
            if self._lessons % _REHEARSAL_GAP == 0:
                slot = len(past) if len(past) <= self._config.rehearsals else 1 + int(replaced * (len(past) - 1))
                past[slot : slot + 1] = [(sample, label)]

    def state_dict(self) -> dict[str, Array]:
        """Return the filters and the windows that are rehearsed."""
        return {
            'filter': self._filter.spectrum,
            'usual_peak': np.array(self._usual_peak),
            'rehearsal_samples': np.array([sample for sample, _ in self._past]),
            'rehearsal_shifts': np.array([label[:2] for _, label in self._past]),
            **self._scale.state_dict('scale'),
            **self._aspect.state_dict('aspect'),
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
        self._scale.load_state_dict(archive, 'scale')
        self._aspect.load_state_dict(archive, 'aspect')

    def _rehearse(self, index: int, temporal_weight: float) -> None:
        sample, label = self._past[index]
        response = self._filter.respond(sample)
        self._filter.fit(sample, response, label, temporal_weight, response, 0.0)


def _height(opinion: Opinion, dx: float, dy: float) -> float:
    return max(opinion.votes.item(round(dy), round(dx)), 0.0)


def _outside(layout: Layout) -> Array:
    across = (np.arange(layout.columns) - (layout.columns - 1) / 2) / max(layout.width / 2, 1.5)
    down = (np.arange(layout.rows) - (layout.rows - 1) / 2) / max(layout.height / 2, 1.5)
    return np.asarray(np.clip(((across**4 + down[:, None] ** 4) ** 0.25 - _SUPPORT_START) / _SUPPORT_FADE, 0, 1) ** 2)
