"""Tables 3 and 4, from held-out scores."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import log_loss

from models_pkt.evaluation.folds import FoldScores
from models_pkt.evaluation.gaps import calibration_by_gap
from models_pkt.evaluation.statistics import Bootstrap, BootstrapEstimate, log_losses, mcnemar
from models_pkt.registry import BASELINES, GATES, UPDATES, model_title

SIGNIFICANT = 0.05  # as in the paper's Table 3
_STRETCHES = 20  # of a lone learner's answers, which are resampled in place of learners; chosen by judgement


class ModelRow(NamedTuple):
    """One model's held-out figures, each with its interval."""

    model: str
    parameters: int
    cross_entropy: BootstrapEstimate | None  # nats per response that names an answer of the deck
    accuracy: BootstrapEstimate | None  # at predicting those responses
    auc: BootstrapEstimate | None  # on right and wrong, over all attempts; None if all were one or the other
    log_loss: BootstrapEstimate | None
    behind_best: BootstrapEstimate | None  # in cross-entropy, paired
    mcnemar: float | None  # p, against the accuracy of the model with the lowest cross-entropy
    marks: str  # as in Table 3: † beats the next best gates, * beats the next best update
    quiz_right_cross_entropy: BootstrapEstimate | None  # among learners with a quiz answer right
    quiz_right_accuracy: BootstrapEstimate | None


