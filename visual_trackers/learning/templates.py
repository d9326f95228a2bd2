"""Bounded stores of samples, and a nearest-neighbour classifier on them."""

from typing import TypeVar

import numpy as np

from visual_trackers.core.archive import Archive
from visual_trackers.core.frame import Array
from visual_trackers.core.jit import kernel

_Values = TypeVar('_Values', float, Array)


def relative_similarity(target: _Values, background: _Values) -> _Values:
    """Return TLD's relative similarity, from 0 to 1, given the best correlations with each class."""
    return (1.001 - background) / (2.002 - background - target)


class TemplateStore:
    """Holds up to `capacity` vectors. Once full, it keeps the earliest half and recycles the rest in turn."""

    def __init__(self, length: int, capacity: int) -> None:
        self._vectors = np.zeros((capacity, length), np.float32)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, len(self._vectors))

    @property
    def vectors(self) -> Array:
        """What is held, earliest first until the store is full."""
        return self._vectors[: self._added]

    def add(self, vector: Array) -> None:
        """Store a copy of a vector."""
        self._vectors[_slot(self._added, len(self._vectors), len(self._vectors) // 2)] = vector
        self._added += 1

    def replace(self, archive: Archive, name: str) -> None:
        """Hold the stored vectors and no others."""
        vectors = archive.take(name, (None, self._vectors.shape[1]), bounds=(-1, 1))[: len(self._vectors)]
        self._vectors[: len(vectors)], self._added = vectors, len(vectors)


class LabelledStore:
    """Positives and negatives in one array. `labels` is 1, -1, or 0 for an empty row.

    The oldest sample of a class makes way for a new one, except that the first few positives stay.
    """

    def __init__(self, length: int, positives: int, negatives: int) -> None:
        self.vectors = np.zeros((positives + negatives, length), np.float32)
        self.labels = np.zeros(positives + negatives, np.int64)
        self._capacities = (negatives, positives)
        self._added = [0, 0]

    @property
    def counts(self) -> tuple[int, int]:
        """The positives and negatives held."""
        return min(self._added[1], self._capacities[1]), min(self._added[0], self._capacities[0])

    def next_row(self, positive: bool) -> int:
        """Return the row that the next sample of a class will take."""
        negatives, positives = self._capacities
        return (
            _slot(self._added[1], positives, positives // 6 + 1) if positive else positives + self._added[0] % negatives
        )

    def add(self, vector: Array, positive: bool) -> None:
        """Store a copy of a vector."""
        row = self.next_row(positive)
        self.vectors[row], self.labels[row] = vector, 1 if positive else -1
        self._added[positive] += 1


class NearestNeighbour:
    """Accepts a sample whose relative similarity to the stored positives passes `threshold`.

    It goes on learning positives until they pass by a `margin`, and negatives until they fall below `rejection`.
    """

    def __init__(self, length: int, capacity: int, threshold: float, margin: float, rejection: float) -> None:
        self._margin, self._rejection = margin, rejection
        self.positives = TemplateStore(length, capacity)
        self.negatives = TemplateStore(length, capacity)
        self.threshold = threshold

    def correlations(self, samples: Array) -> Array:
        """Return (3, n): each sample's best correlation with the positives, their earlier half, and the negatives."""
        return _correlations(samples, self.positives.vectors, self.negatives.vectors)

    def similarity(self, samples: Array, conservative: bool = False) -> Array:
        """Return each sample's relative similarity. The conservative one trusts only the earlier positives."""
        correlations = self.correlations(samples)
        return relative_similarity(correlations[int(conservative)], correlations[2])

    def classify(self, samples: Array) -> Array:
        """Return 1 for samples that are known as positives, -1 for known negatives, else 0."""
        similarities = self.similarity(samples)
        return np.asarray((similarities > self.threshold + self._margin).astype(int) - (similarities < self._rejection))

    def state_dict(self) -> dict[str, Array]:
        """Return the stored samples."""
        return {'positives': self.positives.vectors, 'negatives': self.negatives.vectors}

    def load_state_dict(self, archive: Archive) -> None:
        """Replace the samples with stored `state_dict`."""
        self.positives.replace(archive, 'positives')
        self.negatives.replace(archive, 'negatives')

    def train(self, samples: Array, labels: Array) -> None:
        """Store the samples that are still misclassified when their turn comes."""
        for index, label in enumerate(labels):
            store = self.positives if label else self.negatives
            if not len(store) or self.classify(samples[index : index + 1])[0] != (1 if label else -1):
                store.add(samples[index])


def _slot(added: int, capacity: int, kept: int) -> int:
    return added if added < capacity else kept + (added - capacity) % (capacity - kept)


@kernel
def _correlations(samples: Array, positives: Array, negatives: Array) -> Array:
    best = np.zeros((3, len(samples)), np.float32)
    for kind, vectors in ((0, positives), (2, negatives)):
        for index in range(len(vectors)):
            vector = vectors[index]
            for row in range(len(samples)):
                sample, total = samples[row], np.float32(0)
                for i in range(len(vector)):
                    total += vector[i] * sample[i]
                best[kind, row] = max(best[kind, row], total)
                if kind == 0 and 2 * index < len(vectors):
                    best[1, row] = best[0, row]
    return best
