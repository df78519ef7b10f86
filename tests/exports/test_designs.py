"""Logs of a design with pages, factors, both directions, other columns and own options."""

import json
import re
import tomllib
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.db.models import F
from django.urls import reverse
from django.utils.html import strip_tags

from cards import store as decks
from cards.deck import PRODUCTION, RECOGNITION, Deck
from knowledge import fits
from knowledge.forms import FitForm
from knowledge.observations import log_of
from practice.exporting import personal_archive
from students.history import History
from students.logs.details import EVENT_FIELDS
from students.logs.further import column_names
from students.logs.stored import ATTEMPT_FIELDS
from students.models import Event, Session
from students.sessions.answers import submit_answer
from students.sessions.playing import replayed
from studies.design import lifecycle
from studies.enrolment import steps
from studies.exports.tables.trials import trial_rows
from studies.schema import Design
from tests.blocks.designs import words
from tests.logs.helpers import export, forget_learners, read, records, store, unzipped
from tests.studies.helpers import enrol

DECK = words(
    4,
    **{"Word Size": lambda n: n % 2, "foils": lambda n: f"x{n}|y{n}", "cue": lambda n: f"c{n}|d{n}"},
    **{"block": lambda n: f"={n}"},
)
DESIGN = """
format = 2
title = "T"
consent = "C"
conditions = [{ name = "all", deck = "words", values = { gap = 7, told = false } }]
within = [{ name = "way", levels = ["None", "b"], assign = "latin", sets = { pause = [0, 8] } }]

[trials]
read = { respond = "none", steps = [{ text = "+", seconds = 0.5 }, { show = ["cue"] }] }
back = { respond = "type", direction = "production", rating = "Sure?", scale = ["None", "Very"] }
own = { respond = "choose", options = "foils" }
cued = { respond = "type", prompt = "cue", in_turn = true }
liked = { respond = "rate", rating = "Nice?", scale = ["no", "yes"] }
pick = { respond = "choose", answer = "", options = "foils" }

[[visits]]
name = "first"
blocks = [
  { name = "hello", text = "Welcome" },
  { name = "learn", trial = "read", order = "listed" },
  { name = "ask", questions = [{ name = "guess", text = "How many?", kind = "number" }] },
  { name = "cycle", rounds = 2, blocks = [
    { name = "cued", trial = "cued", order = "listed" },
    { name = "mood", questions = [{ name = "mood", text = "Well?", options = ["ok", "bad"] }] },
  ] },
  { name = "own", trial = "own", order = "listed" },
  { name = "liked", trial = "liked", order = "listed" },
  { name = "pick", trial = "pick", order = "listed" },
  { name = "final", trial = "back", role = "test", order = "listed" },
]
"""


def take_part(study, name="p1"):
    """Right on every item but the first."""
    person = enrol(study, name)
    study.participants.update(cell=0)
    session = steps.begin_cards(person)
    play = replayed(session)
    while card := session.card:
        scene = play.scene(card)
        if card.kind.answers_question:
            given = (*scene.question.options, "3")[0] if scene.question else ""
        elif card.options and not (card.item and scene.shown.answer):
            given = scene.shown.cell("foils").text[:2]
        else:
            given = scene.shown.answer if card.item else "wrong"
        session = submit_answer(session, session.step, given, rating="None")
        play.answer(card, given)
    person.refresh_from_db()
    steps.caught_up(person)


@pytest.fixture
def study(db, staff):
    decks.save_deck(DECK, "words", public=True)
    study = lifecycle.create_study("Mixed", Design.parse(tomllib.loads(DESIGN)), staff)
    lifecycle.change_status(study, "open", "test")
    take_part(study)
    return study


def column(rows, name, block):
    return [row[name] for row in rows if row["block"] == block]


def test_every_field_of_an_event_is_exported():
    fields = {field.name for field in Event._meta.fields} - {"id", "session", "sequence", "particulars"}
    assert fields == {"item", *ATTEMPT_FIELDS, *EVENT_FIELDS}


