"""The paper's evaluation, on any labelled file."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from scoring.entailment import Entailer
from scoring.errors import ScoringError
from scoring.features import PAPER_FEATURES, Features, extractor
from scoring.folds import held_out, target_numbers
from scoring.judge import FULL_INPUTS, OFFLINE_INPUTS, measure
from scoring.methods import CURRENT, FULL, OFFLINE
from scoring.metrics import agreement
from scoring.model import Examples, graded_only, learn
from scoring.ordinal import Posterior
from scoring.pairs import Labelled, Pair
from scoring.scorer import Progress, Scorer, examples_from, silent
from scoring.verdict import ACCEPTED, LEVEL_NAMES, LEVELS

FOLDS = 3  # as in the paper
FEWEST_LABELS = 30  # ten for each fold
MOST_RATERS = 12  # chosen by judgement: each takes another fit
TRAINING_SHARES = (0.05, 0.1, 0.2, 0.5, 1)  # chosen by judgement
SHOWN_FEATURES = {"walk_mean": "MESA log-likelihood", "lsa": "LSA similarity", "blended": "Word vectors"}
GPOR, LOGISTIC = "GPOR", "Logistic regression"

# From training examples and features to test, the probabilities of the levels.
Method = Callable[[Examples, np.ndarray], np.ndarray]


def _every_feature(question: Pair, encoder: Entailer | None) -> Features:
    return extractor().paper_features(question) | measure(question, encoder).features


# The paper's features and all that is measured. The judge's are left out, since it has seen labels.
MEASURED = CURRENT._replace(
    variants={FULL: (*PAPER_FEATURES, *FULL_INPUTS), OFFLINE: (*PAPER_FEATURES, *OFFLINE_INPUTS)},
    opposition={},
    features=_every_feature,
)


def _gpor(names: Sequence[str], train: Examples, test: np.ndarray) -> np.ndarray:
    inputs = train.features[:, MEASURED.columns_of(names)].astype(float)
    posterior = Posterior(inputs, train.levels, learn(inputs, train.levels))
    return posterior.probabilities(test[:, MEASURED.columns_of(names)])


def _logistic(names: Sequence[str], train: Examples, test: np.ndarray) -> np.ndarray:
    """One level against the rest, with the paper's L1 and L2 penalties of 1."""
    scaler = StandardScaler().fit(train.features[:, MEASURED.columns_of(names)])
    inputs, tested = (
        scaler.transform(rows[:, MEASURED.columns_of(names)]) for rows in (train.features, test)
    )

    def chance(level: int) -> np.ndarray:
        if (share := np.mean(train.levels == level)) in (0, 1):
            return np.full(len(tested), share + 1e-3)
        model = LogisticRegression(
            C=0.5, l1_ratio=0.5, solver="saga", max_iter=2000, tol=1e-3, random_state=0
        )
        return model.fit(inputs, train.levels == level).predict_proba(tested)[:, 1]

    chances = np.column_stack([chance(level) for level in LEVELS])
    return chances / chances.sum(axis=1, keepdims=True)


def _chance(train: Examples, test: np.ndarray) -> np.ndarray:
    """Even chances, with the tie broken at random."""
    return 1 / len(LEVELS) + np.random.default_rng(len(test)).uniform(-1e-9, 1e-9, (len(test), len(LEVELS)))


def _cross_validate(
    method: Method, examples: Examples, folds: list[np.ndarray], share: float = 1
) -> np.ndarray:
    predicted = np.empty((len(examples), len(LEVELS)))
    for held in folds:
        rows = np.random.default_rng(0).permutation(np.flatnonzero(~held))
        predicted[held] = method(examples[rows[: max(round(share * len(rows)), 4)]], examples.features[held])
    return predicted


def _distributions(examples: Examples) -> list[dict[str, Any]]:
    """The 5th, 25th, 50th, 75th and 95th percentiles of some features, by level and for antonyms."""
    antonyms = examples.opposite == 1
    groups = {name: ~antonyms & (examples.levels == level) for level, name in LEVEL_NAMES.items()}
    groups = {name: rows for name, rows in (groups | {"Antonym": antonyms}).items() if rows.any()}

    def percentiles(feature: str, rows: np.ndarray) -> list[float]:
        return np.percentile(
            examples.features[rows, MEASURED.columns.index(feature)], [5, 25, 50, 75, 95]
        ).tolist()

    return [
        {"name": title, "groups": {name: percentiles(feature, rows) for name, rows in groups.items()}}
        for feature, title in SHOWN_FEATURES.items()
    ]


def _by_rater(method: Method, examples: Examples, labels: list[Labelled]) -> list[dict[str, Any]]:
    raters = np.array([label.rater for label in labels])
    names = [name for name in dict.fromkeys(raters.tolist()) if name]
    return [
        agreement(name, examples.levels[held], method(examples[~held], examples.features[held]))
        for name in (names[:MOST_RATERS] if len(names) > 1 else [])
        for held in [raters == name]
    ]


def evaluate(scorer: Scorer, labels: Sequence[Labelled], *, progress: Progress = silent) -> dict[str, Any]:
    """As plain data. Antonyms are shown apart and are in no other figure, as in the paper."""
    encoder = scorer.encoder if isinstance(scorer.encoder, Entailer) else None
    everything, kept = examples_from(
        labels, encoder, MEASURED, progress=lambda share, note: progress(share / 5, note)
    )
    examples, graded = graded_only(everything), [label for label in kept if not label.opposite]
    if len(graded) < FEWEST_LABELS or target_numbers(graded).max() + 1 < FOLDS:
        raise ScoringError(
            f"an evaluation needs {FEWEST_LABELS} labels on {FOLDS} words, besides antonyms and responses "
            f"that a rule scores. This has {len(graded)}."
        )
    folds, every_feature = held_out(graded, FOLDS), MEASURED.variants[FULL if encoder else OFFLINE]
    fitters = {LOGISTIC: _logistic, GPOR: _gpor}
    methods: dict[str, Method] = {"Chance": _chance}
    for features, names in {"the paper’s features": PAPER_FEATURES, "all features": every_feature}.items():
        methods |= {f"{name}, {features}": partial(fitter, names) for name, fitter in fitters.items()}

    rows = []
    for done, (name, method) in enumerate(methods.items()):
        progress(0.2 + 0.5 * done / len(methods), name)
        rows.append(agreement(name, examples.levels, _cross_validate(method, examples, folds)))
    progress(0.7, "The model as it stands")
    standing = np.array([scorer.score(label.pair).probabilities for label in graded])
    rows.append(agreement(f"{scorer.name}, not refitted", examples.levels, standing))

    progress(0.8, "The learning curve")

    def point(name: str, share: float) -> dict[str, Any]:
        predicted = _cross_validate(partial(fitters[name], PAPER_FEATURES), examples, folds, share)
        size = round(share * len(examples) * (FOLDS - 1) / FOLDS)
        return agreement(name, examples.levels, predicted) | {"labels": size}

    curves = {name: [point(name, share) for share in TRAINING_SHARES] for name in fitters}
    progress(0.9, "Leaving out each rater")
    antonyms = [scorer.score(label.pair).level >= ACCEPTED for label in labels if label.opposite]
    return {
        "labels": len(graded),
        "left_out": sum(not label.opposite for label in labels) - len(graded),
        "antonyms": len(antonyms),
        "antonyms_accepted": sum(antonyms),
        "rows": rows,
        "curves": curves,
        "distributions": _distributions(everything),
        "raters": _by_rater(partial(_gpor, every_feature), examples, graded),
    }
