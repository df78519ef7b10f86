"""What a web process keeps between answers never differs from the log."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from cards.protocol import Protocol
from students.history import session_turns
from students.models import Session
from students.sessions import playing
from students.sessions.answers import find_session, submit_answer
from students.sessions.start import start_session

pytestmark = pytest.mark.django_db


def answer(session):
    """Wrong at every other step."""
    card = session.card
    item = card.item if session.step % 2 else (card.options or session.setup.pool)[0]
    return submit_answer(find_session(session.token), session.step, session.deck.items[item].answer)


def log_of(session):
    return list(session.events.order_by("sequence").values_list("prompt", "kind", "options", "probability"))


@pytest.mark.parametrize("policy", ["paper", "random", "examples", "planner"])
def test_the_cards_are_the_same_whichever_process_answers(verbs, policy, monkeypatch):
    def played(process_at):
        session = start_session(verbs, Protocol(cards=12, policy=policy), seed=7)
        while session.card:
            monkeypatch.setattr(playing, "_kept", process_at(session.step))
            session = answer(session)
        assert playing.as_it_stands(session)[1] == session_turns(session)
        return log_of(session)

    stores = [type(playing._kept)() for _ in range(3)]
    assert (
        played(lambda _: stores[0])
        == played(lambda step: stores[step % 3])
        == played(lambda _: type(stores[0])())
    )


def test_what_was_kept_is_dropped_when_the_log_has_gone_another_way(verbs, monkeypatch):
    session = answer(answer(start_session(verbs, Protocol(policy="examples"), seed=1)))
    saved = Session.objects.get()
    session = answer(session)
    stale = playing._kept
    # As a restore does, and then other processes go on from there.
    saved.events.filter(sequence__gte=saved.step).delete()
    saved.save()
    monkeypatch.setattr(playing, "_kept", type(stale)())
    session = answer(answer(saved))

    monkeypatch.setattr(playing, "_kept", stale)
    assert playing.take(session).turns == session_turns(session)


def test_a_late_answer_reads_and_writes_no_more_than_an_early_one(verbs):
    session, costs = start_session(verbs, Protocol(cards=150), seed=1), []
    while session.card:
        with CaptureQueriesContext(connection) as queries:
            session = answer(session)
        costs.append((len(queries), len(json.dumps(session.state))))
    assert len({count for count, _ in costs[1:]}) == 1
    assert max(size for _, size in costs) < 300


def test_only_so_many_are_kept(verbs, monkeypatch):
    monkeypatch.setattr(playing, "MOST_KEPT", 2)
    tokens = [answer(start_session(verbs)).token for _ in range(3)]
    assert [token for token, _ in playing._kept] == tokens[1:]
