"""The Results tab's figures, as SVG for a paper."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import TYPE_CHECKING

from studies.analysis.estimates import GroupMean
from studies.results.curves import Curve
from studies.results.report import OutcomePanel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which the colour-blind can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_MARKERS = "os^Dv<>P"
_WIDTH, _LABEL = 4.6, 18  # inches, about a journal's wide column; and characters on a line
_MOST_JOINED = 100  # people; more lines would hide the points
_DRAWING = threading.Lock()


@contextmanager
def _in_turn() -> Iterator[None]:
    """A page asks for its figures at once. Two threads that import matplotlib together break it for good."""
    with _DRAWING:
        yield


@_in_turn()
def people_figure(panel: OutcomePanel) -> str:
    """A row for each cell: each person's score, joined across their portions, and the mean's interval."""
    import numpy as np

    cells, scale, across = panel.cells, panel.scale, len(panel.portions)
    figure, axes = _frame(1.0 + 0.55 * len(cells))
    for start, colour in zip(range(0, len(cells), across), cycle(_COLOURS), strict=False):
        own = cells[start : start + across]
        jitter = np.random.default_rng(start).uniform(-0.25, 0.1, len(own[0].scores))
        xs, ys = np.array([each.scores for each in own]), np.add.outer(start + np.arange(across), jitter)
        if across > 1 and 0 < panel.people <= _MOST_JOINED and jitter.size:
            for pair in range(0, across - 1, 2 - across % 2):
                axes.plot(xs[pair : pair + 2], ys[pair : pair + 2], color=colour, alpha=0.3, linewidth=0.6)
        axes.plot(xs.ravel(), ys.ravel(), "o", color=colour, alpha=0.6, markersize=5, markeredgewidth=0)
        for row, cell in enumerate(own, start):
            if cell.summary.mean is not None:
                axes.plot(_ends(cell.summary), [row + 0.27] * 2, color="black", linewidth=1.5)
                axes.plot(cell.summary.mean, row + 0.27, "D", color="black", markersize=5)
    labels = (each.label for each in cells)
    axes.set_yticks(range(len(cells)), [_plain(textwrap.fill(each, _LABEL, max_lines=3)) for each in labels])
    axes.set(ylim=(len(cells) - 0.4, -0.6), xlabel=scale.unit[0].upper() + scale.unit[1:])
    if np.isfinite(scale.highest):
        margin = 0.03 * (scale.highest - scale.lowest)
        axes.set_xlim(scale.lowest - margin, scale.highest + margin)
    return _svg(figure)


@_in_turn()
def curve_figure(curves: Sequence[Curve], x_label: str) -> str:
    from matplotlib.ticker import MaxNLocator

    figure, axes = _frame(3.0 + 0.11 * len(curves))
    lines = []
    for curve, colour, marker in zip(curves, cycle(_COLOURS), cycle(_MARKERS), strict=False):
        xs, means = zip(*curve.points, strict=True)
        lows, highs = zip(*map(_ends, means), strict=True)
        lines += axes.plot(xs, [each.mean for each in means], color=colour, marker=marker, markersize=4)
        axes.vlines(xs, lows, highs, color=colour, alpha=0.45, linewidth=1)
    axes.set(ylim=(-3, 103), xlabel=x_label, ylabel="% correct")
    last = max((each.points[-1][0] for each in curves), default=1) or 1
    axes.set_xlim(-0.03 * last, 1.05 * last)
    axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    if len(curves) > 1:
        names = [_plain(textwrap.fill(each.name, 26, max_lines=2)) for each in curves]
        figure.legend(lines, names, loc="outside lower center", ncols=2, frameon=False)
    return _svg(figure)


def _frame(height: float) -> tuple["Figure", "Axes"]:
    from matplotlib.figure import Figure

    figure = Figure((_WIDTH, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _ends(summary: GroupMean) -> tuple[float, float]:
    mean = summary.mean or 0
    return (mean, mean) if summary.low is None or summary.high is None else (summary.low, summary.high)


def _plain(text: str) -> str:
    """Between two dollar signs, matplotlib would read a formula."""
    return text.replace("$", r"\$")


def _svg(figure: "Figure") -> str:
    """Labels stay text, so that they can be edited, and are drawn in any script by the reader's fonts."""
    import matplotlib

    matplotlib.rcParams["svg.fonttype"] = "none"  # not in a context, which threads would share
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of glyphs that its own font lacks
        figure.savefig(image := io.StringIO(), format="svg", metadata={"Date": None})
    return image.getvalue()
