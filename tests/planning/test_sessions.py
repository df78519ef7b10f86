from datetime import timedelta

import pytest
from django.db.models import F
from django.template.loader import render_to_string
from django.urls import reverse

from cards import store
from cards.errors import InputError
from cards.protocol import Protocol
from jobs.running import run_pending
from knowledge.fits import queue_fit
from knowledge.models import Fit
from knowledge.serving import model_for
from knowledge.states import recall_of
from knowledge.versions import shipped_name
from practice.classes import join, open_class
from students.history import History
from students.models import Learner, Session
from students.sessions import playing
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from tests.pkt.logs import DECK
from tests.playing import models_used, play_to_the_end
from tests.practice.helpers import Person

pytestmark = pytest.mark.django_db


def start(version=None, settings=None, **more):
    protocol = Protocol(cards=5, quiz=False, policy="planner", policy_settings=settings or {})
    return start_session(version or store.save_deck(DECK, "small", public=True), protocol, seed=1, **more)


def fit_on(session, staff):
    fit = queue_fit(staff, Session.objects.filter(pk=session.pk))
    run_pending()
    return fit.pk


def test_every_card_is_logged_with_its_probability_and_staff_see_why(admin_client):
    session = play_to_the_end(start(settings={"exploration": 0.001}))
    events = list(session.events.order_by("sequence"))
    assert {event.policy for event in events} == {"planner"}
    assert all(0.999 < event.probability < 1 for event in events)
    page = admin_client.get(reverse("monitor:replay", args=[session.pk]), {"step": 2}).text
    assert events[1].reason["text"] in page
    assert events[1].reason["best"][1]["prompt"] in page


def test_a_session_keeps_its_model_and_a_class_then_takes_up_the_new_one(staff, django_user_model):
    classroom = open_class(staff, store.save_deck(DECK, "small", public=True).deck, "4b")
    pupils = [django_user_model.objects.create_user(name) for name in "abc"]
    for pupil in pupils:
        join(classroom, Learner.objects.create(user=pupil))

    def sitting(user):
        return Person(user).start("small", policy="planner", typing="on")

    done, begun = play_to_the_end(sitting(pupils[0])), sitting(pupils[1])
    fit = fit_on(done, staff)
    Fit.objects.update(adopted=True)
    assert models_used(begun) == {shipped_name()}
    assert models_used(sitting(pupils[2])) == {Fit.objects.get(pk=fit).name}
    assert models_used(sitting(None)) == {shipped_name()}


def test_a_named_fit_must_be_of_this_deck(staff, verbs):
    fit = fit_on(play_to_the_end(start()), staff)
    assert models_used(start(settings={"fit": fit})) == {f"fit-{fit}"}
    with pytest.raises(InputError, match="this very deck"):
        start(verbs, {"fit": fit})
    with pytest.raises(InputError, match="no finished fit"):
        start(settings={"fit": fit + 1})


def moved_back(session, days):
    gap = timedelta(days=days)
    session.events.update(served_at=F("served_at") - gap, answered_at=F("answered_at") - gap)
    Session.objects.filter(pk=session.pk).update(
        started_at=F("started_at") - gap, active_at=F("active_at") - gap
    )
    return session


def test_a_returning_learner_is_planned_for_from_what_they_still_know():
    first = start()
    fresh, version = first.card.reason["knowledge"], first.deck_version
    learners = [moved_back(play_to_the_end(start(version)), days).learner for days in (0, 7, 300)]
    at_once, after_a_week, much_later = (
        start(version, learner=each).card.reason["knowledge"] for each in learners
    )
    assert at_once > after_a_week > much_later > fresh


@pytest.mark.parametrize("days", [0, 7])
def test_any_process_holds_the_grids_recall_and_chooses_the_same(days):
    first = moved_back(play_to_the_end(start()), days)
    session = start(first.deck_version, learner=first.learner)
    for _ in range(3):
        session = submit_answer(session, session.step, session.deck.items[session.card.item].answer)
        kept, rebuilt = playing.take(session), playing.take(session)
        assert kept is not rebuilt
        assert kept.next_card() == rebuilt.next_card()
        playing.keep(session, kept)
    grid = recall_of(History.up_to(session), model_for(session)).as_arrays()
    for play in (kept, rebuilt):
        for name, own in play.policy_block.policy.chooser.learner.recall.as_arrays().items():
            assert own == pytest.approx(grid[name]), name


def test_after_a_break_the_planner_reads_no_earlier_turns_of_its_own(monkeypatch):
    first = moved_back(play_to_the_end(start()), 1)
    monkeypatch.setattr(playing.EarlierTurns, "_turns", None)
    assert start(first.deck_version, learner=first.learner).card.policy == "planner"


@pytest.mark.parametrize(
    "reason", [None, 3, "text", [1], {"text": "<b>", "best": 7}, {"text": "a", "best": [{"prompt": 1}]}]
)
def test_any_imported_reason_is_drawn_as_text(reason):
    assert "<b>" not in render_to_string("planning/_reason.html", {"reason": reason})
