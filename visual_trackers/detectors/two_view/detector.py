"""The detector that sums a grey view and a background-subtracted view, after they have taught each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.errors import FileError
from visual_trackers.core.estimate import Learning
from visual_trackers.core.frame import Array
from visual_trackers.core.parameters import parameter
from visual_trackers.detectors.base import Detector, DetectorConfig, Found, RoundListener
from visual_trackers.detectors.footage import Footage
from visual_trackers.detectors.silhouettes import unlabelled_regions
from visual_trackers.detectors.two_view.cascade import REJECTED, Cascade
from visual_trackers.detectors.two_view.pair import LEAST_SCORE, VIEWS, Pair, grey
from visual_trackers.detectors.two_view.peaks import nms
from visual_trackers.detectors.two_view.windows import Windows, channel_sums

_PICTURES_A_ROUND = 60
_SCORE_SLOPE = 0.25


@dataclass(frozen=True)
class TwoViewConfig(DetectorConfig):
    """The views' classifiers."""

    stumps: int = parameter(160, 'Boosted stumps in each view.', (10, 2000))
    views: str = parameter('both', 'Which views detect. Both are always trained.', choices=('both', *VIEWS))


class TwoViewDetector(Detector[TwoViewConfig]):
    """Each class has windows of its own shape, and a cascade for each view."""

    name = 'two_view'
    config_type = TwoViewConfig

    def train(self, footage: Footage, listener: RoundListener) -> None:
        """Co-train, setting the thresholds afresh each round."""
        config = self.config
        regions = unlabelled_regions(footage) if config.constraints and config.rounds else {}
        pairs = [Pair(footage, label, regions, config.stumps, config.seed) for label in range(len(self.classes))]
        for done, frames in enumerate([*lessons(footage, config), None]):
            by_view = zip(*(pair.validate() for pair in pairs))
            listener(done, {view: [_best(found) for found in zip(*results)] for view, results in zip(VIEWS, by_view)})
            for pair in pairs:
                if frames:
                    pair.teach(frames, config.teaching == 'co')
                else:
                    pair.finish()
        self._models = [(pair.windows, [view.cascade for view in pair.views]) for pair in pairs]
        counts = [(len(view.positives), len(view.negatives)) for pair in pairs for view in pair.views]
        self._samples = np.sum(counts, axis=0, dtype=np.int64)

    def find(self, picture: Array, difference: Array, learn: bool) -> Found:
        """Scan the difference, then the grey picture where that found something."""
        sums = cache(lambda view: channel_sums(grey(picture) if view else difference))
        first, candidates = int(self.config.views == 'grey'), []
        for windows, cascades in self._models:
            scores = cascades[first].scores(windows.lattices(sums(first)))
            if self.config.views == 'both' and (moving := scores > REJECTED).any():
                scores += np.maximum(cascades[1].scores(windows.lattices(sums(1)), moving), LEAST_SCORE)
            candidates.append(nms(windows.boxes, scores, LEAST_SCORE)[:2])
        boxes, scores, classes = _best(candidates)
        starts, ends = (
            np.clip(corner, 0, self.background.size) for corner in (boxes[:, :2], boxes[:, :2] + boxes[:, 2:])
        )
        return Found(np.hstack([starts, ends - starts]), 0.5 + 0.5 * np.tanh(_SCORE_SLOPE * scores / 2), classes)

    def learning(self) -> Learning:
        """Report the samples that the views were trained on. Only the background changes afterwards."""
        positives, negatives = self._samples.tolist()
        details = {'windows': sum(len(windows.boxes) for windows, _ in self._models)}
        return Learning(False, self.config.rounds, positives, negatives, details)

    def state_dict(self) -> dict[str, Array]:
        """Return each class's windows and cascades."""
        arrays = {'samples': self._samples}
        for label, (windows, cascades) in enumerate(self._models):
            arrays[f'windows{label}'] = windows.model
            for view, cascade in zip(VIEWS, cascades):
                arrays |= cascade.state_dict(f'{view}{label}')
        return arrays

    def load_state_dict(self, archive: Archive) -> None:
        """Take over stored `state_dict`."""
        self._samples, self._models = archive.take('samples', (2,), np.int64, (0, 2**30)), []
        for label in range(len(self.classes)):
            model = archive.take(f'windows{label}', (6,), float, (-1e6, 1e6))
            if not 0.1 <= model[0] <= 10 or model[3:].min() <= 0:
                raise FileError('its windows are of no possible size')
            windows = Windows(model, self.background.size)
            self._models.append(
                (windows, [Cascade.from_state_dict(archive, f'{view}{label}', windows) for view in VIEWS])
            )


def lessons(footage: Footage, config: TwoViewConfig) -> list[list[int]]:
    """Return the unlabelled frames of each round."""
    order = np.random.default_rng(config.seed).permutation(list(footage.unlabelled))
    return [np.roll(order, -done * _PICTURES_A_ROUND)[:_PICTURES_A_ROUND].tolist() for done in range(config.rounds)]


def _best(by_class: Sequence[tuple[Array, Array]]) -> Found:
    """Join each class's boxes and scores, giving an object to the class that scores it highest."""
    boxes, scores = (np.concatenate(parts) for parts in zip(*by_class))
    classes = np.repeat(np.arange(len(by_class)), [len(own) for own, _ in by_class])
    kept = nms(boxes, scores, REJECTED).indices if len(by_class) > 1 else slice(None)
    return Found(boxes[kept], scores[kept], classes[kept])
