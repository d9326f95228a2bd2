"""Scores of a tracker's run against ground truth: OTB's, TLD's and VOT's long-term protocol."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from visual_trackers.core.frame import Array
from visual_trackers.features.overlap import overlaps

OVERLAP_THRESHOLDS = np.linspace(0, 1, 21)
DISTANCE_THRESHOLDS = np.arange(51)
SPEED_FRAMES = 30
# A box with less overlap than this is on something else.
ASTRAY_IOU = 0.1


@dataclass(frozen=True)
class Run:
    """One tracker on one sequence, a row per frame. Boxes are NaN while lost, and truth while absent.

    A box whose confidence is under `threshold` is no claim. The success and precision curves still count it.
    """

    frames: Array
    boxes: Array
    confidences: Array
    seconds: Array
    truth: Array
    labelled: Array
    stamps: Array | None = None
    threshold: float = -np.inf

    @cached_property
    def claimed(self) -> Array:
        """Where the tracker gave a box."""
        return np.asarray(~np.isnan(self.boxes[:, 0]) & ~(self.confidences < self.threshold))

    @cached_property
    def visible(self) -> Array:
        """Where the labels show the target."""
        return np.asarray(~np.isnan(self.truth[:, 0]))

    @cached_property
    def overlap(self) -> Array:
        """IoU with the truth: 0 while lost or absent."""
        return np.asarray(overlaps(self.boxes, self.truth) * self.claimed)

    @cached_property
    def _held_boxes(self) -> Array:
        """The boxes where the target is visible, with the last one repeated during a loss, as OTB has it."""
        latest = np.maximum.accumulate(np.where(np.isnan(self.boxes[:, 0]), 0, np.arange(len(self.boxes))))
        return np.asarray(self.boxes[latest][self.visible])

    def success_curve(self) -> Array:
        """Return the share of visible frames whose IoU is above each of OVERLAP_THRESHOLDS."""
        return np.asarray(
            np.mean(overlaps(self._held_boxes, self.truth[self.visible])[:, None] > OVERLAP_THRESHOLDS, 0)
        )

    def precision_curve(self) -> Array:
        """Return the share of visible frames whose centre is within each of DISTANCE_THRESHOLDS."""
        difference = self._held_boxes - self.truth[self.visible]
        distances = np.linalg.norm(difference[:, :2] + difference[:, 2:] / 2, axis=1)
        return np.asarray(np.mean(distances[:, None] <= DISTANCE_THRESHOLDS, axis=0))

    def precision_recall_f(self, iou: float) -> tuple[float, float, float]:
        """Return TLD's measures, for which a box is correct above this IoU."""
        correct, outputs = int((self.overlap > iou).sum()), int((self.claimed & self.labelled).sum())
        visible = int(self.visible.sum())
        return correct / max(outputs, 1), correct / visible, 2 * correct / (outputs + visible)

    def wrong_relocks(self) -> int:
        """Count losses that ended on something else, judged at the first labelled frame of the new claim."""
        claim = np.cumsum(np.diff(self.claimed.astype(int), prepend=1) > 0)
        judged = np.flatnonzero(self.claimed & self.labelled & (claim > 0))
        firsts = judged[np.unique(claim[judged], return_index=True)[1]]
        return int((self.overlap[firsts] < ASTRAY_IOU).sum())

    def recoveries(self, iou: float) -> list[float]:
        """Return, for each return of the target, the frames until it was held: NaN if it left again first."""
        frames, visible, held = (column[self.labelled] for column in (self.frames, self.visible, self.overlap > iou))
        edges = np.flatnonzero(np.diff(visible)) + 1
        return [
            float(frames[start + held[start:end].argmax()] - frames[start]) if held[start:end].any() else np.nan
            for start, end in zip(edges, [*edges[1:], len(frames)])
            if visible[start]
        ]


def best_threshold(runs: Sequence[Run], iou: float) -> float:
    """Return the confidence below which a tracker should have reported a loss, for the best mean F over its runs."""

    def mean_f(threshold: float) -> float:
        return float(np.mean([replace(run, threshold=threshold).precision_recall_f(iou)[2] for run in runs]))

    confidences = np.sort(np.concatenate([run.confidences for run in runs]))
    return float(max(np.unique(confidences[:: len(confidences) // 100 + 1]).tolist(), key=mean_f))


def long_term_f(runs: Sequence[Run]) -> float:
    """Return VOT's long-term F-score: the best over confidence thresholds shared by all runs."""
    runs = [replace(run, threshold=-np.inf) for run in runs]
    outputs = [run.claimed & run.labelled for run in runs]
    pooled = np.sort(np.concatenate([run.confidences[rows] for run, rows in zip(runs, outputs)]))
    if not len(pooled):
        return 0.0
    thresholds = pooled[np.linspace(0, len(pooled) - 1, 100).astype(int)]
    precision, recall = np.zeros((2, len(thresholds)))
    for run, rows in zip(runs, outputs):
        kept = run.confidences[rows] >= thresholds[:, None]
        summed, counts = kept @ run.overlap[rows], kept.sum(axis=1)
        precision += np.where(counts, summed / np.maximum(counts, 1), 1) / len(runs)
        recall += summed / run.visible.sum() / len(runs)
    return float(np.max(2 * precision * recall / np.maximum(precision + recall, 1e-12)))


def summarise(runs: Sequence[Run], iou: float = 0.5) -> dict[str, float]:
    """Score runs. Accuracy is a mean over runs, while counts and times are pooled. NaN means no data."""
    precision, recall, f = np.mean([run.precision_recall_f(iou) for run in runs], axis=0)
    absent_claims = np.concatenate([run.claimed[run.labelled & ~run.visible] for run in runs])
    recoveries = np.array([frames for run in runs for frames in run.recoveries(iou)])
    milliseconds = [1000 * run.seconds[1:][run.seconds[1:] > 0] for run in runs]
    pooled = np.concatenate(milliseconds)
    early = [np.log(times[:SPEED_FRAMES].mean()) for times in milliseconds if len(times)]
    scores = {
        'auc': np.mean([run.success_curve() for run in runs]),
        'precision_20px': np.mean([run.precision_curve()[20] for run in runs]),
        'precision': precision,
        'recall': recall,
        'f': f,
        'long_term_f': long_term_f(runs),
        'false_claims': _mean(absent_claims),
        'wrong_relocks': sum(run.wrong_relocks() for run in runs),
        'frames_to_recover': _mean(recoveries[~np.isnan(recoveries)]),
        'never_recovered': np.isnan(recoveries).sum(),
        'mean_ms': _mean(pooled),
        'p99_ms': np.percentile(pooled, 99) if len(pooled) else np.nan,
        'early_ms': np.exp(_mean(np.array(early))),
    }
    return {name: float(value) for name, value in scores.items()}


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan
