"""“I know this” and suspend."""

import pytest
from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.shortcuts import resolve_url
from django.urls import reverse

from cards.blocks.parts import Block
from cards.blocks.script import Script
from cards.blocks.trials import Trial
from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from cards.policies import Plan
from students.amendments import amend
from students.history import session_turns
from students.models import Amendment, Event
from students.sessions import acting, playing
from students.sessions.answers import find_session
from students.sessions.start import start_session
from tests.playing import ANIMALS, play_to_the_end, scripted, start_scripted
from tests.practice.helpers import PASSWORD, Person, missing, prompts, wait
from tests.practice.test_undo import answer, api, undo

POLICIES = ["review", "paper", pytest.param("planner", marks=pytest.mark.slow)]


def act(session, action, **options):
    return acting.set_aside(find_session(session.token), session.step, action, **options)


def waiting(session):
    return session.deck.items[session.card.item].prompt


@pytest.mark.parametrize("policy", POLICIES)
def test_a_suspended_item_leaves_at_once_and_the_others_are_still_taught(guest, policy):
    session = guest.start(policy=policy, typing="on")
    pool, cards = set(session.setup.pool), session.setup.cards
    for _ in range(4):
        session = answer(session)
    item = session_turns(session)[-1].item
    session = act(session, "suspend", answered=True)
    playing._kept.clear()
    later = session_turns(session := play_to_the_end(session))[4:]
    assert item not in {turn.item for turn in later}
    assert {turn.item for turn in session_turns(session) if turn.kind.asks} >= pool - {item}
    assert session.cards_done == session.setup.cards < cards
    assert not Event.objects.filter(reason__has_key="fallback_from")
    wait(days=3)
    assert item not in guest.start().setup.pool


def test_bringing_back_is_an_event_and_a_guest_keeps_both_in_an_account(guest, django_user_model):
    session = guest.start()
    item = session.deck.items[session.card.item]
    session = act(session, "suspend")
    other = session.card.item
    act(session, "suspend")
    address = reverse("practice:suspended", args=["five"])
    assert f"{item.prompt} {item.answer} Suspended" in guest.read(address)
    for _ in range(2):
        guest.post(address, {"item": item.id})
    assert list(Amendment.objects.order_by("pk").values_list("kind", flat=True)) == [
        *["suspended"] * 2,
        "undone",
    ]
    Person(django_user_model.objects.create_user("ada", password=PASSWORD)).start()
    guest.post(resolve_url(settings.LOGIN_URL), {"username": "ada", "password": PASSWORD})
    guest.post(reverse("practice:guest-progress"), {"mine": ""})
    assert guest.course().suspended == {other} and Amendment.objects.count() == 3


def test_a_known_item_claims_no_answer_rests_and_comes_back_as_a_review(guest):
    session = guest.start()
    item, prompt = session.card.item, waiting(session)
    session = play_to_the_end(act(session, "know"))
    assert prompt not in prompts(session) and item not in guest.course().schedule.met
    assert "Known: back in 30 days" in guest.read(reverse("practice:suspended", args=["five"]))
    wait(days=28)
    assert item not in (*guest.course().due, *guest.course().schedule.unmet, *guest.course().selection.review)
    wait(days=2)
    assert item in guest.course().due
    first = guest.sit(missing(prompt)).events.filter(prompt=prompt).earliest("sequence")
    assert (first.kind, first.correct) == ("TP", False)
    wait(days=1)
    assert item in guest.course().due


def test_a_review_that_is_known_waits_and_counts_no_more_than_before(guest):
    guest.sit()
    wait(days=20)
    before, session = guest.course().schedule, guest.start()
    item = session.card.item
    act(session, "know")
    after = guest.course().schedule
    assert set(before.due) - set(after.due) == {item} and after.tally == before.tally
    assert after.forecast()[-1] == 1


def test_a_sitting_of_nothing_but_known_items_ends_and_can_be_undone(guest):
    session = guest.start()
    pool = set(session.setup.pool)
    while session.card:
        card, session = session.card, act(session, "know")
    page = guest.read(session.get_absolute_url())
    assert "Undo" in page and f"{len(pool)} marked as known" in page and not Event.objects.exists()
    assert pool.isdisjoint(guest.course().selection.new)
    assert undo(session).card == card and len(guest.course().set_aside) == len(pool) - 1


def test_undo_goes_back_through_answers_and_suspensions_in_turn(guest):
    session, shown = guest.start(), []
    for deed in (answer, lambda s: act(s, "suspend"), answer, lambda s: act(s, "know"), answer):
        shown.append((find_session(session.token).card, session.setup.cards))
        session = deed(session)
    for before in reversed(shown):
        session = undo(session)
        assert (session.card, session.setup.cards) == before
    assert not guest.course().set_aside


def test_the_api_sets_one_item_aside_however_often_it_is_sent(guest):
    session = guest.start()
    replies = [api(guest, session, name, step=1) for name in ("know", "know", "suspend")]
    assert [reply.status_code for reply in replies] == [200, 200, 409]
    assert replies[1].json()["step"] == 2 and replies[1].json()["card"]["prompt"] != waiting(session)
    assert api(guest, session, "suspend", step=2, answered=True).status_code == 400
    assert Amendment.objects.count() == 1


def test_a_test_block_offers_nothing(guest, five):
    version = start_scripted("TP", deck=Deck((*ANIMALS.items, Item("sol", ("sun",), quiz=True)))).deck_version
    session = answer(start_session(version, scripted("TP"), plan=Plan(own_answers=[])))
    assert session.card.phase == "quiz" and "card-actions" not in guest.get(session.get_absolute_url()).text
    for deed in (undo, lambda s: act(s, "know"), lambda s: undo(answer(s))):
        with pytest.raises(InputError):
            deed(session)


def test_a_script_skips_the_item_in_training_and_still_tests_it(five):
    blocks = [Block(name="learn", trial="type", rounds=2), Block(name="test", trial="type", role="test")]
    version, script = start_scripted("TP").deck_version, Script(blocks, {"type": Trial(feedback="answer")})
    session = undo(answer(start_session(version, scripted("TP"), plan=Plan(own_answers=[]), script=script)))
    item = session.card.item
    turns = session_turns(play_to_the_end(act(session, "know")))
    assert len(turns) == 5 + 5 + 6 and [turn.phase for turn in turns if turn.item == item] == ["quiz"]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_an_upgrade_keeps_suspensions_and_corrections(guest):
    guest.sit()
    wait(days=20)
    session = answer(guest.start(), "mine")
    amend(session, 1, "accept")
    executor, items = MigrationExecutor(connection), session.deck.items
    latest = executor.loader.graph.leaf_nodes()
    targets = [("practice", "0003_several_decks"), ("students", "0010_learners_days")]
    executor.migrate(targets[:1])
    MigrationExecutor(connection).migrate(targets[1:])
    old = executor.loader.project_state(targets).apps.get_model("practice", "Suspension")
    course = {"learner_id": session.learner_id, "deck_id": session.deck_version.deck_id}
    for item, brought_back in (items[20], False), (items[21], True):
        old.objects.create(**course, direction="recognition", item=item.id, brought_back=brought_back)
    MigrationExecutor(connection).migrate(latest)
    assert guest.course().suspended == {20} and [each.text for each in guest.course().added_answers] == [
        "mine"
    ]
    assert Amendment.objects.get(undoes__item=items[21].id).learner == session.learner
