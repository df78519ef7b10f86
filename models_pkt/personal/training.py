"""Fitting the personal model: its two parts, and then how far to trust the associations."""

from collections.abc import Sequence

import numpy as np

from models_pkt.events import KINDS, MC, TP, Observations, count_responses, without_flips
from models_pkt.lexicon import Lexicon
from models_pkt.model import Progress
from models_pkt.personal import shipped
from models_pkt.personal.model import PersonalModel
from models_pkt.recall.horizon import untested_terms
from models_pkt.recall.model import RecallModel

# Trust is judged on rows that both parts were fitted to, which flatters the one with more parameters.
_TRUSTS = np.linspace(0, 0.8, 9)
_MOST_JUDGED = 8000  # rows; chosen by judgement
_LEAST_GAIN = 3  # nats, that trust must gain over none


def train(
    name: str, deck: Lexicon, learners: Sequence[Observations], *, seed: int, progress: Progress
) -> PersonalModel:
    """Priors are centred on the shipped parameters, unless those saw these learners: a test would leak."""
    from models_pkt.associations import training as associating  # these load SciPy
    from models_pkt.recall import training as recalling

    start, leaks = shipped.starter(deck), shipped.was_fitted_on_any(deck, learners)
    associations, random = start.associations, np.random.default_rng(seed)
    if naming := [without_flips(history) for history in learners if count_responses(history)]:
        prior = associating.neutral_prior(deck) if leaks else associating.Prior(associations.parameters)
        associations = associating.search(
            deck, naming, prior, random, lambda share, note: progress(0.8 * share, note)
        )
    progress(0.8, "Fitting recall")
    centre = recalling.neutral_prior() if leaks else start.recall.parameters
    held = False if leaks else untested_terms(learners)
    recall = RecallModel(
        deck, recalling.fit_recall([recalling.RecallSample(deck, learners)], centre, held)[0]
    )
    progress(0.9, "Weighing the two parts")
    return PersonalModel(recall, associations, fit_trust(PersonalModel(recall, associations, None), learners))


def fit_trust(model: PersonalModel, learners: Sequence[Observations]) -> np.ndarray:
    losses, left = np.zeros((len(KINDS), len(_TRUSTS))), _MOST_JUDGED
    for whole in learners:
        if not (history := whole[:left]):
            break
        served, pull = model.opinions(history, np.isin(range(len(KINDS)), (MC, TP)))
        for event, log_odds in zip(history, served[:, None] + pull[:, None] * _TRUSTS, strict=True):
            if event.kind in (MC, TP):
                losses[event.kind] += np.logaddexp(0, log_odds) - event.correct * log_odds
        left -= len(history)
    losses[:, 0] -= _LEAST_GAIN
    return _TRUSTS[losses.argmin(axis=1)]
