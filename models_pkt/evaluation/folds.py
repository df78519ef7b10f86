"""One model on one fold: the unit of work that local processes and workers share out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import Observations, count_graded, count_responses, gaps_of
from models_pkt.fitting import fit_histories
from models_pkt.lexicon import Lexicon
from models_pkt.model import Model, Progress, quiet
from models_pkt.registry import FEWEST_OF_ONE, MOST_FOLDS

# One record for each attempt that was right or wrong.
RECORD = np.dtype(
    [
        ("learner", "i4"),
        ("place", "i4"),  # in their history
        ("gap", "f8"),  # as `gaps_of` gives it
        ("kind", "i1"),
        ("quiz", "?"),
        ("options", "i4"),
        ("correct", "?"),
        ("named", "?"),  # the response is an answer of the deck; only then do the next two mean anything
        ("surprise", "f8"),  # −log p(response)
        ("credit", "f8"),  # for the likeliest option being the response; ties share it
        ("chance_right", "f8"),
    ]
)
_EARLIER = 0.6  # the share of a lone learner's answers that is fitted; chosen by judgement
_TIE = 1e-9  # well above rounding error
_LEAST_CHANCE = 1e-300  # near the smallest float, so that a logarithm is finite


class FoldScores(NamedTuple):
    """What one model did on one fold.

    Attributes:
        records: A `RECORD` for each held-out attempt.
        parameters: How many numbers the model fitted.
    """

    records: np.ndarray
    parameters: int


def count_folds(learners: Sequence[Observations], folds: int) -> int:
    """At most one for each learner. 1 if a lone learner is tested in time, and 0 if nobody can be."""
    responding = np.flatnonzero(_responding(learners)).tolist()
    if len(responding) == 1:
        return int(count_graded(learners[responding[0]]) >= FEWEST_OF_ONE)
    return min(folds, len(responding))


def assign_folds(learners: Sequence[Observations], folds: int, seed: int) -> np.ndarray:
    """Each learner's fold."""
    if not 2 <= folds <= MOST_FOLDS:
        raise ModelError(f"Choose between 2 and {MOST_FOLDS} folds.")
    if not (count := count_folds(learners, folds)):
        raise ModelError(
            f"Testing a model needs at least two learners who answered, or {FEWEST_OF_ONE} answers of one."
        )
    order = np.lexsort((np.random.default_rng(seed).permutation(len(learners)), ~_responding(learners)))
    return np.argsort(order) % count


def score_fold(
    deck: Lexicon,
    learners: Sequence[Observations],
    name: str,
    tested: np.ndarray,
    seed: int,
    progress: Progress = quiet,
) -> FoldScores:
    """Fit and tune on the learners outside the mask `tested`, and score those inside it.

    Where that leaves nobody to fit, fit on their earlier answers and score the later ones.
    """
    cuts = [_cut(history) if tested.all() else 0 for history in learners]
    given = [own[:cut] if test else own for own, test, cut in zip(learners, tested, cuts, strict=True)]
    model = fit_histories(deck, [own for own in given if own], name, seed=seed, progress=progress)
    records = [score(model, learners[index], index, cuts[index]) for index in np.flatnonzero(tested).tolist()]
    return FoldScores(np.concatenate(records), model.parameter_count)


def score(model: Model, history: Observations, learner: int = 0, start: int = 0) -> np.ndarray:
    """The records of the events from `start` on."""
    records, traced = [], zip(history, gaps_of(history), model.expectations(history), strict=True)
    for place, (event, gap, (right, chances)) in enumerate(traced):
        if place < start or not event.grade:
            continue
        surprise = credit = 0.0
        if chances is not None:
            chosen, likeliest = event.options == event.response, chances >= chances.max() * (1 - _TIE)
            surprise = -np.log(max(chances[chosen].sum(), _LEAST_CHANCE))
            credit = likeliest[chosen].sum() / likeliest.sum()
        facts = learner, place, gap, event.kind, event.quiz, len(event.options), event.correct
        records.append((*facts, event.names_answer, surprise, credit, right))
    return np.array(records, RECORD)


def _responding(learners: Sequence[Observations]) -> np.ndarray:
    """Every fold needs one. The paper's models need named answers, so flips count only for want of those."""
    naming = np.array([count_responses(history) > 0 for history in learners], bool)
    return naming if naming.sum() > 1 else np.array([count_graded(history) > 0 for history in learners], bool)


def _cut(history: Observations) -> int:
    graded = [place for place, event in enumerate(history) if event.grade]
    return graded[int(_EARLIER * len(graded))] if graded else 0