def test_the_log_places_each_row_in_the_design(study):
    rows = records(export())
    assert {(row["visit"], row["cell"], row["condition_gap"], row["condition_told"]) for row in rows} == {
        ("first", "1", "7", "false")
    }
    assert [column(rows, "direction", block)[0] for block in ("hello", "learn", "cycle.cued", "final")] == [
        *("other", "recognition", "other", "production")
    ]
    assert column(rows, "factor_way", "final") == ["None", "b", "None", "b"]
    assert column(rows, "factor_pause", "final") == ["0", "8", "0", "8"]
    assert column(rows, "item_word_size", "learn") == ["0", "1", "0", "1"]
    assert column(rows, "item_block", "learn")[1] == "'=1"
    assert column(rows, "item_cue", "cycle.cued")[::4] == ["c0", "d0"]
    assert column(rows, "item_cue", "learn")[0] == "c0|d0"
    assert [column(rows, name, "final")[0] for name in ("exposure", "lag", "rating")] == ["7", "3", "None"]
    assert json.loads(export("jsonl").splitlines()[-1])["correct"] is True


def test_such_a_log_imports_back_without_loss(study):
    Event.objects.filter(block="learn").update(steps_ms=[517, None], timed_out=True, first_key_ms=1234)
    fields = "item", *ATTEMPT_FIELDS, *EVENT_FIELDS
    exported, events = export(), list(Event.objects.order_by("sequence").values_list(*fields))
    assert store(exported).rows == 0
    forget_learners()
    assert store(exported).warnings == []
    assert list(Event.objects.order_by("sequence").values_list(*fields)) == events
    assert export() == exported
    assert Event.objects.filter(block="learn").first().particulars.keys() == {
        *("factor_way", "factor_pause", "condition_gap", "condition_told")
    }
    assert len(History(Session.objects.all(), Session.objects.get().deck_version_id, PRODUCTION).turns()) == 4


def test_the_codebook_describes_the_studys_own_columns(study):
    packed = unzipped(export("psych-ds", study="Mixed"))
    book = {row["column"]: row["description"] for row in records(packed["documentation/codebook.csv"])}
    assert "Latin square across people. Levels: None; b." in book["factor_way"]
    assert "0 at None; 8 at b" in book["factor_pause"]
    assert "7 in all" in book["condition_gap"]
    assert "Word Size" in book["item_word_size"]
    assert all(re.fullmatch("[a-z][a-z0-9_]*", name) for name in book)


def test_names_of_columns_stay_apart_and_plain():
    headings = ["Größe", "size", "Size!", "読み", "意味", "=1+1", "", "x" * 100, "x" * 101]
    names = column_names("item", headings)
    assert list(names.values()) == headings
    assert list(names)[:2] == ["item_grosse", "item_size"]
    assert all(re.fullmatch("item_[a-z0-9_]{1,59}", name) for name in names)


def test_participants_have_their_answers_on_pages(study):
    [row] = records(export("participants"))
    assert [row[name] for name in ("cell", "condition_gap", "answer_guess", "answer_mood")] == [
        *("1", "7", "3", "ok|ok")
    ]


def test_the_trial_table_has_a_row_for_each_card_on_an_item(study):
    start = datetime(2025, 3, 1, tzinfo=UTC)
    for event in Event.objects.all():
        at = start + timedelta(seconds=10 * event.sequence)
        Event.objects.filter(pk=event.pk).update(
            served_at=at - timedelta(seconds=10), answered_at=at, client_ms=2500
        )
    Event.objects.update(prior_feedback_ms=F("sequence"))
    rows = list(trial_rows(study))
    assert column(rows, "feedback_ms", "final") == [30, 31, 32, None]
    assert len(rows) == len(records(export("trials"))) == 7 * 4
    assert {(row["counted"], row["visit"]) for row in rows} == {(True, "first")}
    assert column(rows, "correct", "final") == [False, True, True, True]
    assert set(column(rows, "correct", "pick")) == {None}
    assert [column(rows, "lag_seconds", block)[0] for block in ("learn", "final")] == [None, 37.5]
    Event.objects.update(exposure=None, lag=None)  # as in a log of an earlier release
    assert list(trial_rows(study)) == rows


