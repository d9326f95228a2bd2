"""Fitting by rounds: record the tracker's runs, mistakes and all, and refit on everything recorded (DAgger).

Each recording is always run with weights that were fitted without it, so every round's scores are cross-validated.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from visual_trackers.core.errors import InputError
from visual_trackers.core.frame import Array
from visual_trackers.evaluation.sequences import LabelledSequence
from visual_trackers.fitting.episodes import Episode
from visual_trackers.fitting.outlines import fit_outline
from visual_trackers.fitting.recording import record, record_outlines
from visual_trackers.learning.convnet import ConvNet
from visual_trackers.learning.network import Network, new_network, train
from visual_trackers.trackers.fusion.config import FusionConfig
from visual_trackers.trackers.fusion.cues import CUES, PLACES
from visual_trackers.trackers.fusion.outline import new_outline
from visual_trackers.trackers.fusion.weights import HISTORY, Weights

_FOLDS = 4
_UNITS, _CONFIDENCE_UNITS = 16, 4
_STEPS = 3000
_PENALTY, _CONFIDENCE_PENALTY, _ANCHORED_PENALTY = 1e-3, 1e-2, 1e-2
_STRANGER_COST = 4
_LABEL_NOISE = 0.003  # Some benchmarks keep their box on a hidden target, and drop it from one that is half in view.
_LEAST_EXAMPLES = 20


def naive_weights() -> Weights:
    """Return where a fit from nothing starts: a box is the target if it responds and looks as it lately did."""

    def linear(size: int, slopes: dict[int, float], bias: float) -> Network:
        direct = np.zeros(size)
        direct[list(slopes)] = list(slopes.values())
        return Network(
            np.zeros(size), np.ones(size), np.zeros((size, 1)), np.zeros(1), np.zeros(1), direct, np.array([bias])
        )

    slopes = {'response_ratio': 5, 'recent': 6, 'identity': 3, 'distance': -1}
    by_place = {PLACES[name]: float(slope) for name, slope in slopes.items()}
    return Weights(
        linear(len(CUES), by_place, -7),
        linear(len(CUES), by_place, -7.5),
        linear(len(CUES) + len(HISTORY), {len(CUES): 0.4}, 0),
        new_outline(),
    )


class Fit:
    """Weights for each fold of the recordings. With `start`, they are drawn towards that, as few recordings need."""

    def __init__(
        self, sequences: Sequence[LabelledSequence], config: FusionConfig, start: Weights | None, jobs: int = 1
    ) -> None:
        self.recordings = [list(group) for _, group in groupby(sequences, key=lambda one: (one.footage, one.pictures))]
        self._config, self._start, self._jobs = config, start, jobs
        # Crowds are few, so they are dealt to the folds first. Recordings of one name share a fold.
        order = sorted(self.recordings, key=lambda targets: -len(targets))
        names = list(dict.fromkeys(targets[0].name.lower() for targets in order))
        self._folds = [names.index(targets[0].name.lower()) % _FOLDS for targets in self.recordings]
        self._weights = dict.fromkeys(self._folds, start or naive_weights())
        self.cross_validates = len(self._weights) > 1
        self._episodes: list[list[Episode]] = [[] for _ in self.recordings]
        self._latest: list[list[Episode]] = []
        self._rounds = 0
        self._outline = (start or naive_weights()).outline

    def fit_outlines(self) -> None:
        """Fit the outline on all recordings, and each fold's on the other folds. This needs no rounds."""
        run = Parallel(self._jobs, batch_size=1)
        tasks = zip(self.recordings, self._folds)
        found = run(delayed(record_outlines)(targets, self._weights[fold], self._config) for targets, fold in tasks)
        held_out = [None, *self._weights] if self.cross_validates else [None]
        self._outline, *others = run(delayed(fit_outline)([found[at] for at in self._used(one)]) for one in held_out)
        for fold, outline in zip(self._weights, others or [self._outline]):
            self._weights[fold] = self._weights[fold]._replace(outline=outline)

    def run(self, progress: Callable[[Iterator[list[Episode]]], Iterator[list[Episode]]] = iter) -> list[Episode]:
        """Record a round with the present weights, and return its episodes."""
        config = dataclasses.replace(self._config, seed=self._config.seed + self._rounds)
        tasks = (
            delayed(record)(targets, self._unrelated(fold, targets), self._weights[fold], config)
            for targets, fold in zip(self.recordings, self._folds)
        )
        self._latest = list(progress(Parallel(self._jobs, return_as='generator', batch_size=1)(tasks)))
        for episodes, latest in zip(self._episodes, self._latest):
            episodes += latest
        self._rounds += 1
        return [episode for episodes in self._latest for episode in episodes]

    def refit(self) -> None:
        """Fit each fold's weights on the other folds. A lone fold has only itself."""
        fitted = Parallel(self._jobs)(
            delayed(_fitted)(*self._examples(fold if self.cross_validates else None), self._start, weights.outline)
            for fold, weights in self._weights.items()
        )
        self._weights = dict(zip(self._weights, fitted))

    def final(self) -> Weights:
        """Return the weights fitted on every recording."""
        return _fitted(*self._examples(None), self._start, self._outline)

    def _unrelated(self, fold: int, targets: list[LabelledSequence]) -> list[LabelledSequence]:
        name = targets[0].name.lower()
        return [
            one[0] for one, other in zip(self.recordings, self._folds) if other == fold and one[0].name.lower() != name
        ]

    def _used(self, without: int | None) -> list[int]:
        return [index for index, fold in enumerate(self._folds) if fold != without]

    def _examples(self, without: int | None) -> tuple[list[Array], list[Array]]:
        """Return the candidates of all rounds, and the reports of the latest, whose tracker is most like the next."""
        used = self._used(without)
        return (
            [episode.candidates for index in used for episode in self._episodes[index]],
            [episode.reports for index in used for episode in self._latest[index]],
        )


