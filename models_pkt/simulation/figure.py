"""Real and simulated learners side by side."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from models_pkt.evaluation.figures import GREY, ORANGE, TEAL, VIOLET
from models_pkt.events import MC, TP
from models_pkt.simulation.profile import BLOCK, Profile

_CURVES = {MC: "Multiple choice, first attempts", TP: "Typing, first attempts"}
_WIDTH = 0.84  # chosen by eye


def side_by_side(real: Profile, simulated: Mapping[str, Profile]) -> Figure:
    """For up to three simulators. The bars on real accuracies are one binomial standard error."""
    groups = {"Real learners": real, **simulated}
    colours = dict(zip(groups, ("black", TEAL, VIOLET, ORANGE), strict=False))
    figure = Figure((11, 3.9), layout="constrained")
    quiz, *curves = figure.subplots(1, 3, width_ratios=(1.5, 1, 1))

    scores = np.arange(max(group.quiz.max() for group in groups.values()) + 1)
    for place, (name, group) in enumerate(groups.items()):
        shares = np.bincount(group.quiz, minlength=len(scores)) / len(group.quiz)
        left = scores + _WIDTH * (place / len(groups) - 0.5)
        label = f"{name} (quiz mean {group.quiz.mean():.2f})"
        quiz.bar(left, shares, _WIDTH / len(groups), align="edge", color=colours[name], label=label)
    quiz.set(title="Quiz", xlabel="Right answers", ylabel="Share of learners", xticks=scores)

    for axes, (kind, title) in zip(curves, _CURVES.items(), strict=True):
        middles = BLOCK * np.arange(real.asked.shape[1]) + (BLOCK + 1) / 2
        for name, group in groups.items():
            axes.plot(middles, group.accuracy_by_block(kind), color=colours[name], marker="o", markersize=4)
        share = real.accuracy_by_block(kind)
        axes.errorbar(middles, share, np.sqrt(share * (1 - share) / real.asked[kind]), color=GREY, fmt="none")
        axes.set(title=title, xlabel="Card", ylabel="Share right", ylim=(0, 1))
    for axes in (quiz, *curves):
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
