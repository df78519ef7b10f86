"""Cross-validation by learner, or in time where there is one, and the tables made from it."""

from collections.abc import Iterable, Sequence
from typing import Any

from models_pkt.errors import ModelError
from models_pkt.evaluation.comparison import Comparison
from models_pkt.evaluation.folds import FoldScores, assign_folds, score_fold
from models_pkt.events import RowLike, count_responses, histories
from models_pkt.lexicon import DeckLike, Lexicon
from models_pkt.model import Progress, quiet
from models_pkt.registry import DEFAULT_MODEL, FOLDS, model_name, model_title, models_to_compare


def compare(
    deck: DeckLike,
    rows: Iterable[RowLike],
    models: Sequence[str] | None = None,
    *,
    folds: int = FOLDS,
    seed: int = 0,
    jobs: int = -1,
    progress: Progress = quiet,
) -> Comparison:
    """Cross-validate models on the same folds, in `jobs` processes (-1: one per core).

    By default all of them. Only the personal model can read a log in which no response names an answer.
    """
    from joblib import Parallel, delayed

    lexicon = Lexicon.of(deck)
    learners = list(histories(lexicon, rows).values())
    able = models_to_compare(len(lexicon.items)) if any(map(count_responses, learners)) else [DEFAULT_MODEL]
    names = list(dict.fromkeys(map(model_name, models or able)))
    fold_of = assign_folds(learners, folds, seed)
    parts = [(name, fold) for name in names for fold in range(fold_of.max() + 1)]
    results = Parallel(jobs, return_as="generator", batch_size=1)(
        delayed(_attempt)(lexicon, learners, name, fold_of == fold, seed) for name, fold in parts
    )
    scores: dict[str, list[FoldScores]] = {name: [] for name in names}
    refusals: dict[str, str] = {}
    for done, ((name, fold), result) in enumerate(zip(parts, results, strict=True), 1):
        if isinstance(result, ModelError):
            refusals[name] = str(result)
        else:
            scores[name].append(result)
        progress(done / len(parts), f"{model_title(name)}, fold {fold + 1}")
    if len(refusals) == len(names):
        raise ModelError(refusals[names[0]])
    return Comparison({name: own for name, own in scores.items() if name not in refusals}, seed, refusals)


def _attempt(*arguments: Any) -> FoldScores | ModelError:
    """A deck may be too large for one model, and the others can still be compared."""
    try:
        return score_fold(*arguments)
    except ModelError as error:
        return error
