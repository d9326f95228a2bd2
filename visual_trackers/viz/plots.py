"""Plots as PNG bytes, from plain arrays."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from visual_trackers.core.frame import Array
from visual_trackers.media.outputs.files import Kind, starts_with

PLOT = Kind('an earlier plot', starts_with(rb'.PNG.{0,80}Software.visual_trackers'))
_MOST_DOTS = 150


def new_figure(width: float, height: float, rows: int = 1, columns: int = 1, **sharing: Any) -> tuple[Figure, Any]:
    """Return a figure, and its axes as a flat array."""
    figure = Figure(figsize=(width, height), dpi=100)
    axes = figure.subplots(rows, columns, squeeze=False, **sharing).ravel()
    for one in axes:
        one.grid(alpha=0.3)
    return figure, axes


def png(figure: Figure, tidy: bool = True) -> bytes:
    """Render a figure."""
    if tidy:
        figure.tight_layout()
    figure.savefig(buffer := BytesIO(), format='png', metadata={'Software': 'visual_trackers'})
    return buffer.getvalue()


def curves_plot(curves: Mapping[str, tuple[Array, Array]], title: str, x_label: str, y_label: str) -> bytes:
    """Draw named curves whose values are shares."""
    figure, (axes,) = new_figure(5.2, 3.8)
    for index, (name, (x, y)) in enumerate(curves.items()):
        axes.plot(x, y, '-' if index < 10 else '--', label=_as_text(name))
    axes.set(title=title, xlabel=x_label, ylabel=y_label, ylim=(0, 1.02))
    axes.margins(x=0)
    axes.legend(fontsize=8)
    return png(figure)


def detection_plot(views: Mapping[str, Mapping[str, tuple[Array, Array, Array]]]) -> bytes:
    """Draw a column per view, from named (recall, precision, false positives a frame): precision-recall, then ROC."""
    figure, axes = new_figure(4.6 * len(views), 7, 2, len(views))
    for (view, curves), upper, lower in zip(views.items(), axes, axes[len(views) :]):
        for name, (recall, precision, false_positives) in curves.items():
            upper.plot(recall, precision, label=name)
            lower.plot(false_positives, recall, label=name)
        upper.set(title=view, xlabel='recall', ylabel='precision', xlim=(0, 1.02), ylim=(0, 1.02))
        lower.set(xlabel='false positives a frame', ylabel='recall', xlim=(-0.1, 5), ylim=(0, 1.02))
        upper.legend(fontsize=8, loc='lower left')
    return png(figure)


def timeline_plot(series: Mapping[str, tuple[Array, Array, Array, Array]]) -> bytes:
    """Draw each tracker's frames, overlap, confidence and where the target is absent."""
    height = 0.6 + 1.15 * len(series)
    figure, rows = new_figure(10.4, height, len(series), sharex=True)
    for axes, (name, (frames, overlap, confidence, absent)) in zip(rows, series.items()):
        labelled = absent | ~np.isnan(overlap)
        axes.plot(frames, confidence, color='C1', linewidth=1, label='confidence')
        if labelled.all():
            axes.fill_between(frames, 0, 1, where=absent, color='0.85', step='mid', label='target absent')
            axes.plot(frames, overlap, '.-', color='C0', markersize=1.5, linewidth=1, label='overlap')
        else:
            size = 6 if labelled.sum() <= _MOST_DOTS else 2
            axes.vlines(frames[absent], 0, 1, color='0.7', linewidth=size / 2, label='target absent', zorder=1)
            axes.plot(frames, overlap, 'o', color='C0', markersize=size, label='overlap on a label', clip_on=False)
        axes.text(0, 1.04, _as_text(name), transform=axes.transAxes, fontsize=9)
        axes.set(ylim=(-0.03, 1.03), yticks=(0, 0.5, 1))
        axes.margins(x=0)
    rows[0].legend(fontsize=8, ncol=3, loc='lower right', bbox_to_anchor=(1, 0.97), frameon=False)
    rows[-1].set_xlabel('frame')
    figure.subplots_adjust(left=0.04, hspace=0.35, right=0.99, top=1 - 0.27 / height, bottom=0.45 / height)
    return png(figure, tidy=False)


def speed_plot(points: Mapping[str, tuple[float, float, bool]]) -> bytes:
    """Draw accuracy against speed from milliseconds, AUC and whether the tracker is ours."""
    figure, (axes,) = new_figure(7, 4.4)
    for name, (milliseconds, auc, ours) in points.items():
        axes.plot(1000 / milliseconds, auc, 'o' if ours else 's', color='C0' if ours else '0.5')
        axes.annotate(
            _as_text(name), (1000 / milliseconds, auc), xytext=(0, 6), textcoords='offset points', ha='center'
        )
    axes.set(xscale='log', xlabel='frames a second, on one thread', ylabel='success AUC')
    axes.margins(0.1)
    return png(figure)


def _as_text(name: str) -> str:
    """Keep matplotlib from reading a name as mathematics, or leaving it out of a legend."""
    return ' ' * name.startswith('_') + name.replace('$', r'\$')
