"""Undo, through the pages and the API."""

import csv
import io
from collections import OrderedDict
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.db.models import F
from django.urls import reverse

from cards.errors import InputError
from cards.policies import Plan
from knowledge.models import StateSnapshot
from students.amendments import amend
from students.history import session_turns
from students.models import Amendment, Event, Session
from students.scores import SECOND_TRY
from students.sessions import acting, playing
from students.sessions.answers import find_session, submit_answer
from students.sessions.start import start_session
from tests.playing import play_to_the_end, right_answer, scripted, start_scripted


@pytest.fixture
def sitting(five):
    def start(kinds, **settings):
        protocol = scripted(
            kinds, **{"closed_vocabulary": False, "retry_chance": 0, "quiz": False} | settings
        )
        return start_session(five.current, protocol, plan=Plan(own_answers=[]), seed=1)

    return start


def answer(session, response=None):
    return submit_answer(session, session.step, right_answer(session) if response is None else response)


def undo(session):
    return acting.undo(find_session(session.token), session.step)


def api(client, session, name, **body):
    return client.post(reverse(f"students:api-{name}", args=[session.token]), body, "application/json")


@pytest.mark.parametrize("kind, response", [("EX", ""), ("MC", 1), ("TP", "no idea"), ("FLIP", "again")])
def test_it_shows_the_very_card_again_also_after_the_last(sitting, kind, response):
    session = answer(sitting(f"EX {kind}"))
    card = find_session(session.token).card
    session = undo(answer(session, response))
    assert (session.card, session.finished_at, session.cards_done) == (card, None, 1)
    assert answer(session).finished_at
    assert list(Event.objects.order_by("sequence").values_list("card", "attempt")) == [(1, 1), (2, 1), (3, 1)]
    assert [event.card for event in Event.objects.counted().order_by("sequence")] == [1, 3]


def test_it_takes_back_every_attempt_at_a_card(sitting):
    session = sitting("MC TP", retry_chance=1)
    for _ in range(2):
        card = session.card
        session = answer(session, next(n for n, item in enumerate(card.options, 1) if item != card.item))
    assert session_turns(session)[-1].attempt == 2
    session = undo(session)
    assert (session.card.number, session.card.attempt, session_turns(session)) == (1, 1, [])
    assert len(session_turns(play_to_the_end(session))) == 2


@pytest.mark.parametrize("policy", ["review", "paper", pytest.param("planner", marks=pytest.mark.slow)])
def test_a_sitting_can_be_undone_to_its_start_and_leaves_no_progress(guest, policy):
    session = guest.start(policy=policy, typing="on")
    assert session.protocol["policy"] == policy
    first = session.card
    for _ in range(5):
        session = answer(session)
    assert guest.course().schedule.met
    for _ in range(5):
        session = undo(session)
    assert session.card == first and not guest.course().schedule.met
    with pytest.raises(InputError, match="nothing to undo"):
        undo(session)
    assert guest.read(guest.course().get_absolute_url()) and guest.read(reverse("practice:home"))
    session = play_to_the_end(session)
    assert len(guest.course().history.turns()) == session.cards_done == Event.objects.count() - 5
    assert not Event.objects.filter(reason__has_key="fallback_from")


def test_a_repeat_undoes_once_and_a_stale_page_changes_nothing(guest, sitting):
    session = answer(answer(sitting("TP TP TP")))
    address, page = reverse("students:undo", args=[session.token, 3]), session.get_absolute_url()
    assert [guest.post(address).url for _ in range(3)] == [page] * 3
    assert Event.objects.counted().count() == 1
    assert b"This page was behind" in guest.post(page, {"step": 3, "response": "for the third card"}).content
    assert api(guest, session, "answers", step=3, response="x").status_code == 409
    assert api(guest, session, "answers", step=4, response="x").status_code == 200
    assert [api(guest, session, "undo", step=step).status_code for step in (2, 3, 4, 6)] == [
        409,
        200,
        409,
        409,
    ]
    assert guest.post(reverse("students:undo", args=[session.token, 4])).url == f"{page}?behind"
    assert (Event.objects.count(), Event.objects.counted().count()) == (3, 2)


def test_of_an_undo_and_an_answer_read_at_once_only_the_first_happens(sitting):
    token = answer(sitting("TP TP TP")).token
    one, other, third = (find_session(token) for _ in range(3))
    acting.undo(one, 2)
    playing._kept.clear()
    assert answer(other).step == acting.undo(third, 2).step == 3
    assert (Event.objects.count(), Amendment.objects.count()) == (1, 1)
    one, other = find_session(token), find_session(token)
    assert answer(one).step == 4 and Event.objects.counted().count() == 1


def test_another_process_does_not_go_on_from_the_answer_that_it_kept(sitting, monkeypatch):
    session = answer(sitting("TP TP TP"), "wrong")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(playing, "_kept", OrderedDict())
        answer(undo(session))
    session = answer(find_session(session.token))
    assert [turn.outcome for turn in playing.as_it_stands(session)[1]] == ["right", "right"]
    assert session.card.number == 3


def test_an_answer_takes_its_corrections_with_it(guest, sitting):
    session = answer(sitting("TP"), "mine")
    assert api(guest, session, "corrections", step=1, wish="accept").status_code == 200
    assert session_turns(session)[0].outcome == "right"
    session = undo(session)
    with pytest.raises(InputError):
        amend(session, 1, "right")
    assert session_turns(answer(session, "mine"))[0].outcome == "wrong"


def test_only_the_answer_in_place_of_an_undone_miss_is_a_second_try(sitting):
    session = answer(answer(sitting(" ".join(["TP"] * 31)), "wrong"))
    play_to_the_end(undo(undo(session)))  # the last card is on the first item again
    assert [event.card for event in Event.objects.counted().filter(SECOND_TRY)] == [3]


def test_there_is_none_in_a_study_or_long_after_the_end(guest, sitting):
    session = answer(start_scripted("TP TP"))
    for name in acting.ACTIONS:
        assert api(guest, session, name, step=2).status_code == 400
    session = answer(sitting("TP"))
    Session.objects.update(finished_at=F("finished_at") - timedelta(hours=2))
    assert api(guest, session, "undo", step=2).status_code == 400
    assert not Amendment.objects.exists()


def test_the_learners_download_has_it_and_erasure_takes_it(guest):
    undo(answer(answer(guest.start())))
    archive = ZipFile(io.BytesIO(b"".join(guest.post(reverse("practice:download")).streaming_content)))
    rows = csv.DictReader(io.StringIO(archive.read("answers.csv").decode("utf-8-sig")))
    assert [row["withdrawn"] for row in rows] == ["false", "true"]
    assert b'"kind": "withdrawn"' in archive.read("account.json")
    guest.course().learner.delete()
    assert not Amendment.objects.exists()


def test_a_snapshot_that_has_read_the_answer_forgets_it(guest, monkeypatch):
    monkeypatch.setattr("knowledge.states.FEWEST_STORED", 1)
    session = answer(answer(guest.start()))
    assert len(guest.course().schedule.met) == 2 and StateSnapshot.objects.exists()
    undo(session)
    assert len(guest.course().schedule.met) == 1
