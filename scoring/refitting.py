"""Adding a user's labels to the bundled model, and judging whether that helped."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import bootstrap

from scoring.encoder import Encoder
from scoring.errors import ScoringError
from scoring.folds import held_out, target_numbers
from scoring.methods import CURRENT, FULL, OFFLINE
from scoring.metrics import agreement, kappa
from scoring.model import MOST_EXAMPLES, Examples, ScoringModel, bundled_model
from scoring.pairs import Labelled
from scoring.scorer import Progress, Scorer, examples_from, silent

FOLDS = 5  # scikit-learn's default
FEWEST_LABELS = 20  # for a comparison
RESAMPLES = 500  # chosen by judgement: enough for an interval to two decimals


def refit(
    encoder: Encoder | None, current: Scorer, labels: Sequence[Labelled], *, progress: Progress = silent
) -> tuple[ScoringModel, dict[str, Any]]:
    """The new model, and as plain data its comparison with `current`, which names no word.

    The model is of today's format, as the `encoder` must be, whatever the format of `current`.
    """
    if len(labels) > (room := MOST_EXAMPLES - len(bundled_model().examples)):
        raise ScoringError(f"A refit takes at most {room:,} labels, and there are {len(labels):,}.")
    examples, kept = examples_from(
        labels, encoder, local=True, progress=lambda share, note: progress(0.7 * share, note)
    )
    if not kept:
        raise ScoringError(
            "None of the labels can be fitted, because a rule scores each of these responses: "
            "it is empty or unknown, a reference word, or the word itself."
        )
    comparison: dict[str, Any] = {"labels": len(kept), "left_out": len(labels) - len(kept)}
    if len(kept) < FEWEST_LABELS or target_numbers(kept).max() + 1 < FOLDS:
        summary = f"A comparison needs at least {FEWEST_LABELS} labels, on at least {FOLDS} words."
        comparison["summary"] = summary
    else:
        comparison |= _compare(current, examples, kept, progress)
    return bundled_model().extended(examples), comparison


def _compare(
    current: Scorer, examples: Examples, labels: list[Labelled], progress: Progress
) -> dict[str, Any]:
    variant = OFFLINE if np.isnan(examples.features).any() else FULL
    if current.model.method is CURRENT:
        features = examples.features.copy()
        features[:, -1] = current.model.is_local
        before = current.model.predict(features, current.variant).levels
    else:
        before = np.array([current.score(label.pair).probabilities for label in labels])
    after = np.empty_like(before)
    for done, held in enumerate(held_out(labels, FOLDS)):
        progress(0.7 + 0.3 * done / FOLDS, f"Cross-validating, fold {done + 1} of {FOLDS}")
        after[held] = (
            bundled_model().extended(examples[~held]).predict(examples.features[held], variant).levels
        )

    rows = [agreement(f"Current ({current.name})", examples.levels, before)]
    rows.append(agreement("This refit", examples.levels, after))
    low, high = _gain_interval(examples.levels, before, after, target_numbers(labels))
    tone, finding = (
        ("good", "agrees with your labels better than the current model")
        if low > 0
        else ("bad", "agrees with your labels less than the current model")
        if high < 0
        else ("warn", "cannot be told from the current model on these labels")
    )
    gain = rows[1]["kappa"] - rows[0]["kappa"]
    summary = f"The refit {finding}: kappa changes by {gain:+.2f} (95% interval {low:+.2f} to {high:+.2f})."
    return {"rows": rows, "summary": summary, "tone": tone, "current_is_refit": current.model.is_local}


def _gain_interval(
    levels: np.ndarray, before: np.ndarray, after: np.ndarray, targets: np.ndarray
) -> tuple[float, ...]:
    """A bootstrap over target words, since the labels of one word go together."""
    old, new = (chances.argmax(axis=1) + 1 for chances in (before, after))

    def gain(drawn: np.ndarray) -> float:
        weights = np.bincount(drawn, minlength=len(drawn))[targets]
        return kappa(levels, new, weights) - kappa(levels, old, weights)

    words, random = np.arange(targets.max() + 1), np.random.default_rng(0)
    found = bootstrap((words,), gain, n_resamples=RESAMPLES, method="percentile", random_state=random)
    return tuple(found.confidence_interval)
