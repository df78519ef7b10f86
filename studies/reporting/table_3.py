"""Renduchintala, Koehn and Eisner's Table 3, beside the same models on a study's own learners."""

from typing import Any

from django.contrib.auth.models import User

from cards.deck import RECOGNITION
from cards.errors import InputError
from cards.protocol import PAPER, Protocol
from knowledge import fits
from knowledge.models import Fit
from models_pkt.registry import PAPER_MODELS, model_title
from students.counting import counted_sessions
from studies.models import Study

# Accuracy and cross-entropy, as published: on 728 responses of 21 held-out learners.
PUBLISHED = {
    "uniform": (0.133, 2.459),
    **{"fg+sm": (0.239, 2.362), "fg+vm": (0.357, 2.130), "fg+cm": (0.401, 2.025)},
    **{"rg+sm": (0.135, 3.194), "rg+vm": (0.397, 1.909), "rg+cm": (0.405, 1.938)},
    **{"ng+sm": (0.185, 4.674), "ng+vm": (0.394, 2.320), "ng+cm": (0.449, 2.244)},
    **{"rng+sm": (0.183, 3.502), "rng+vm": (0.427, 1.855), "rng+cm": (0.449, 1.888)},
}


def papers_conditions(study: Study) -> list[str]:
    """Those with its deck, its direction and its policy."""
    protocols = ((each, Protocol.parse(each.protocol)) for each in study.design.conditions)
    return [
        each.name
        for each, own in protocols
        if (each.deck, own.policy, own.direction) == ("verbs", PAPER.policy, RECOGNITION)
        and not (each.cipher or each.cipher_key)
        and any(block.order == "policy" for block in study.design.visits[0].blocks)
    ]


def queue(study: Study, user: User) -> Fit:
    sessions = counted_sessions(study.cohort.sessions.filter(condition__in=papers_conditions(study)))
    if sessions.count() < 2:
        raise InputError("The models are tested on learners whom they never saw, so two must be counted.")
    return fits.queue_comparison(user, sessions, [*PAPER_MODELS, "uniform"])


def beside_the_published(study: Study, user: User) -> dict[str, Any] | None:
    """From the latest fit of all the paper's models on those conditions. None for another kind of study."""
    if not (names := papers_conditions(study)):
        return None
    own = fits.visible_fits(user).filter(cohorts=study.cohort_id)
    own = own.exclude(
        sessions__condition__in=[c.name for c in study.design.conditions if c.name not in names]
    )
    fit = next((each for each in own if set(PUBLISHED) <= set(each.candidates)), None)
    summary = (fit and fit.results.get("summary")) or {}
    found = {row["model"]: row for row in summary.get("rows", ())} if summary.get("responses") else {}
    rows = [(model_title(name), *figures, found.get(name)) for name, figures in PUBLISHED.items()]
    return {"fit": fit, "summary": summary, "rows": rows, "is_filled": bool(found)}
