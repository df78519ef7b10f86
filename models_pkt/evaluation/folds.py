"""One model on one fold: the unit of work that local processes and workers share out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.errors import ModelError
from models_pkt.events import EX, FLIP, Observations, count_responses
from models_pkt.fitting import fit_histories
from models_pkt.lexicon import Lexicon
from models_pkt.model import Model, Progress, quiet
from models_pkt.registry import MOST_FOLDS

# One record for each MC or TP attempt.
RECORD = np.dtype(
    [
        ("learner", "i4"),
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


def assign_folds(learners: Sequence[Observations], folds: int, seed: int) -> np.ndarray:
    """Each learner's fold. There are never more folds than learners who responded."""
    if not 2 <= folds <= MOST_FOLDS:
        raise ModelError(f"Choose between 2 and {MOST_FOLDS} folds.")
    silent = np.array([not count_responses(history) for history in learners], bool)
    if (responding := int((~silent).sum())) < 2:
        raise ModelError(
            "Cross-validation needs at least two learners who answered an MC or TP card, "
            f"and this log has {responding}."
        )
    order = np.lexsort((np.random.default_rng(seed).permutation(len(learners)), silent))
    return np.argsort(order) % min(folds, responding)


def score_fold(
    deck: Lexicon,
    learners: Sequence[Observations],
    name: str,
    tested: np.ndarray,
    seed: int,
    progress: Progress = quiet,
) -> FoldScores:
    """Fit and tune on the learners outside the mask `tested`, and score those inside it."""
    others = [learners[index] for index in np.flatnonzero(~tested).tolist()]
    model = fit_histories(deck, others, name, seed=seed, progress=progress)
    records = [score(model, learners[index], index) for index in np.flatnonzero(tested).tolist()]
    return FoldScores(np.concatenate(records), model.parameter_count)


def score(model: Model, history: Observations, learner: int = 0) -> np.ndarray:
    state, records = model.start(), []
    for event in history:
        state.wait_until(event.served_at)
        if event.kind not in (EX, FLIP):
            card = event.prompt, event.kind, event.options
            surprise = credit = 0.0
            if named := event.response >= 0:
                chances, chosen = state.distribution(*card, quiz=event.quiz), event.options == event.response
                likeliest = chances >= chances.max() * (1 - _TIE)
                surprise = -np.log(max(chances[chosen].sum(), _LEAST_CHANCE))
                credit = likeliest[chosen].sum() / likeliest.sum()
            facts = learner, event.kind, event.quiz, len(event.options), event.correct, named
            records.append((*facts, surprise, credit, state.chance(*card, quiz=event.quiz)))
        state.extend([event])
    return np.array(records, RECORD)