class Comparison:
    """Several models cross-validated on the same folds.

    Attributes:
        records: Each model's held-out records.
        best: The name of the one with the lowest cross-entropy.
        left_out: Why any model is missing.
        by_time: Whether a lone learner's later answers were held out, in place of other learners.
        groups: Each record's learner, or then its stretch of time. Luck is shared within one.
    """

    def __init__(
        self,
        scores: Mapping[str, Sequence[FoldScores]],
        seed: int = 0,
        refusals: Mapping[str, str] | None = None,
    ) -> None:
        """`scores` has each model's folds, in the same order, and `refusals` why other models have none."""
        self.left_out = [
            f"{model_title(name)} was left out. {cause}" for name, cause in (refusals or {}).items()
        ]
        self.records = {name: np.concatenate([fold.records for fold in own]) for name, own in scores.items()}
        self.folds = len(next(iter(scores.values())))
        self.attempts = next(iter(self.records.values()))  # for the fields that no model changes
        self.best = min(scores, key=lambda name: self.records[name]["surprise"].sum())
        self._parameters = {name: max(fold.parameters for fold in own) for name, own in scores.items()}
        self.by_time, count = self.folds == 1, len(self.attempts)
        self.groups = np.arange(count) * _STRETCHES // count if self.by_time else self.attempts["learner"]
        self._bootstrap = Bootstrap(self.groups, seed)

    @cached_property
    def ranked(self) -> list[str]:
        """Best first, without the baselines unless there is nothing else."""
        names = [name for name in self.records if name not in BASELINES] or list(self.records)
        return sorted(names, key=lambda name: self.records[name]["surprise"].sum())

    @cached_property
    def rows(self) -> list[ModelRow]:
        named, correct = self.attempts["named"], self.attempts["correct"]
        bootstrap, best = self._bootstrap, self.records[self.best]
        return [
            ModelRow(
                model=name,
                parameters=self._parameters[name],
                cross_entropy=bootstrap.mean(own["surprise"], named),
                accuracy=bootstrap.mean(own["credit"], named),
                auc=bootstrap.auc(own["chance_right"], correct),
                log_loss=bootstrap.mean(log_losses(own["chance_right"], correct), np.ones_like(named)),
                behind_best=None
                if own is best
                else bootstrap.mean(own["surprise"] - best["surprise"], named),
                mcnemar=None if own is best else mcnemar(own["credit"], best["credit"]),
                marks=self._marks.get(name, ""),
                quiz_right_cross_entropy=bootstrap.mean(own["surprise"], named & self._quiz_right),
                quiz_right_accuracy=bootstrap.mean(own["credit"], named & self._quiz_right),
            )
            for name, own in self.records.items()
        ]

    def summary(self) -> dict[str, Any]:
        """Everything in the tables, as JSON."""
        learner, correct = self.attempts["learner"], self.attempts["correct"]
        chance = self.records[self.ranked[0]]["chance_right"]
        return {
            "folds": self.folds,
            "by_time": self.by_time,
            "learners": len(np.unique(learner)),
            "quiz_right_learners": len(np.unique(learner[self._quiz_right])),
            "attempts": len(learner),
            "responses": int(self.attempts["named"].sum()),
            "constant_log_loss": float(
                log_loss(correct, np.full(len(correct), correct.mean()), labels=[False, True])
            ),
            "best": self.best,
            "left_out": self.left_out,
            "by_gap_of": model_title(self.ranked[0]),
            "by_gap": calibration_by_gap(self.attempts["gap"], correct, chance, self._bootstrap),
            "rows": [
                {"title": model_title(row.model)}
                | {
                    key: cell._asdict() if isinstance(cell, BootstrapEstimate) else cell
                    for key, cell in row._asdict().items()
                }
                for row in self.rows
            ],
        }

    def __str__(self) -> str:
        table = [["model", "cross-entropy", "accuracy", "AUC", "log loss", "McNemar p", "quiz-right CE"]]
        table += [
            [
                row.model,
                _cell(row.cross_entropy),
                f"{_cell(row.accuracy)} {row.marks}".rstrip(),
                _cell(row.auc),
                _cell(row.log_loss, interval=False),
                "-" if row.mcnemar is None else f"{row.mcnemar:.2g}",
                _cell(row.quiz_right_cross_entropy, interval=False),
            ]
            for row in self.rows
        ]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in table]
        summary = self.summary()
        notes = [_BY_TIME if self.by_time else _BY_LEARNER, _RIGHT_OR_WRONG]
        notes.append(_RESPONSES if summary["responses"] else _NO_RESPONSES)
        return "\n".join([*lines, "", "\n".join(notes).format(**summary), *self.left_out])

    @cached_property
    def _quiz_right(self) -> np.ndarray:
        learner = self.attempts["learner"]
        return np.isin(learner, learner[self.attempts["quiz"] & self.attempts["correct"]])

    @cached_property
    def _marks(self) -> dict[str, str]:
        pure = [update for update in UPDATES if update != "rng"]  # the paper tests only these
        groups = [("†", [f"{update}+{gates}" for gates in GATES]) for update in pure]
        groups += [("*", [f"{update}+{gates}" for update in pure]) for gates in GATES]
        marks: dict[str, str] = {}
        for mark, names in groups:
            credit = {name: self.records[name]["credit"] for name in names if name in self.records}
            for (_, worse), (name, better) in pairwise(sorted(credit.items(), key=lambda own: own[1].sum())):
                if mcnemar(better, worse) < SIGNIFICANT:
                    marks[name] = marks.get(name, "") + mark
        return marks


_BY_LEARNER = "{learners:,} learners in {folds} folds. Intervals are 95%, from resampling learners."
_BY_TIME = """\
One learner: fitted on their earlier answers, and scored on the later ones.
Intervals are 95%, from resampling stretches of those."""
_RIGHT_OR_WRONG = """\
AUC and log loss are on right/wrong, over all {attempts:,} attempts.
There a constant rate has log loss {constant_log_loss:.3f}."""
_NO_RESPONSES = "No response names an answer of the deck, so there is no cross-entropy or accuracy."
_RESPONSES = """\
Cross-entropy (nats) and accuracy are over the {responses:,} responses that name an answer of the deck.
McNemar's test compares accuracy with {best}. † beats the next best gates, * the next best update (p < .05).
Quiz-right CE is the cross-entropy of the {quiz_right_learners:,} learners with a quiz answer right."""


def _cell(estimate: BootstrapEstimate | None, *, interval: bool = True) -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:.3f}" + (f" [{estimate.low:.3f}, {estimate.high:.3f}]" if interval else "")
