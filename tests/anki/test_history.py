from datetime import timedelta
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from cards.errors import InputError
from cards.models import StoredDeck
from knowledge import states
from knowledge.models import StateSnapshot
from practice.erasing import erase_progress
from students.models import Amendment, Event
from tests.anki.packages import BASIC, CLOZE, FILTERED, MANUAL, RESCHEDULED, REVERSED
from tests.practice.helpers import Person

NOW = timezone.now().replace(microsecond=0)
MATURE = (200, 199, 196, 188, 168, 120, 10)  # days ago


def ago(days, seconds=0):
    return NOW - timedelta(days, seconds)


@pytest.fixture
def ada(django_user_model):
    return Person(django_user_model.objects.create_user("ada"))


def bring(user, *flags):
    told = StringIO()
    flags = flags or ("--owner", "ada", "--history")
    call_command("deck", "import", str(user.package()), "--name", "es", *flags, stdout=told, stderr=told)
    return told.getvalue()


def prompts(course, positions):
    return [course.deck.items[position].prompt for position in positions]


def test_a_mature_card_is_neither_new_nor_due_and_a_lapsed_one_is_due(user, ada):
    (mature,), (lapsed,), _ = (
        user.add(BASIC, *sides) for sides in (("gato", "cat"), ("oso", "bear"), ("sol", "sun"))
    )
    for days in MATURE:
        user.review(mature, ago(days))
        user.review(lapsed, ago(days, 9), 1 if days == MATURE[-1] else 3)
    assert "Brought 14 reviews." in bring(user)
    course = ada.course("es")
    assert (prompts(course, course.due), prompts(course, course.selection.new)) == (["oso"], ["sol"])
    assert course.schedule.tally.lasting == 1 and not course.unfinished
    assert "1 review due now" in ada.read(course.get_absolute_url())
    assert ada.sit(deck="es").finished_at


def test_each_review_goes_to_its_item_and_direction_with_its_time(user, ada):
    cards = [*user.add(REVERSED, "gato", "cat"), *user.add(CLOZE, "{{c1::Yo}} {{c2::soy}}")]
    for button, card in enumerate(cards, 1):
        user.review(card, ago(9 - button), button)
    user.review(cards[0], ago(4), 3, FILTERED)  # reviewed ahead, which Anki schedules by
    for days, kind, button, factor in (3, FILTERED, 3, 0), (2, MANUAL, 0, 2500), (1, RESCHEDULED, 0, 2500):
        user.review(cards[0], ago(days), button, kind, factor)
    user.review(cards[0], ago(20_000))
    assert "1 was left out, dated in the future" in bring(user)
    events = Event.objects.filter(kind="FLIP", client_ms=4000).order_by("answered_at")
    assert list(events.values_list("prompt", "session__direction", "response", "answered_at")) == [
        ("gato", "recognition", "again", ago(8)),
        ("cat", "production", "hard", ago(7)),
        ("[...] soy", "recognition", "good", ago(6)),
        ("Yo [...]", "recognition", "easy", ago(5)),
        ("gato", "recognition", "good", ago(4)),
    ]
    assert StoredDeck.objects.get().title == "Spanish"


def test_the_same_or_a_newer_package_doubles_nothing(user, ada):
    (card,) = user.add(BASIC, "gato", "cat")
    user.review(card, ago(5))
    bring(user)
    assert "Brought 0 reviews. 1 was brought before." in bring(user)
    note = card.note()
    note.fields = ["el gato", "the cat"]
    user.col.update_note(note)
    user.review(card, ago(5, 60))  # synced late from a phone
    user.review(card, ago(1))
    assert "Brought 2 reviews. 1 was brought before." in bring(user)
    course = ada.course("es")
    assert [turn.answered_at for turn in course.history.turns()] == [ago(5, 60), ago(5), ago(1)]
    assert [item.prompt for item in course.deck.items] == ["el gato"]


def test_a_suspended_card_stays_out_until_it_is_brought_back(user, ada):
    (forward, _), (unseen,), _ = (
        user.add(REVERSED, "gato", "cat"),
        user.add(BASIC, "oso", "bear"),
        user.add(BASIC, "sol", "sun"),
    )
    user.review(forward, ago(30), 1)
    user.col.sched.suspend_cards([forward.id, unseen.id])
    bring(user)
    course = ada.course("es")
    assert not course.due and not ada.course("es", "production").suspended
    assert "2 cards are set aside" in ada.read(course.get_absolute_url())
    assert set(ada.sit(deck="es").events.values_list("prompt", flat=True)) == {"sol"}

    address = reverse("practice:suspended", args=["es"])
    assert "oso bear" in ada.read(address)
    ada.post(address, {"item": course.deck.items[0].id})
    bring(user)
    course = ada.course("es")
    assert (prompts(course, course.due), prompts(course, course.suspended)) == (["gato"], ["oso"])
    user.col.sched.unsuspend_cards([unseen.id])
    bring(user)
    assert not ada.course("es").suspended
    erase_progress(course.learner)
    assert not Amendment.objects.exists()


def test_a_deck_of_suspended_cards_says_so(user, ada):
    (card,) = user.add(BASIC, "gato", "cat")
    user.review(card, ago(3))
    user.col.sched.suspend_cards([card.id])
    bring(user)
    for address in reverse("practice:home"), reverse("practice:course", args=["es"]):
        assert "Every card is suspended" in ada.read(address)
    assert ada.post(reverse("practice:start", args=["es"])).status_code == 400
    ada.post(reverse("practice:suspended", args=["es"]), {"all": ""})
    assert ada.start("es").card


def test_reviews_come_only_when_asked_for_and_owned(user, ada, tmp_path):
    user.review(user.add(BASIC, "gato", "cat")[0], ago(3))
    with pytest.raises(InputError, match="needs --owner"):
        bring(user, "--history")
    (table := tmp_path / "a.csv").write_text("gato,cat")
    with pytest.raises(InputError, match="Only an Anki package"):
        call_command("deck", "import", str(table), "--owner", "ada", "--history", stderr=StringIO())
    assert not StoredDeck.objects.exists()
    assert "Reviews in the package: 1." in bring(user, "--owner", "ada")
    assert not Event.objects.exists()


def test_years_of_reviews_keep_few_tallies_and_the_same_ones_as_a_replay(user, ada, monkeypatch):
    monkeypatch.setattr(states, "FEWEST_STORED", 1)
    monkeypatch.setattr(states, "_MOST_TALLIES", 8)
    (card,) = user.add(BASIC, "gato", "cat")
    for first in 60, 30:
        for days in range(first, first - 30, -1):
            user.review(card, ago(days))
        bring(user)
    caught_up = ada.course("es").state.days
    StateSnapshot.objects.all().delete()
    np.testing.assert_equal(caught_up, ada.course("es").state.days)
    assert list(caught_up) == [7, 15, 23, 31, 39, 47, 55, 60]
