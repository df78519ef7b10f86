"""Which model a session plans with. It is named when the session starts, and never changes."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cards.deck import Deck
from cards.errors import InputError
from knowledge.planning.options import Options
from students.models import Cohort, Session

if TYPE_CHECKING:
    from models_pkt.personal import PersonalModel


def prepare_session(session: Session) -> dict[str, Any]:
    from knowledge.fits import default_fit

    fit = Options.parse(session.setup.protocol.policy_settings).fit
    # A study's condition must not change under way, so only a class takes up its newest fit.
    if not fit and session.cohort and session.cohort.kind == Cohort.Kind.CLASS:
        fit = newest.pk if (newest := default_fit(session)) else 0
    returning = session.learner.sessions.exclude(pk=session.pk).exists()
    return {"model": version_name(fit, session.deck), "returning": returning}


def version_name(fit: int, deck: Deck) -> str:
    from models_pkt.personal.shipped import RELEASE

    if not fit:
        return f"shipped-{RELEASE}"
    _fitted(fit, deck)
    return f"fit-{fit}"


def model_named(version: str, deck: Deck) -> "PersonalModel":
    source, _, number = version.partition("-")
    return _fitted(int(number), deck) if source == "fit" else _shipped(int(number), deck)


@lru_cache(maxsize=16)
def _shipped(release: int, deck: Deck) -> "PersonalModel":
    from models_pkt.personal import starter

    return starter(deck, release)


def _fitted(fit: int, deck: Deck) -> "PersonalModel":
    from knowledge.fits import load_model
    from knowledge.history import lexicon_of
    from knowledge.models import Fit
    from models_pkt.personal import PersonalModel

    try:
        model = load_model(fit)
    except Fit.DoesNotExist:
        raise InputError(f"There is no finished fit {fit} for the planner to use.") from None
    if not isinstance(model, PersonalModel) or model.deck != lexicon_of(deck):
        raise InputError(f"The planner needs a personal model of this very deck, and fit {fit} is not one.")
    return model
