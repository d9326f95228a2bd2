"""A scoreboard as one self-contained HTML page."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jinja2 import Environment

from visual_trackers.evaluation.metrics import DISTANCE_THRESHOLDS, OVERLAP_THRESHOLDS
from visual_trackers.evaluation.replay import Outcome
from visual_trackers.evaluation.scoreboard import Scoreboard
from visual_trackers.media.outputs.files import Kind, starts_with
from visual_trackers.viz.plots import curves_plot, timeline_plot

REPORT = Kind('an earlier report', starts_with(rb'<!DOCTYPE html>.{0,400}<title>Tracker evaluation'))


def report_html(board: Scoreboard) -> str:
    """Render tables, success and precision plots, timelines and pictures of failures."""
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters['base64'] = lambda data: b64encode(data).decode()
    template = environment.from_string(Path(__file__).with_name('report.html').read_text(encoding='utf-8'))
    return template.render(board=board, summary_plots=_summary_plots, timeline=_timeline)


def _summary_plots(board: Scoreboard, outcomes: Sequence[Outcome]) -> dict[str, bytes]:
    success, precision = {}, {}
    for name in board.names:
        runs = board.runs(name, outcomes)
        curve = np.mean([run.success_curve() for run in runs], axis=0)
        success[f'{name} [{curve.mean():.3f}]'] = (OVERLAP_THRESHOLDS, curve)
        curve = np.mean([run.precision_curve() for run in runs], axis=0)
        precision[f'{name} [{curve[20]:.3f}]'] = (DISTANCE_THRESHOLDS, curve)
    return {
        'Success plot': curves_plot(success, 'Success [AUC]', 'overlap threshold', 'share of frames'),
        'Precision plot': curves_plot(precision, 'Precision [at 20 px]', 'centre error (px)', 'share of frames'),
    }


def _timeline(outcome: Outcome) -> bytes:
    series = {}
    for name, (run, *_) in outcome.runs.items():
        overlap = np.where(run.visible, run.overlap, np.nan)
        series[name] = (run.frames, overlap, run.confidences, run.labelled & ~run.visible)
    return timeline_plot(series)
