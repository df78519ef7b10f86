"""Which model speaks for a learner on a deck."""

import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import Q

from cards.errors import InputError
from knowledge.fits import default_fit
from knowledge.models import RecallRefit
from knowledge.versions import model_named, shipped_name
from models_pkt import ModelError
from students.models import Cohort, Session

if TYPE_CHECKING:
    from models_pkt.personal import PersonalModel

logger = logging.getLogger(__name__)

_BEFORE_PINNING = "shipped-1"  # all that there was when a study's sessions did not yet name their model


class ServedModel(NamedTuple):
    """A `model`, and the `name` under which it never changes."""

    name: str
    model: "PersonalModel"


def model_for(session: Session) -> ServedModel:
    """For this session's learner, deck version, direction and cohort. The session need not be stored.

    In a study, the one that it opened with. Elsewhere the first that there is of: the learner's own refit,
    their class's fit, the deck's refit, and the shipped parameters.
    """
    for name in _names(session):
        try:
            return ServedModel(name, model_named(name, session.deck))
        except (InputError, ModelError) as error:
            logger.warning("The model %s is passed over: %s", name, error)
    return ServedModel(shipped_name(), model_named(shipped_name(), session.deck))


def _names(session: Session) -> Iterator[str]:
    if session.condition and session.cohort and session.cohort.kind == Cohort.Kind.STUDY:
        yield session.plan.get("model", _BEFORE_PINNING)
        return
    on_deck = RecallRefit.objects.in_use().filter(
        deck__versions=session.deck_version_id, direction=session.direction
    )
    theirs = on_deck.filter(Q(learner=session.learner_id) | Q(learner=None))
    refits = list(theirs.order_by("-pk").values_list("learner", "name"))
    yield from (name for learner, name in refits if learner)
    if fit := default_fit(session):
        yield fit.name
    yield from (name for learner, name in refits if not learner)
