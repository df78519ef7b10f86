"""Fitting recall again on the earlier answers of a log, and trying it on the later ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.evaluation.verdicts import RefitVerdict, Trial, can_be_judged, fair_weights, judge
from models_pkt.events import Observations, gaps_of
from models_pkt.numeric import sigmoid
from models_pkt.recall.horizon import untested_terms
from models_pkt.recall.model import RecallModel
from models_pkt.recall.record import DAY
from models_pkt.recall.training import RecallSample, fit_recall

EARLIER = 0.75  # the share of answers that is fitted; chosen by judgement


class Refitted(NamedTuple):
    """A new `model`, fitted to the answers up to the Unix time `until`, and the `verdict` on later ones."""

    model: RecallModel
    until: float
    verdict: RefitVerdict


def refit(
    learners: Sequence[Observations],
    prior: RecallModel,
    in_use: RecallModel,
    seen_until: float = 0,
    *,
    by_day: bool = False,
) -> Refitted | None:
    """None if the later answers are too few to judge by. Histories without times are passed over.

    `seen_until` is the Unix time of the last answer that the model in use may have been fitted to. The gain
    must hold across learners, or with `by_day` across the days of the one learner whom it is for.
    """
    timed = [(history, times) for history in learners if len(times := _times(history))]
    if not timed:
        return None
    histories, each_ones_times = zip(*timed, strict=True)
    sizes, times = np.array([len(history) for history in histories]), np.concatenate(each_ones_times)
    weights = fair_weights(sizes)
    until = max(seen_until, _quantile(times, weights.repeat(sizes), EARLIER))
    events = [event for history in histories for event in history]
    later = (times > until) & np.array([bool(event.grade) for event in events])
    whose = times // DAY if by_day else np.arange(len(sizes)).repeat(sizes)
    gaps = np.concatenate([gaps_of(history) for history in histories])
    if not can_be_judged(whose[later], gaps[later]):
        return None

    earlier = [history[:count] for history, own in timed if (count := int((own <= until).sum()))]
    fair = fair_weights(np.array([len(history) for history in earlier]))
    sample = RecallSample(prior.deck, earlier, fair, ease=prior.parameters.ease)
    new = RecallModel(prior.deck, fit_recall([sample], prior.parameters, untested_terms(earlier))[0])

    def chances(model: RecallModel) -> np.ndarray:
        served = [
            model.start().extend(history).served if own[-1] > until else np.zeros(len(history))
            for history, own in timed
        ]
        return sigmoid(np.concatenate(served)[later])

    correct = np.array([event.correct for event in events])
    trial = Trial(whose[later], correct[later], gaps[later], chances(in_use), chances(new))
    return Refitted(new, until, judge(trial))


def _times(history: Observations) -> np.ndarray:
    """Never running backwards, so that the earlier answers are the start of a history."""
    stamps = [at.timestamp() if (at := event.served_at or event.answered_at) else 0 for event in history]
    return np.maximum.accumulate(stamps) if any(stamps) else np.zeros(0)


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    order = np.argsort(values)
    return float(values[order][np.searchsorted(np.cumsum(weights[order]), share * weights.sum())])
