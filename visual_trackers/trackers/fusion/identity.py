"""Who the target is: a slow signature of its colours, trained against the distractors seen so far.

The filter adapts within a few frames, and so adopts an occluder. This does not (after OCL-ReID: Ye et al., 2024).
"""

import math
from collections import deque

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.features.descriptors import SIDE
from visual_trackers.features.stripes import SIGNATURE_LENGTH, pooled, stripe_histograms
from visual_trackers.learning.ridge import OnlineRidge

_POSITIVES, _NEGATIVES = 16, 24
_PENALTY = 0.08
# A frame. The recent signature takes a second or so to follow a change, and the usual values two.
_RECENT_RATE, _USUAL_RATE = 0.12, 0.04
# Frames.
_SURE_DELAY, _UNSURE_DELAY, _STORING_GAP = 5, 20, 5
_CHANGE_FLOOR = 0.01
_FIRST_CHANGE, _FIRST_SCORE = 0.02, 0.8


class Identity:
    """Signatures of the target and of others, and a ridge regression that parts them.

    A new sample takes the place of the stored one that is most like another, so that the store stays varied.
    """

    recent: Array
    _usual_change: float
    _usual_score: float

    def __init__(self, signatures: Array) -> None:
        self._coarse = False
        self._pending: deque[tuple[Array, float, float]] = deque()
        self._accepted = 0
        self._begin(signatures)

    @property
    def lookalike(self) -> float:
        """The similarity of the most alike distractor to the target."""
        return self._lookalike

    def cues(self, signatures: Array) -> list[tuple[float, ...]]:
        """Return each signature's cues from `identity` to `lookalike`."""
        signatures = pooled(signatures) if self._coarse else signatures
        usual = self._usual_change + _CHANGE_FLOOR
        return [
            (
                score,
                score - self._usual_score,
                _closeness(first),
                _closeness(own),
                _closeness(own) - _closeness(other),
                math.log((max(1 - recent, 0) + _CHANGE_FLOOR) / usual),
                _closeness(self._lookalike),
            )
            for (score, first, own, other), recent in zip(
                self._ridge.judge(signatures).tolist(), (signatures @ self.recent).tolist()
            )
        ]

    def follow(self, signature: Array, score: float, sure: bool) -> None:
        """Take a held target's signature and its score. They count only once the target has been held some more."""
        if self._coarse:
            self._coarse = False
            self._begin(signature[None])
        self._pending.append((signature, score, max(1 - float(signature @ self.recent), 0)))
        # Sure frames also work off what has piled up, so the delay is short while all is well.
        for _ in range(min(len(self._pending) - (_SURE_DELAY if sure else _UNSURE_DELAY), 2)):
            signature, score, change = self._pending.popleft()
            self._usual_change += _USUAL_RATE * (change - self._usual_change)
            self._usual_score += _USUAL_RATE * (score - self._usual_score)
            mixed = self.recent + np.float32(_RECENT_RATE) * (signature - self.recent)
            self.recent = mixed / np.sqrt(mixed @ mixed)
            self._accepted += 1
            if self._accepted % _STORING_GAP == 0:
                self.learn(signature, True)

    def roll_back(self) -> None:
        """Forget the signatures that had yet to be borne out."""
        self._pending.clear()

    def learn(self, signature: Array, is_target: bool) -> None:
        """Store a signature."""
        ridge = self._ridge
        rows = slice(1, _POSITIVES) if is_target else slice(_POSITIVES, None)
        if ridge.filled[rows].all():
            alike = ridge.gram[rows, rows] - np.eye(len(ridge.filled[rows]), dtype=np.float32)
            # Of the distractors, those that are least like the target go first too.
            row = (alike.max(axis=1) - (0 if is_target else ridge.gram[rows, :_POSITIVES].max(axis=1) / 2)).argmax()
        else:
            row = ridge.filled[rows].argmin()
        ridge.put(rows.start + int(row), signature)
        self._lookalike = float(ridge.gram[:_POSITIVES, _POSITIVES:].max())

    def state_dict(self) -> dict[str, Array]:
        """Return the signatures, and how well they usually match."""
        return {
            'signatures': self._ridge.samples,
            'recent_signature': self.recent,
            'usual_signature': np.array([self._usual_change, self._usual_score, self._coarse]),
        }

    def load_state_dict(self, archive: Archive) -> None:
        """Take over a stored `state_dict`. A file without signatures gives one from its histogram of colours."""
        if 'signatures' not in archive:
            self._coarse = True
            self._begin(_from_histograms(archive.take('colours', (3, None), bounds=(0, 2))))
            return
        stored = archive.take('signatures', self._ridge.samples.shape, bounds=(0, 1.01))
        self._begin(stored[:1])
        for row in np.flatnonzero(stored.any(axis=1)).tolist() * 2:
            self._ridge.put(row, stored[row])
        self._lookalike = float(self._ridge.gram[:_POSITIVES, _POSITIVES:].max())
        self.recent = archive.take('recent_signature', (SIGNATURE_LENGTH,), bounds=(0, 1.01))
        self._usual_change, self._usual_score, coarse = archive.take('usual_signature', (3,), float, (-9, 9)).tolist()
        self._usual_change, self._coarse = max(self._usual_change, 0), bool(coarse)

    def _begin(self, signatures: Array) -> None:
        """Start from the target's signature, and any of its surroundings."""
        self._ridge = OnlineRidge(SIGNATURE_LENGTH, _POSITIVES, _NEGATIVES, _PENALTY)
        self._ridge.put(0, signatures[0])
        self.recent = signatures[0].copy()
        self._usual_change, self._usual_score, self._lookalike = _FIRST_CHANGE, _FIRST_SCORE, 0.0
        for signature in signatures[1:]:
            self.learn(signature, False)


def _closeness(similarity: float) -> float:
    """Spread out similarities near 1, where people in like clothes differ."""
    return -math.log(max(1 - similarity, 0) + _CHANGE_FLOOR)


def _from_histograms(histograms: Array) -> Array:
    """Return stripeless signatures of the target and its rim, from their joint BGR histograms."""
    levels = round(histograms.shape[1] ** (1 / 3))
    used = np.flatnonzero(histograms[:2].max(axis=0) >= histograms[:2].max() / 1000)
    colours = (np.array(np.unravel_index(used, (levels,) * 3)) + 0.5) * 256 / levels
    patches = np.broadcast_to(colours[:, :, None, None], (3, len(used), SIDE, SIDE)).reshape(3, -1, SIDE)
    each = stripe_histograms(np.ascontiguousarray(patches, np.float32), len(used))
    return np.vstack([pooled(each, histogram[used] + 1e-12) for histogram in histograms[:2]])
