"""Models by name. A session or a study keeps a name, so a name never comes to mean another model.

They are `shipped-RELEASE`, `refit-KEY` and `fit-NUMBER`. A fit's may end with the start of its checksum,
since a restore can give its number to another.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

from cards.deck import Deck
from cards.errors import InputError

if TYPE_CHECKING:
    from models_pkt.personal import PersonalModel


def version_name(fit: int, deck: Deck) -> str:
    """Of the model that the planner's setting `fit` asks for."""
    if not fit:
        return shipped_name()
    _fitted(fit, deck)
    return f"fit-{fit}"


def shipped_name() -> str:
    from models_pkt.personal.shipped import RELEASE

    return f"shipped-{RELEASE}"


def model_named(version: str, deck: Deck) -> "PersonalModel":
    source, number, *_ = version.split("-")
    if source == "refit":
        return _refitted(version, deck)
    return _fitted(int(number), deck) if source == "fit" else _shipped(int(number), deck)


@lru_cache(maxsize=16)
def _shipped(release: int, deck: Deck) -> "PersonalModel":
    from models_pkt.personal import starter

    return starter(deck, release)


@lru_cache(maxsize=64)
def _refitted(name: str, deck: Deck) -> "PersonalModel":
    from knowledge.models import RecallRefit
    from knowledge.refit_parameters import from_json

    return from_json(RecallRefit.objects.filter(name=name).values_list("parameters", flat=True).first(), deck)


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
