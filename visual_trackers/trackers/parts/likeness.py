"""A check, independent of any method's own model, that a box still shows what it lately showed."""

from visual_trackers.core.box import Box
from visual_trackers.core.frame import Frame
from visual_trackers.features.thumbnails import thumbnail

_CONTEXT = 1.25
_RATE = 0.4


class Likeness:
    """Correlates a box and its rim with their running mean, which a cut or a covered lens ruins at once."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self._mean = self._latest = thumbnail(frame, box.scaled(_CONTEXT, _CONTEXT))

    def measure(self, frame: Frame, box: Box) -> float:
        """Return the correlation, from 0 to 1."""
        self._latest = thumbnail(frame, box.scaled(_CONTEXT, _CONTEXT))
        return max(float(self._latest @ self._mean), 0.0) / max(float(self._mean @ self._mean), 1e-6) ** 0.5

    def learn(self) -> None:
        """Blend in the box last measured."""
        self._mean = self._mean + _RATE * (self._latest - self._mean)