def test_other_tools_get_the_design_too(study):
    assert column(records(export("pybkt")), "factor_way", "final") == ["None", "b", "None", "b"]
    last = records(export("datashop"), "\t")[-1]
    assert (last["CF (Block)"], last["CF (Direction)"], last["CF (factor_way)"]) == ("final", PRODUCTION, "b")


def test_each_direction_has_its_own_history_and_fit(study, staff):
    told = {each.direction: each for each in History.by_deck(Session.objects.all())}
    assert [turn.response for turn in told[PRODUCTION].turns()] == ["wrong", "w1", "w2", "w3"]
    assert [turn.kind for turn in told[RECOGNITION].turns()] == ["EX"] * 4 + ["MC"] * 4
    form = FitForm(staff, {"groups": FitForm(staff).fields["groups"].choices[1][:1], "model": "personal"})
    assert form.is_valid()
    fit = fits.queue_comparison(staff, form.sessions(), ["personal"], direction=form.direction())
    assert (fit.direction, log_of(fit).rows) == (PRODUCTION, 4)


def test_models_read_only_the_cards_of_one_direction_in_a_file(study, tmp_path, capsys):
    log = read(export(), DECK)
    assert [row.kind for row in log.attempts] == ["EX"] * 4 + ["MC"] * 4
    assert log.warnings == ["Left out the cards asked in production, in 1 session(s). --direction chooses."]
    (path := tmp_path / "log.csv").write_bytes(export())
    for direction, first in ((RECOGNITION, 17), (PRODUCTION, 29)):
        call_command("pkt", "chances", "shipped", str(path), "--deck", "words", "--direction", direction)
        assert [int(row["card"]) for row in records(capsys.readouterr().out.encode())] == [
            *range(first, first + 4)
        ]


def test_the_replay_shows_pages_steps_and_other_sides(study, staff_client):
    session = Session.objects.get()

    def shown(block):
        step = Event.objects.filter(block=block).order_by("sequence").first().sequence
        page = staff_client.get(reverse("monitor:replay", args=[session.pk]), {"step": step}).text
        return " ".join(
            strip_tags(page.partition('class="columns replay"')[2].partition("</section>")[0]).split()
        )

    assert "Welcome" in shown("hello") and "Answer" not in shown("hello")
    Event.objects.filter(block="learn").update(steps_ms=[517, None])
    assert "0.50 s: + (took 517 ms) 1 s: c0|d0 w0" in shown("learn")
    assert "How many? Response 3" in shown("ask")
    assert "w0 Response no Asked Nice? Block" in shown("liked")
    assert "m0 Typed wrong ✗ Asked Sure? Rating None Answer w0" in shown("final")
    assert "back production Exposure 7 after 3 other cards" in shown("final")
    person = staff_client.get(reverse("monitor:participant", args=[study.pk, session.learner])).text
    assert (person.count("How many?"), person.count("Well?")) == (1, 2)


def test_a_persons_own_copy_has_each_cards_direction(study):
    with personal_archive(None, Session.objects.get().learner, datetime.now(UTC)) as archive:
        answers = unzipped(archive.read())["answers.csv"]
    assert answers.splitlines()[0].count(b"direction") == 1
    assert [column(records(answers), "direction", block)[0] for block in ("hello", "learn", "final")] == [
        *("other", RECOGNITION, PRODUCTION)
    ]
    assert store(answers).rows == 0


def test_a_condition_that_faces_the_other_way_imports_back_too(db, staff):
    """Its deck merges two items, and the trial `back` turns it round again."""
    first, second, *rest = DECK.items
    decks.save_deck(Deck((first, replace(second, answers=first.answers), *rest)), "words", public=True)
    turned = DESIGN.replace('"production"', '"recognition"').replace(
        'deck = "words"', 'deck = "words", protocol = { direction = "production" }'
    )
    study = lifecycle.create_study("Turned", Design.parse(tomllib.loads(turned)), staff)
    lifecycle.change_status(study, "open", "test")
    take_part(study)
    rows = records(exported := export())
    assert [column(rows, "direction", block)[0] for block in ("learn", "final")] == [PRODUCTION, RECOGNITION]
    forget_learners()
    store(exported)
    assert export() == exported
