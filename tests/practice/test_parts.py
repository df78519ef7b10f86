"""Parts of a deck: which are offered, what they hold, and practising one."""

from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from cards import store
from cards.blocks.filters import Columns
from cards.cells import Cell
from cards.deck import PRODUCTION, Deck
from cards.errors import InputError
from cards.item import Item
from practice.parts import Part, offered
from students.models import Learner, Session
from students.sessions.answers import submit_answer
from tests.practice.helpers import VERBS, Person, missing, prompts, wait

PAGE, START = "/learn/decks/five/", "/learn/decks/five/start/"


def listed(column, *values):
    return Deck(tuple(Item(f"w{n}", (f"m{n}",), columns=((column, Cell(v)),)) for n, v in enumerate(values)))


def held(deck):
    """By label, and through a form's value, as a sitting would find them."""
    found = {}
    for offer in (offer for group in offered(deck) for offer in group.offers):
        found[offer.label] = Part.from_value(offer.part.value).positions(deck)
        assert found[offer.label] == list(offer.positions)
    return found


def buttons(person, address=PAGE, within="main"):
    found = LexborHTMLParser(person.get(address).content).css(f"{within} button[name=part]")
    return {" ".join(each.text().split()): each.attributes["value"] for each in found}


def sitting_on(session):
    return {session.deck.items[item].prompt for item in session.setup.pool}


def test_grammar_is_offered_in_words():
    found = held(VERBS)
    assert found["Future"] == [at for at, item in enumerate(VERBS.items) if "FUT" in item.tags]
    assert (found["comer"], found["Past first person singular"][:2]) == (
        [18, 19, 20, 21, 22, 23],
        [2, 8],
    )
    assert "Singular" not in found  # which is the whole deck


def test_the_present_holds_no_present_perfect():
    tags = [("PRS", "1"), ("PRS", "2"), ("PRS", "PRF", "1"), ("PRS", "PRF", "2")]
    found = held(Deck(tuple(Item(f"f{n}", (f"m{n}",), "ir", each) for n, each in enumerate(tags))))
    assert (found["Present"], found["Present perfect"]) == ([0, 1], [2, 3])


def test_a_value_is_taken_as_it_is_written():
    values = ["!hard", "1..3", "2", "1.1", "1.10", "Sie", "sie", "{x}"]
    found = held(listed("lesson", *(value for value in values for _ in range(3))))
    for at, value in enumerate(values):
        label = f"Lesson {value}" if value[0].isdecimal() else f"Lesson: {value}"
        assert found[label] == [3 * at, 3 * at + 1, 3 * at + 2]


def test_ankis_tags_and_subdecks_hold_what_is_under_them():
    tags = held(listed("labels", "Food::fruit a1", "food::Fruit", "food::meat a1", "seafood", "seafood"))
    assert {label.lower(): items for label, items in tags.items()} == {
        **{"a1": [0, 2], "food": [0, 1, 2], "food › fruit": [0, 1], "seafood": [3, 4]}
    }
    decks = held(listed("subdeck", "Year 1::Term 1", "Year 1::Term 1", "Year 1", "Year 10", "Year 10"))
    assert decks == {"Year 1": [0, 1, 2], "Year 1 › Term 1": [0, 1], "Year 10": [3, 4]}


def test_topics_of_several_words_stay_whole():
    assert held(listed("topics", "daily life; food", "daily life", "food", "x")) == {
        **{"daily life": [0, 1], "food": [0, 2]}
    }
    assert set(held(listed("topics", "daily life", "daily life", "work", "work"))) == {"daily life", "work"}


def test_a_column_that_describes_each_item_gives_no_parts():
    assert held(listed("note", "a", "a", "b", "c", "d", "e")) == {}


def test_a_range_counts_the_list_whichever_way_it_is_asked():
    deck = Deck(tuple(Item(f"w{n}", (f"m{max(n, 1)}",)) for n in range(45)))
    assert list(held(deck)) == ["Items 1 to 20", "Items 21 to 40", "Items 41 to 45"]
    turned = deck.facing(PRODUCTION)
    assert [turned.items[at].answer for at in held(turned)["Items 21 to 40"]] == [
        f"w{n}" for n in range(20, 40)
    ]


def test_a_part_follows_edits():
    chosen, future = Part.of_items([VERBS.items[0].id, VERBS.items[1].id], "Two"), held(VERBS)["Future"]
    stored = {"format": 1, "label": "Future", "items": {"tags mean": "tense: future"}}
    added = Item("iré", ("I will go",), "ir", ("FUT", "1", "SG"))
    edited = Deck((added, replace(VERBS.items[1], prompt="hablás"), *VERBS.items[2:]))
    assert Part.from_json(chosen.to_json()).positions(edited) == [1]
    assert Part.from_json(stored).positions(edited) == [0, *future]


