from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards import store
from cards.deck import PRODUCTION, Deck
from cards.item import Item
from cards.play import Play
from cards.policies import Plan, Setup
from cards.protocol import Protocol
from practice import styles
from practice.selection import SittingItems
from practice.sizes import MOST_CARDS
from students.history import session_turns
from students.models import Learner, Session
from students.sessions.answers import submit_answer
from tests.decks.files import read
from tests.playing import play_to_the_end, right_answer
from tests.practice.helpers import VERBS, Person, missing, prompts, wait

pytestmark = pytest.mark.django_db

FIRST_SIX = {item.prompt for item in VERBS.items[:6]}


def words(count):
    return Deck(tuple(Item(f"word {n}", (f"meaning {n}",)) for n in range(count)))


def test_a_first_sitting_shows_offers_and_then_asks_six_items(guest):
    session = guest.sit()
    assert prompts(session) == FIRST_SIX
    for prompt in FIRST_SIX:
        kinds = session.events.filter(prompt=prompt).order_by("sequence").values_list("kind", flat=True)
        assert list(kinds[:3]) == ["EX", "MC", "TP"]
    assert "This deck’s next review is tomorrow" in guest.read(session.get_absolute_url())


def test_the_next_day_every_due_item_is_asked_before_it_is_shown(guest):
    guest.sit()
    wait(days=1)
    assert "6 reviews due now" in guest.read("/learn/")
    assert "6 reviews, 12 new" in guest.read("/")
    session = guest.sit()
    assert prompts(session, ["TP"]) > FIRST_SIX
    assert not prompts(session, ["EX", "MC"]) & FIRST_SIX
    assert guest.course().due == []


def test_over_weeks_what_is_missed_comes_back_daily_and_the_rest_ever_less(guest):
    days_asked = {"yo hablo": [], "tú hablas": []}
    for day in range(25):
        course = guest.course()
        if course.due or course.selection.new:
            for prompt in prompts(guest.sit(missing("yo hablo"))) & set(days_asked):
                days_asked[prompt].append(day)
        wait(days=1)
    assert days_asked["yo hablo"] == list(range(25))
    gaps = [
        later - earlier
        for earlier, later in zip(days_asked["tú hablas"], days_asked["tú hablas"][1:], strict=False)
    ]
    assert gaps == sorted(gaps)
    assert gaps[-1] >= 3 * gaps[0]
    met, recalled, lasting = guest.course().schedule.tally
    assert (met, recalled) == (30, 29) and 0 < lasting <= recalled


def test_a_form_that_can_be_worked_out_is_asked_without_being_taught(five, guest):
    by_tense = sorted(VERBS.items, key=lambda item: item.lemma != "hablar" and "PRS" not in item.tags)
    store.save_deck(replace(VERBS, items=tuple(by_tense)), "five")
    sittings = [guest.sit() for _ in range(4)]
    asked, shown = (set().union(*(prompts(each, [kind]) for each in sittings)) for kind in ("TP", "EX"))
    assert {"yo miré", "tú mirarás", "tú cantaste"} <= asked - shown
    assert "yo comí" in shown  # another conjugation
    assert not any("tuv" in prompt for prompt in asked - shown)


def test_production_is_a_skill_of_its_own(guest):
    guest.sit()
    wait(days=1)
    assert guest.course(direction=PRODUCTION).schedule.tally.met == 0
    session = guest.start(direction=PRODUCTION)
    assert "é" in session.deck.accented_letters
    assert "I speak now" in prompts(play_to_the_end(session), ["EX"])
    assert (len(guest.course().due), len(guest.course(direction=PRODUCTION).due)) == (6, 0)


@pytest.mark.parametrize(
    ("typed", "recalled"),
    [
        ("yo hablé", True),
        ("yo hable", True),
        ("yo hbalé", True),
        ("yo hablo", False),
        ("yo hablí", False),
        ("", False),
    ],
)
def test_a_typo_is_not_a_lapse_but_another_form_is(guest, typed, recalled):
    guest.sit(direction=PRODUCTION)
    wait(days=1)
    session, item = guest.start(direction=PRODUCTION), VERBS.index_of["yo hablé"]
    while session.card.item != item:
        session = submit_answer(session, session.step, right_answer(session))
    submit_answer(session, session.step, typed)
    tally = guest.course(direction=PRODUCTION).schedule.tally
    assert tally.recalled == 5 + recalled


def test_a_new_file_keeps_progress_on_the_items_that_it_still_has(guest):
    guest.sit()
    wait(days=1)
    changed, removed, *rest = VERBS.items
    items = (Item("hola", ("hello",)), *reversed(rest), replace(changed, answers=("I talk",)))
    store.save_deck(replace(VERBS, items=items), "five")
    course = guest.course()
    assert {course.deck.items[item].prompt for item in course.due} == FIRST_SIX - {removed.prompt}
    assert "hola" in prompts(guest.sit(), ["EX"])


def test_a_sitting_is_resumed_for_some_hours_and_its_answers_count_regardless(guest):
    first = guest.start()
    submit_answer(first, 1, "")
    assert guest.start() == first
    wait(hours=7)
    assert guest.start() != first
    assert guest.course().schedule.tally.met == 1


