"""Which model a session plans with. It is named when the session starts, and never changes."""

from functools import lru_cache
from typing import TYPE_CHECKING

from cards.deck import Deck
from cards.errors import InputError

if TYPE_CHECKING:
    from models_pkt.personal import PersonalModel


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
    from knowledge.models import Fit
    from knowledge.observations import lexicon_of
    from models_pkt.personal import PersonalModel

    try:
        model = load_model(fit)
    except Fit.DoesNotExist:
        raise InputError(f"There is no finished fit {fit} for the planner to use.") from None
    if not isinstance(model, PersonalModel) or model.deck != lexicon_of(deck):
        raise InputError(f"The planner needs a personal model of this very deck, and fit {fit} is not one.")
    return model