def test_a_studys_empty_list_gives_the_cards_that_it_always_did():
    assert Columns(VERBS, {}).matching([0, 1], {"lemma": ()}) == [0, 1]
    with pytest.raises(InputError):
        Part.of_items([], "None")


@pytest.mark.parametrize(
    "value",
    [
        *("x", "[]", "[" * 5000, "x" * 9000, '{"format":2,"label":"a","items":{"lemma":"b"}}'),
        *(f'{{"format":1,"label":"a","items":{items}}}' for items in ('"{x}"', "3", '{"melil_place":"z"}')),
        *(f'{{"format":1,"label":{label},"items":{{"lemma":"b"}}}}' for label in ("3", '"\\u0000"', '""')),
    ],
    ids=range(11),
)
def test_a_bad_part_is_refused(guest, value):
    assert guest.post(START, {"part": value}).status_code == 400
    assert not Learner.objects.exists()


def test_a_sitting_keeps_to_its_part_and_the_page_says_what_is_due(guest):
    session = guest.sit(part=buttons(guest)["comer 6 items"])
    assert prompts(session) == {item.prompt for item in VERBS.items if item.lemma == "comer"}
    wait(days=30)
    assert {"comer 6 items · 6 due", "hablar 6 items", "Future 10 items · 2 due"} <= set(buttons(guest))


def test_a_part_with_nothing_due_is_practised_all_the_same(guest):
    value = buttons(guest)["comer 6 items"]
    first = guest.sit(part=value)
    assert buttons(guest, first.get_absolute_url())["Practise “comer” again"] == value
    assert prompts(guest.sit(part=value), ["TP"]) == prompts(first)


def test_only_a_sitting_on_the_same_part_is_resumed(guest):
    parts = buttons(guest)
    future = guest.start(part=parts["Future 10 items"])
    assert guest.start(part=parts["Future 10 items"]) == future
    assert "Continue “Future”" in guest.read(PAGE)
    whole = guest.start()
    assert whole != future
    assert guest.start(part=parts["hablar 6 items"]) != whole  # though it holds the same items


def test_the_grids_heads_start_their_row_and_column(guest):
    guest.sit()
    heads = buttons(guest, within=".heat")
    assert sitting_on(guest.start(part=heads["hablar"])) == {item.prompt for item in VERBS.items[:6]}
    assert Part.from_value(heads["past 1st"]).positions(VERBS) == [2, 8, 14, 20, 26]


def test_a_mistake_stays_until_it_is_right_in_a_later_sitting(guest):
    once = set()

    def respond(session):
        item = session.deck.items[session.card.item]
        if session.card.kind.asks and item.prompt in {"yo hablo", "tú hablas"} - once:
            once.add(item.prompt)
            return ""
        return item.answer

    guest.sit(respond)
    assert "My mistakes 2 items" in guest.read(PAGE)
    assert prompts(guest.sit(missing("hablas"), part="mistakes")) == once
    assert prompts(last := guest.sit(part="mistakes")) == {"tú hablas"}
    assert "My mistakes" not in guest.read(PAGE) and "again" not in guest.read(last.get_absolute_url())
    assert "no mistakes left" in guest.post(START, {"part": "mistakes"}, follow=True).text


def test_a_sitting_on_mistakes_is_resumed(guest):
    guest.sit(missing("hablo", "hablas"))
    session = guest.start(part="mistakes")
    submit_answer(session, session.step, session.deck.items[session.card.item].answer)
    assert guest.start(part="mistakes") == session


def test_a_part_that_has_become_empty_says_so(guest):
    value = buttons(guest)["tener 6 items"]
    store.save_deck(replace(VERBS, items=VERBS.items[:24]), "five", public=True)
    assert "“tener” has no items to practise" in guest.post(START, {"part": value}, follow=True).text
    assert not Session.objects.exists()


def test_any_range_can_be_asked_for(guest):
    session = guest.start(first=99, last=29)
    assert sitting_on(session) == {item.prompt for item in VERBS.items[28:]}
    assert "Continue “Items 29 to 30”" in guest.read(PAGE)
    assert guest.post(START, {"first": "0", "last": "x"}).status_code == 400


def test_one_of_hundreds_of_tags_is_found_by_name(db):
    store.save_deck(listed("labels", *(f"thème{n // 2}" for n in range(600))), "five", public=True)
    person = Person()
    assert len(buttons(person)) < 60 and "Find among all 300" in person.read(PAGE)
    assert list(buttons(person, f"{PAGE}parts/?group=Tags&q=THEME299")) == ["thème299 2 items"]
    assert "no such parts now" in person.read(f"{PAGE}parts/?group=Tenses")