def test_a_backlog_is_cleared_before_anything_new(db):
    store.save_deck(words(100), "five", public=True)
    person = Person()
    for _ in range(6):
        person.sit()
    wait(days=90)
    assert "36 reviews due now" in person.read("/learn/")
    assert "has 24 reviews. The rest follow in later sittings" in person.read("/learn/decks/five/")
    assert not prompts(person.sit(), ["EX"])
    assert len(person.course().due) == 36 - MOST_CARDS


def test_a_full_sitting_of_reviews_still_brings_new_items(db):
    store.save_deck(words(100), "five", public=True)
    person = Person()
    for _ in range(4):
        person.sit()
    wait(days=90)
    assert "This sitting has 24 reviews and 3 new items." in person.read("/learn/decks/five/")
    assert len(prompts(person.sit(), ["EX"])) == 3


def test_a_verb_that_is_always_missed_does_not_keep_the_others_away(guest):
    for _ in range(5):
        guest.sit(missing("habl"))
        wait(days=1)
    assert guest.course().schedule.tally.met >= 15


def test_a_synonym_sitting_asks_every_review_that_it_promised(db):
    sentences = {"high_context": "A telling sentence.", "low_context": "A plain one."}
    items = tuple(Item(f"rare{n}", (f"plain{n}",), **sentences) for n in range(20))
    store.save_deck(Deck(items), "five", public=True)
    person = Person()
    while person.course().selection.new:
        person.sit(missing("rare"))
    wait(days=90)
    assert "This sitting has 20 reviews." in person.read("/learn/decks/five/")
    assert len(prompts(person.sit(missing("rare")), ["SYN"])) == 20


@pytest.mark.parametrize("size", [1, 2, 4])
@pytest.mark.parametrize("typing", [{}, {"typing": "on"}])
def test_a_tiny_deck_is_learned_and_can_be_practised_ahead(db, size, typing):
    store.save_deck(words(size), "five", public=True)
    person = Person()
    person.sit(policy="review", **typing)
    assert person.course().schedule.tally.recalled == size
    assert "Practise ahead" in person.read("/learn/")
    assert len(prompts(person.sit(), ["MC", "TP"])) == size


def test_a_sitting_holds_as_little_on_a_huge_deck(db):
    store.save_deck(words(20_000), "five", public=True)
    session = Person().sit()
    assert session.plan["pool"] == list(range(6))
    assert {option for turn in session_turns(session) for option in turn.options} == set(range(6))


def test_every_offered_policy_plays_and_is_remembered(guest):
    offered = styles.offered_policies()
    assert {"review", "paper"} <= set(offered)
    for policy in offered:
        session = guest.sit(missing("hablo"), policy=policy, typing="on")
        assert set(session.events.values_list("policy", flat=True)) == {policy}
        assert {turn.item for turn in session_turns(session)} <= set(session.plan["pool"])
        assert guest.course().style == (policy, True, False)
        wait(days=1)


def test_a_table_of_forms_is_production_and_its_labels_are_never_typed(db):
    store.save_deck(read("verb,yo,tú,él\nmirar,miro,miras,mira")[0], "table", public=True)
    person = Person()
    assert prompts(person.sit(deck="table"), ["TP"]) == {"mirar (yo)", "mirar (tú)", "mirar (él)"}
    assert "table Production" in person.read("/learn/")
    backwards = person.sit(deck="table", direction=PRODUCTION)
    assert (prompts(backwards, ["TP"]), prompts(backwards, ["MC"])) == (set(), {"miro", "miras", "mira"})


def test_typing_can_be_turned_off(guest):
    guest.sit(policy="review")
    wait(days=1)
    assert not prompts(guest.sit(missing("hablo")), ["TP"])


def test_looking_and_bad_requests_store_nothing(guest):
    guest.read("/learn/"), guest.read("/learn/decks/five/")
    for form in ({"direction": "sideways\0"}, {"policy": "examples"}):
        assert guest.post("/learn/decks/five/start/", form).status_code == 400
    assert guest.post("/learn/decks/none/start/").status_code == 404
    assert not (Learner.objects.exists() or Session.objects.exists())


def test_a_deck_that_is_all_quiz_says_so(db):
    store.save_deck(Deck((Item("gato", ("cat",), quiz=True),)), "five", public=True)
    assert "nothing to practise" in Person().read("/learn/decks/five/")
    assert Person().post("/learn/decks/five/start/").status_code == 400


@given(st.integers(0, MOST_CARDS), st.integers(1, 6), st.floats(0, 1), st.integers())
def test_however_badly_it_goes_every_due_item_is_asked(due, new, accuracy, seed):
    chosen, rng = SittingItems(list(range(due)), list(range(due, due + new)), []), Random(seed)
    protocol = Protocol(cards=chosen.cards(True), quiz=False, policy="review", retry_chance=0)
    protocol = replace(protocol, policy_settings={"moves_on": bool(seed % 2)})
    setup = Setup(words(30), protocol, seed, Plan(pool=chosen.review + chosen.new, seen=chosen.review))
    play = Play(setup)
    history, card = play.turns, play.next_card()
    while card:
        assert card.policy == "review"
        typed = setup.deck.items[card.item].answer if rng.random() < accuracy else ""
        card = play.answer(card, typed)
    first_kinds = {turn.item: turn.kind for turn in reversed(history)}
    assert [first_kinds[item] for item in chosen.review] == ["TP"] * due
    assert history[-1].kind != "EX"
