"""The page that ends a sitting."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from selectolax.lexbor import LexborHTMLParser

from cards import store
from cards.item import Item
from students.models import Learner, Score
from students.sessions import acting
from students.sessions.answers import find_session, submit_answer
from students.sessions.start import start_session
from tests.knowledge.pages import Clock
from tests.playing import ANIMALS, play_to_the_end, right_answer
from tests.practice.helpers import VERBS, Person, missing, prompts
from tests.practice.test_parts import buttons


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", clock := Clock())
    clock.at = datetime(2031, 3, 3, 20, tzinfo=UTC)  # a Monday
    return clock


def texts(person, session, selector):
    found = LexborHTMLParser(person.get(session.get_absolute_url()).content).css(selector)
    return [" ".join(each.text().split()) for each in found]


def improved(person, session):
    return " | ".join(texts(person, session, ".improved > *"))


def typing(prompt, response):
    def respond(session):
        is_it = session.card.kind.is_typed and session.deck.items[session.card.item].prompt == prompt
        return response if is_it else right_answer(session)

    return respond


@pytest.mark.slow
def test_a_mistake_made_several_times_is_told_once_and_overruled_at_once(guest):
    guest.sit()
    session = guest.sit(typing("yo hablo", "I will speak"), first=1, last=6)
    assert session.events.filter(correct=False).count() == 2
    assert texts(guest, session, ".missed li") == [
        "yo hablo is I speak now You typed I will speak twice. "
        "Right verb and person; -o is present, not future. I was right"
    ]
    assert "5 of 6 items right every time; 1 missed." in guest.read(session.get_absolute_url())
    form = LexborHTMLParser(guest.get(session.get_absolute_url()).content).css_first(".missed form")
    fields = {each.attributes["name"]: each.attributes["value"] for each in form.css("input, button")}
    page = " ".join(guest.post(form.attributes["action"], fields, follow=True).text.split())
    assert "6 items, and no mistake." in page and "Take back" in page and "Practise this one" not in page


def test_one_tap_practises_what_was_missed(guest):
    session = guest.sit(missing("hablo", "hablé"))
    value = buttons(guest, session.get_absolute_url())["Practise these 2"]
    assert prompts(drill := guest.sit(part=value)) == {"yo hablo", "yo hablé"}
    assert texts(guest, drill, ".primary")[0].startswith("Carry on")
    assert buttons(guest, drill.get_absolute_url())["Practise the same again"] == value


def test_nothing_is_praised_where_all_was_wrong(guest):
    session = guest.sit(missing(""))
    page = guest.read(session.get_absolute_url())
    assert "6 of 6 items missed." in page and "improved" not in page and "had it right" not in page


def test_what_improved_is_new_each_time_and_stays_as_it_was(guest):
    first = guest.sit(missing("hablo"), first=1, last=2)
    assert improved(guest, first) == "Right for the first time | tú hablas"
    assert (
        improved(guest, second := guest.sit(first=1, last=2))
        == "Missed last time, and right this time | yo hablo"
    )
    assert improved(guest, guest.sit(first=1, last=2)) == ""
    assert improved(guest, first) == "Right for the first time | tú hablas"
    assert improved(guest, second) == "Missed last time, and right this time | yo hablo"


def test_an_ending_is_named_once_it_is_right_on_two_words_and_missed_on_none(guest):
    assert "-" not in improved(guest, guest.sit(missing("hablas"), first=1, last=2))
    told = improved(guest, guest.sit(first=7, last=8))
    assert told.endswith("An ending that you now get right | -o present, on 2 words")
    assert "-o" not in improved(guest, guest.sit(first=13, last=13))


def test_when_to_come_back_names_one_day_of_their_own(guest, clock):
    guest.start(first=1, last=2)
    Learner.objects.update(time_zone="Pacific/Auckland")  # where it is Tuesday morning
    address = guest.sit(missing("hablo"), first=1, last=2).get_absolute_url()
    assert "Come back tomorrow. This deck’s next review is on Wednesday 5 March" in guest.read(address)
    clock.wait(days=1)
    assert "Come back today. This deck’s next review is on Wednesday 5 March" in guest.read(address)
    clock.wait(days=9)
    assert "2 reviews due now. This deck’s next review was set for Wednesday 5 March." in guest.read(address)


@pytest.mark.slow
def test_today_goes_on_to_the_next_deck_and_ends_with_the_whole_day(guest, clock):
    store.save_deck(replace(ANIMALS, title="Animals"), "animals", public=True)
    guest.sit(), guest.sit(deck="animals")
    Learner.objects.update(daily_new=0)
    clock.wait(days=20)
    first = guest.sit(missing("hablo"))
    assert texts(guest, first, ".primary")[0].startswith("Carry on")
    assert "Animals" in texts(guest, first, ".today")[0]
    clock.wait(minutes=1)
    last = guest.sit(missing("gato"), deck="animals")
    assert [each.split(" is ")[0] for each in texts(guest, last, ".pair")] == ["yo hablo", "gato"]
    assert "Come back tomorrow" in guest.read(last.get_absolute_url())
    assert len(texts(guest, first, ".pair")) == 1
    assert "Five verbs" not in Person().read(last.get_absolute_url())


def test_a_flip_has_no_answer_to_overrule(guest):
    session = guest.sit(lambda each: "good" if each.card.item else "again", policy="review", flips="on")
    [told] = texts(guest, session, ".missed li")
    assert "You did not recall it" in told and "I was right" not in told and "again" not in told


def test_a_synonym_is_neither_right_nor_missed_until_it_is_scored(db):
    store.stored_version("rare-words")
    person = Person()
    session = person.sit(lambda _: "potato", deck="rare-words", first=1, last=1)
    page = person.get(session.get_absolute_url()).text
    assert "waiting for a score" in page and "looks=1" in page and "improved" not in page
    for event in session.events.filter(kind="SYN"):
        Score.objects.create(event=event, level=1, p1=1, p2=0, p3=0, p4=0, confidence=1)
    [told] = texts(person, session, ".missed li")
    assert "hard to understand You typed potato" in told and told.endswith("Not related.")


def test_the_papers_session_keeps_its_quiz(db):
    session = play_to_the_end(start_session(store.stored_version("verbs")))
    assert "Quiz 7 of 7" in Person().read(session.get_absolute_url())


def test_a_missed_item_that_has_left_the_deck_is_not_offered(guest):
    session = guest.sit(missing("hablo"))
    store.save_deck(replace(VERBS, items=VERBS.items[1:]), "five", public=True)
    page = guest.read(session.get_absolute_url())
    assert "yo hablo is I speak now" in page and "Practise this one" not in page


def test_an_undone_miss_is_no_mistake(guest):
    session = guest.start(first=1, last=1)
    session = submit_answer(session, session.step, "")
    session = submit_answer(session, session.step, "")  # passed
    assert "My mistakes 1 item" in guest.read("/learn/decks/five/")
    session = play_to_the_end(acting.undo(find_session(session.token), session.step))
    assert "1 item, and no mistake." in guest.read(session.get_absolute_url())
    assert "My mistakes" not in guest.read("/learn/decks/five/")


def test_a_very_long_answer_is_folded_away(db):
    store.save_deck(replace(ANIMALS, items=(Item("essay", ("word " * 99,)),)), "five", public=True)
    person = Person()
    session = person.sit(lambda _: "again")
    assert texts(person, session, ".pair") == ["essay"]
    assert texts(person, session, ".missed details p")[0].count("word") == 99
