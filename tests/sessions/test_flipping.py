"""Which cards are flipped, in practice, for guests and under the planner."""

import pytest
from django.utils import timezone

from cards import store
from cards.deck import RECOGNITION, Deck
from cards.item import Item
from cards.protocol import Protocol
from practice.courses import Course
from practice.starting import start_sitting
from practice.styles import Style
from students.history import session_turns
from students.models import Learner
from students.sessions.start import start_session
from tests.playing import ANIMALS, play_to_the_end, right_answer

pytestmark = pytest.mark.django_db
ESSAY = Item("rule", ("A long explanation of the rule. " * 70 + "The end.",))
FORMULA = Item("area", ("πr²",), answer_html="<math><mi>π</mi><msup><mi>r</mi><mn>2</mn></msup></math>")
MIXED = Deck((ESSAY, FORMULA, *ANIMALS.items[:3]))


@pytest.fixture
def version():
    return store.save_deck(MIXED, "mixed")


def respond(session):
    return {"EX": "", "FLIP": "good"}.get(session.card.kind, right_answer(session))


def played(session):
    ended = play_to_the_end(session, respond)
    assert not ended.events.filter(reason__has_key="fallback_from").exists()
    return session_turns(ended)


def sitting(version, style):
    course = Course(Learner.objects.create(), version.deck, RECOGNITION, timezone.now())
    return start_sitting(course, style, seed=1)


@pytest.mark.parametrize("policy", ["review", "paper", "planner", "a guest's"])
def test_only_what_cannot_be_typed_is_flipped_and_nothing_long_is_offered(version, policy):
    turns = played(
        start_session(version, seed=1) if policy == "a guest's" else sitting(version, Style(policy))
    )
    assert {turn.kind for turn in turns if turn.item == 0} == {"FLIP"}
    assert "TP" not in {turn.kind for turn in turns if turn.item == 1}
    assert {turn.item for turn in turns if turn.kind == "FLIP"} <= {0, 1}
    assert {option for turn in turns for option in turn.options} == {1, 2, 3, 4}


def test_a_new_long_note_takes_one_card_of_a_sitting_and_a_word_three(version):
    turns = played(sitting(version, Style()))
    assert len(turns) == 1 + 4 * 3 + 1  # and one spare
    assert {turn.item for turn in turns} == set(range(5))


def test_a_learner_may_flip_every_card(version):
    assert {turn.kind for turn in played(sitting(version, Style(flips=True)))} == {"FLIP"}


def test_a_protocol_that_does_not_ask_for_flips_gets_none(version):
    session = start_session(version, Protocol(policy="examples", cards=5))
    assert {turn.kind for turn in played(session)} == {"EX"}
