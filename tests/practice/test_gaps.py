"""Undo, setting aside and editing leave gaps in a sitting's steps, or split it. Readers must follow."""

import json
from zipfile import ZipFile

import pytest
from django.urls import reverse
from django.utils import timezone

from cards import store
from knowledge.refits.sources import ROWS
from practice.classes import join, open_class
from practice.exporting import personal_archive
from practice.own_word import own_word
from scoring.verdict import Verdict
from students.amendments import amend
from students.history import History
from students.models import Event, Learner, Session
from students.sessions import acting
from students.sessions.answers import find_session
from students.sessions.playing import EarlierTurns
from studies.logs.imports import extent
from synonyms import scores
from synonyms.models import Dispute
from tests.logs.helpers import export, records
from tests.playing import play_to_the_end
from tests.practice.helpers import Person
from tests.practice.test_editing_a_card import mend, owner, until  # noqa: F401 (a fixture)
from tests.practice.test_undo import answer, api, undo
from tests.synonyms.words import WORDS

pytestmark = pytest.mark.django_db


def scored(session, response, level):
    session = answer(session, response)
    chances = tuple(float(each == level) for each in (1, 2, 3, 4))
    scores.record(Event.objects.latest("pk").pk, Verdict(chances, "a model"))
    return find_session(session.token)


def asking(session):
    while not session.card.kind.is_scored_later:
        session = answer(session)
    return session


@pytest.fixture
def pupil(teacher, django_user_model):
    """In a class on a deck of synonyms."""
    user = django_user_model.objects.create_user("ana")
    classroom = open_class(teacher, store.save_deck(WORDS, "five", owner=teacher).deck, "Year 9")
    join(classroom, Learner.objects.create(user=user))
    return Person(user)


@pytest.fixture
def edited(owner):  # noqa: F811
    """The second session of a sitting."""
    old = answer(until(owner.start(), "TP"), "cat")
    mend(owner, old, answer="cat", version=1)
    return find_session(old.token)


@pytest.mark.parametrize("action", ["undo", "know", "suspend"])
def test_a_synonym_is_told_its_own_score_after_a_step_that_was_no_answer(pupil, action):
    session = scored(asking(pupil.start()), "glad", 4)
    api(pupil, session, action, step=session.step)
    session = scored(asking(find_session(session.token)), "potato", 1)
    here = [session.token, session.step - 1]
    assert "Not related" in pupil.get(reverse("synonyms:feedback", args=here)).text
    told = pupil.get(f"/api/v1/sessions/{session.token}/").json()["feedback"]
    assert told["score"]["level"] == 1
    pupil.post(reverse("synonyms:dispute", args=here))
    assert Dispute.objects.get().event.response == "potato"


def test_an_undone_synonym_gives_away_no_other_word(pupil):
    session = scored(asking(pupil.start()), "potato", 1)
    address = reverse("synonyms:feedback", args=[session.token, session.step - 1])
    scored(undo(session), "glad", 4)
    assert pupil.get(address).text.strip() == ""


@pytest.mark.parametrize(("level", "second_tries"), [(1, 1), (4, 0)])
def test_a_teacher_is_told_of_a_synonym_given_after_undoing_a_miss(pupil, level, second_tries):
    session = scored(undo(scored(asking(pupil.start()), "potato", level)), "what was shown", 4)
    said = own_word(Session.objects.all()).get(session.learner_id)
    assert (said.second_tries if said else 0) == second_tries


def test_the_scorer_learns_nothing_from_an_undone_answer(pupil, admin_user):
    session = scored(asking(pupil.start()), "potato", 1)
    scores.correct([Event.objects.latest("pk").pk], 2, admin_user)
    assert len(scores.corrections(admin_user)[0]) == 1
    undo(session)
    assert scores.corrections(admin_user)[0] == []


def test_a_correction_in_a_hidden_import_is_no_precedent(pupil, admin_user):
    first = scored(asking(pupil.start()), "potato", 1)
    scores.correct([(event := Event.objects.latest("pk")).pk], 2, admin_user)
    event.pk, event.session = None, first.learner.sessions.create(deck_version=first.deck_version)
    event.save()
    Session.objects.filter(pk=first.pk).update(cohort=None, is_hidden=True)
    assert not scores.follow_precedent(event)
    Session.hidden.update(is_hidden=False)
    assert scores.follow_precedent(event)


def test_replays_say_which_answer_was_undone(guest, admin_client):
    session = answer(undo(answer(answer(guest.start()))))
    for address, name in (("monitor:replay", "step"), ("knowledge:session", "card")):
        pages = (admin_client.get(reverse(address, args=[session.pk]), {name: n}) for n in (1, 2, 3))
        assert ["took this answer back" in page.text for page in pages] == [False, True, False]


def test_an_edited_sitting_counts_each_answer_once(edited):
    play_to_the_end(acting.undo(edited, edited.step))
    sessions, answers = Session.objects.all(), Event.objects.counted().count()
    assert sessions.aggregate(rows=ROWS)["rows"] == extent(sessions)["rows"] == answers
    assert [row["cards_done"] for row in records(export("participants"))] == [str(answers)]


def test_the_latest_turns_reach_back_past_an_edited_sitting(owner):  # noqa: F811
    owner.sit()
    old = answer(answer(answer(owner.start())))
    mend(owner, old, answer="cat", version=1)
    play_to_the_end(find_session(old.token))
    history = History.up_to(answer(owner.start()))
    whole = history.turns()
    for latest in (old.setup.cards + 2, old.setup.cards + 3):
        assert history.turns(latest) == whole[-latest:]


def test_a_policy_is_not_handed_an_edited_sittings_own_turns_as_earlier_ones(edited):
    assert edited.turn_count and not list(EarlierTurns(edited))


def test_a_download_leads_from_each_correction_to_its_answer(edited, teacher):
    miss = Event.objects.get(correct=False)
    amend(edited, miss.sequence, "right")
    with personal_archive(teacher, edited.learner, timezone.now()) as file, ZipFile(file) as archive:
        account = json.loads(archive.read("account.json"))
    said = account["corrections"][-1]
    assert (said["sitting"], said["sequence"]) == (miss.session.label, miss.sequence)
    assert [(each["label"], each["continues_sitting"], each["part"]) for each in account["sittings"]] == [
        (miss.session.label, None, None),
        (edited.label, miss.session.label, None),
    ]