def _fitted(candidates: list[Array], reports: list[Array], start: Weights | None, outline: ConvNet) -> Weights:
    signs, lost = np.array(list(CUES.values())), PLACES['time_lost']
    while_held, while_lost = ([table[(table[:, lost] > 0) == state] for table in candidates] for state in (False, True))
    with threadpool_limits(1):
        return Weights(
            _network(while_held, signs, _UNITS, _PENALTY, start and start.held, _LABEL_NOISE),
            _network(while_lost, signs, _UNITS, _PENALTY, start and start.lost, _LABEL_NOISE),
            _network(
                reports,
                np.array([*signs * 0, *HISTORY.values()]),
                _CONFIDENCE_UNITS,
                _CONFIDENCE_PENALTY,
                start and start.confidence,
            ),
            outline,
        )


def _network(
    tables: list[Array], signs: Array, units: int, penalty: float, start: Network | None, noise: float = 0.0
) -> Network:
    """Train on tables whose last column is the label. A long run counts for less than its length."""
    rows = np.concatenate(tables).astype(float)
    shares = np.concatenate([np.full(len(table), max(len(table), 200) ** -0.5) for table in tables])
    inputs, labels = np.ascontiguousarray(rows[:, : len(signs)]), rows[:, -1]
    shares *= np.where(rows[:, len(signs) : -1].any(axis=1) & (labels == 0), _STRANGER_COST, 1)
    if len(rows) < _LEAST_EXAMPLES:
        if start:
            return start
        raise InputError(f'the labels judge only {len(rows)} of the boxes that the tracker found: label more frames')
    if start:
        return train(start, inputs, labels, shares, signs, _STEPS // 3, _ANCHORED_PENALTY, True, noise)
    network = new_network(inputs, signs, units, np.random.default_rng(0))
    return train(network, inputs, labels, shares, signs, _STEPS, penalty, False, noise)
