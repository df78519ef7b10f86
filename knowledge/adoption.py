"""Whether a fit that someone asked for should serve its class or imported log."""

import numpy as np

from knowledge.models import Fit
from knowledge.observations import FitLog
from knowledge.serving import model_for
from models_pkt.evaluation import Comparison
from models_pkt.evaluation.verdicts import RefitVerdict, Trial, can_be_judged, judge
from models_pkt.registry import DEFAULT_MODEL
from students.models import Session


def verdict_on(fit: Fit, log: FitLog, comparison: Comparison) -> RefitVerdict | None:
    """Its held-out scores against the deck's own model. None if they are too few, or it has nobody to serve.

    An earlier fit of the same class is no fair rival: it was fitted to most of these answers.
    """
    records = comparison.records[DEFAULT_MODEL]
    if not (fit.servable_cohorts.exists() and can_be_judged(comparison.groups, records["gap"])):
        return None
    rival = model_for(Session(deck_version_id=fit.deck_version_id, direction=fit.direction)).model
    in_use = np.empty(len(records))
    for learner in np.unique(records["learner"]).tolist():
        own = records["learner"] == learner
        in_use[own] = rival.chances(log.learners[learner])[records["place"][own]]
    return judge(
        Trial(comparison.groups, records["correct"], records["gap"], in_use, records["chance_right"])
    )
