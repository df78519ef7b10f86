"""Which model speaks for a learner on a deck."""

from typing import TYPE_CHECKING, NamedTuple

from knowledge.fits import default_fit
from knowledge.planning.versions import model_named, version_name
from students.models import Session

if TYPE_CHECKING:
    from models_pkt.personal import PersonalModel


class ServedModel(NamedTuple):
    """A `model`, and the `name` under which it never changes."""

    name: str
    model: "PersonalModel"


def model_for(session: Session) -> ServedModel:
    """For this session's learner, deck version, direction and cohort. The session need not be stored."""
    fit = default_fit(session)
    name = version_name(fit.pk if fit else 0, session.deck)
    return ServedModel(name, model_named(name, session.deck))
