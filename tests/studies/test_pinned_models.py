"""A study keeps the knowledge model that it opened with."""

import pytest

from knowledge.refit_parameters import to_json
from knowledge.serving import model_for
from knowledge.versions import shipped_name
from models_pkt.personal import shipped, starter
from students.models import Session
from studies.design import lifecycle
from studies.enrolment import steps
from tests.studies.helpers import SHORT, condition, enrol, make_study, take_part

pytestmark = pytest.mark.django_db
PLANNED = [condition(protocol=SHORT | {"policy": "planner"})]


@pytest.fixture
def opened_earlier(monkeypatch):
    """A planner study that an earlier release opened."""
    with monkeypatch.context() as patch:
        patch.setattr(shipped, "RELEASE", 1)
        return make_study(conditions=PLANNED)


def models_of(study, person="p1"):
    """The one that plans a new participant's cards, and the one that draws their grid."""
    session = steps.begin_cards(enrol(study, person))
    return {session.card.reason["model"], model_for(session).name}


def test_a_later_release_changes_neither_a_study_nor_its_rehearsal(opened_earlier):
    for status in "paused", "open":
        lifecycle.change_status(opened_earlier, status, "test")
    assert models_of(opened_earlier) == {"shipped-1"}
    assert models_of(lifecycle.rehearse_study(opened_earlier, "rehearsal")) == {"shipped-1"}


def test_a_copy_opens_with_todays_model(opened_earlier):
    lifecycle.change_status(copy := lifecycle.copy_study(opened_earlier, "copy"), "open", "test")
    assert models_of(copy) == {shipped_name()} != {"shipped-1"}


def test_a_refit_of_its_deck_reaches_no_participant(verbs):
    study, deck = make_study(), verbs.deck.latest
    parameters = to_json(starter(deck).recall.parameters, deck)
    refit = verbs.deck.refits.create(direction="recognition", answers=1, adopted=True, parameters=parameters)
    assert model_for(take_part(study).session).name == shipped_name()
    assert model_for(Session(deck_version=verbs)).name == refit.name
