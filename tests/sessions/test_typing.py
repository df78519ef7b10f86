import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.grading import grade
from cards.item import Item
from cards.text import join_cell, shield, split_cell, unshield
from students.sessions.answers import submit_answer
from students.sessions.feedback import last_feedback
from tests.playing import start_scripted


def deck_of(*keys, **options):
    return Deck(tuple(Item(f"prompt {key}", tuple(key.split("|"))) for key in keys), **options)


@pytest.mark.parametrize(
    ("typed", "key", "correct"),
    [
        ("fu\u0308r", "für", True),
        ("miro", "miró", False),
        ("ไม", "ไม่", False),
        ("j'ai", "j’ai", True),
        ("Hablo", "hablo", True),
        ("fuese", "fuera|fuese", True),
        ("  i\u00a0 WILL watch ", "I will watch", True),
        ("ｃａｔ\u200b", "cat", True),
        ("I watches", "I watch", False),
    ],
)
def test_what_is_forgiven(typed, key, correct):
    assert grade(deck_of(key), 0, typed).correct is correct


def test_a_deck_may_forgive_accents_but_not_other_words():
    assert grade(deck_of("miró", forgive_accents=True), 0, "miro") == ("miró", True, True)
    assert grade(deck_of("miró", "miro", forgive_accents=True), 0, "miro") == ("miro", False, True)
    assert not grade(deck_of("ไม่", forgive_accents=True), 0, "ไม").correct


def test_a_missing_accent_gets_a_hint(db):
    session = submit_answer(start_scripted("TP", deck_of("miró"), closed_vocabulary=False), 1, "miro")
    feedback = last_feedback(session)
    assert feedback.turn.feedback == "incorrect"
    assert "accent" in feedback.hint


def test_what_real_participants_typed(shared):
    deck = bundled_deck("verbs")
    answers = [item.answer for item in deck.items]
    with (shared / "learners/typed-answers.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    results = [grade(deck, answers.index(row["answer"]), row["typed"]) for row in rows]
    tidied = [" ".join(row["typed"].lower().split()) for row in rows]
    assert [result.in_deck for result in results] == [typed in map(str.lower, answers) for typed in tidied]
    assert [r.correct for r in results] == [
        typed == row["answer"].lower() for typed, row in zip(tidied, rows, strict=True)
    ]
    assert any(result.correct for result in results)


@given(st.text("'=+-@ \ta1"))
def test_shielding_is_undone_exactly(cell):
    assert unshield(shield(cell)) == cell
    assert not shield(cell).lstrip().startswith(tuple("=+-@"))


@given(st.lists(st.text("a|\\", min_size=1)))
def test_joined_cells_split_back(parts):
    assert split_cell(join_cell(parts)) == parts
