import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cards.deck import Deck
from cards.errors import InputError
from cards.item import Item
from scoring.verdict import Note, Verdict
from students.logs.details import EVENT_FIELDS
from students.logs.log_csv import _READERS
from students.logs.stored import ATTEMPT_FIELDS
from students.models import Event
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from students.sessions.timing import Observed
from synonyms import scores
from tests.logs.helpers import HEADER, LOG, ROWS, export, forget_learners, log_of, read, records, store
from tests.playing import ANIMALS, play_to_the_end, start_scripted

TYPED = [
    "=1+1",
    "+1",
    "-1",
    "@SUM(A1)",
    " =1",
    "\t=1",
    "'=1+1",
    "''=1",
    "'cat",
    'a,"b"',
    "a\r\nb",
    "NA",
    "007",
    "ñ|\\",
]


def stored_events():
    events = Event.objects.order_by("session__learner__label", "sequence")
    return list(events.values_list("session__learner__label", *ATTEMPT_FIELDS, *EVENT_FIELDS))


def assert_round_trip():
    exported, events = export(previews=True), stored_events()
    assert store(exported).rows == 0
    forget_learners()
    assert store(exported).rows == len(events)
    assert stored_events() == events
    assert export(previews=True) == exported


def type_in(texts, deck=ANIMALS):
    session = start_scripted("TP " * len(texts), deck, closed_vocabulary=False)
    for text in texts:
        session = submit_answer(session, session.step, text)


def test_the_papers_session_survives_with_every_column(verbs):
    session = start_session(verbs, seed=3)
    seen = Observed(datetime(2025, 3, 14, 9, 30, tzinfo=UTC), 1234, True, False)
    while card := session.card:
        guess = session.deck.items[card.options[0] if card.options else card.item].answer
        session = submit_answer(session, session.step, "" if card.kind == "EX" else guess.upper(), seen)
    assert Event.objects.filter(attempt=2).exists()
    assert_round_trip()


def test_formulas_stay_text_in_a_spreadsheet_and_come_back_as_typed(db):
    type_in(TYPED)
    rows = records(export())
    assert (rows[0]["typed"], rows[0]["response"]) == ("'=1+1", "'=1+1")
    assert not [cell for row in rows for cell in row.values() if cell.lstrip()[:1] in tuple("=+-@")]
    assert [json.loads(line)["typed"] for line in export("jsonl").splitlines()] == TYPED
    assert_round_trip()


def test_phrases_with_bars_backslashes_and_formulas_survive(db):
    phrases = ["a|b", "c\\", "=d", "-ing", 'e,"f"', "\\|"]
    deck = Deck(tuple(Item(f"{phrase} ?", (phrase,)) for phrase in phrases))
    play_to_the_end(start_scripted("MC " * 6, deck))
    assert {option for row in read(export()).attempts for option in row.options} == set(phrases)
    assert_round_trip()


def test_scores_survive_and_those_that_came_late_are_added(animals):
    store(log_of("ann,1,1,train,SYN,gato,cat,,feline,none,false"), animals)
    unscored = export()
    scores.record(Event.objects.get().pk, Verdict((0.1, 0.2, 0.3, 0.4), "model-1", Note.NONE))
    scored = export()
    assert [records(scored)[0][name] for name in ("score_p4", "score_model")] == ["0.4", "model-1"]
    assert_round_trip()
    forget_learners()
    store(unscored)
    store(scored)
    assert export() == scored


def test_the_excel_copy_imports_too(animals):
    store(LOG, animals)
    assert export("excel") == b"\xef\xbb\xbf" + export()
    assert store(export("excel")).already_here == 7


awkward = st.text("=+-@'\"\\|,; \t\r\n\u2028\u00a0\ufeffNAa1é") | st.text(max_size=20)


@pytest.mark.django_db
@settings(max_examples=20)
@given(st.lists(awkward, min_size=1, max_size=6))
def test_whatever_is_typed_survives(texts):
    forget_learners()
    type_in(texts)
    assert_round_trip()


odd_cells = awkward | st.sampled_from(
    [
        *("0", "-1", "1e999", "nan", "9" * 30, "1000000", "²", "١", "x" * 300, "SYN", "verbs", "v" * 40),
        *("0001-01-01T00:00+14:00", "9999-12-31T23:59-14:00", "0001-01-01", "2025-03-14 9:30 +99:00"),
        *('"\\u0000"', '"\\ud800"', "[" * 30, "null", '"text"'),
    ]
)


@pytest.mark.django_db
@given(st.dictionaries(st.sampled_from(sorted(_READERS)), odd_cells, min_size=1, max_size=2))
def test_an_odd_cell_is_refused_by_name_or_stored_and_exported(changes):
    row = dict(zip(HEADER.split(","), ROWS[1].split(","), strict=True)) | changes
    cells = ",".join('"' + cell.replace('"', '""') + '"' for cell in row.values())
    forget_learners()
    version = start_scripted("EX").deck_version
    try:
        store(log_of(cells, header=",".join(row)), version)
    except InputError as error:
        assert str(error).startswith("log.csv, row ")
    else:
        assert len(export("jsonl", previews=True).splitlines()) == 1
        assert_round_trip()


@given(st.lists(st.tuples(st.integers(0, len(LOG)), st.integers(0, 12), st.binary(max_size=4)), max_size=4))
def test_a_damaged_file_is_read_or_refused_in_one_line(damage):
    content = bytearray(LOG.encode())
    for start, length, patch in damage:
        content[start : start + length] = patch
    try:
        assert len(read(bytes(content), ANIMALS).attempts) <= len(ROWS)
    except InputError as error:
        assert str(error).startswith("log.csv")
        assert "\n" not in str(error)
