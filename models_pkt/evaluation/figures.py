"""Figures 2 and 3 of the paper and a calibration plot, as Matplotlib figures."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from models_pkt.evaluation.comparison import Comparison
from models_pkt.events import KINDS, MC, TP
from models_pkt.registry import BASELINES, PAPER_MODELS, model_title

TEAL, ORANGE, VIOLET, PINK, GREY = "#17807c", "#c8621b", "#5b57b8", "#b23a78", "#8a8f94"
_COLOUR_OF_GATES = {"sm": ORANGE, "vm": VIOLET, "cm": TEAL}
_KIND_STYLES: dict[int, tuple[str, Literal["--", "-"]]] = {MC: ("o", "--"), TP: ("s", "-")}
_MOST_TRACED = 80  # responses of one learner; chosen by judgement
_BINS = 10  # the usual number for a calibration plot


def accuracy_by_card(comparison: Comparison) -> Figure:
    """Figure 2: accuracy by card kind, and by whether the learner was right."""
    names, attempts = list(comparison.records), comparison.attempts
    figure = Figure((10, 1.1 + 0.27 * len(names)), layout="constrained")
    colours = [_COLOUR_OF_GATES.get(name[-2:], GREY if name in BASELINES else PINK) for name in names]
    outcomes = {"all": attempts["named"], "right": attempts["correct"], "wrong": ~attempts["correct"]}
    panels = [(kind, *outcome) for kind in (MC, TP) for outcome in outcomes.items()]
    for axes, (kind, outcome, mask) in zip(figure.subplots(1, len(panels), sharey=True), panels, strict=True):
        chosen = mask & attempts["named"] & (attempts["kind"] == kind)
        shares = [own["credit"][chosen].sum() / max(1, chosen.sum()) for own in comparison.records.values()]
        bars = axes.barh(list(map(model_title, names)), shares, color=colours)
        axes.bar_label(bars, fmt=lambda share: f"{share:.2f}".lstrip("0"), padding=2, fontsize=8)
        axes.set_title(f"{KINDS[kind]}, {outcome}\n{chosen.sum():,} responses", fontsize=10)
        axes.set(xlim=(0, 1.3), xticks=[], ylim=(len(names) - 0.4, -0.6))
        axes.tick_params(left=False)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    return figure


def learners_over_time(comparison: Comparison) -> Figure:
    """Figure 3: how much better than chance two models predict each response of two learners."""
    attempts = comparison.attempts
    learners, whose = np.unique(attempts["learner"][attempts["named"]], return_inverse=True)
    # Smoothed, so that someone who gave two answers is not the strongest.
    skill = np.bincount(whose, attempts["correct"][attempts["named"]]) / (np.bincount(whose) + 5)
    ranked = learners[np.argsort(skill, kind="stable")]
    examples = {"The strongest learner": ranked[-1], "The median learner": ranked[(len(ranked) - 1) // 2]}
    if len(learners) == 1:
        examples = {"The learner": ranked[0]}
    models = comparison.ranked
    colours = {models[-1]: ORANGE, models[0]: TEAL}

    figure = Figure((10, 2.8 * len(examples)), layout="constrained")
    panels = figure.subplots(len(examples), sharey=True, squeeze=False)[:, 0]
    for axes, (title, learner) in zip(panels, examples.items(), strict=True):
        chosen = np.flatnonzero(attempts["named"] & (attempts["learner"] == learner))[:_MOST_TRACED]
        for name, colour in colours.items():
            _trace(axes, comparison.records[name][chosen], colour)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set(title=title, xlabel="Response", ylabel="Nats above uniform")
        axes.spines[["top", "right"]].set_visible(False)
    key = [Line2D([], [], color=colour, label=model_title(name)) for name, colour in colours.items()]
    key += [
        Line2D([], [], color=GREY, marker=marker, linestyle=line, label=KINDS[kind])
        for kind, (marker, line) in _KIND_STYLES.items()
    ]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    return figure


def calibration(comparison: Comparison) -> Figure:
    """The share of right answers against the predicted chance, in bins of equal size."""
    models = comparison.ranked
    paper = [name for name in models if name in PAPER_MODELS]
    shown = dict.fromkeys([models[0], *paper[:1], *(name for name in models if name not in paper)])
    figure = Figure((5.4, 4.8), layout="constrained")
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    for name, colour, marker in zip(shown, (TEAL, ORANGE, VIOLET, PINK), "os^D", strict=False):
        own = comparison.records[name]
        bins = np.array_split(own[np.argsort(own["chance_right"])], min(_BINS, len(own)))
        points = [[part[field].mean() for part in bins] for field in ("chance_right", "correct")]
        axes.plot(*points, color=colour, marker=marker, label=model_title(name))
    axes.set(xlabel="Predicted chance of a right answer", ylabel="Share right", xlim=(0, 1), ylim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def _trace(axes: Axes, records: np.ndarray, colour: str) -> None:
    gain = np.log(records["options"]) - records["surprise"]
    for kind, (marker, line) in _KIND_STYLES.items():
        at = np.flatnonzero(records["kind"] == kind)
        faces = ["white" if correct else colour for correct in records["correct"][at]]
        axes.plot(at + 1, gain[at], color=colour, linestyle=line, linewidth=1)
        axes.scatter(at + 1, gain[at], marker=marker, facecolors=faces, edgecolors=colour, zorder=3)
