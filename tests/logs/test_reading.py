import codecs
from datetime import UTC, datetime

import pytest

from cards.errors import InputError
from cards.store import find_deck
from students.logs import cells, files
from students.logs.rows import LogRow
from tests.logs.helpers import HEADER, LOG, ROWS, log_of, read
from tests.playing import ANIMALS


def test_a_log_reads_as_rows():
    log = read(LOG, ANIMALS)
    options = ("cat", "dog", "cow")
    assert log.attempts[1] == LogRow(
        "ann",
        "",
        2,
        1,
        "train",
        "MC",
        "perro",
        "dog",
        options,
        "cow",
        "incorrect",
        False,
        ANIMALS.items[1].id,
    )
    assert [row.response for row in log.attempts] == ["", "cow", "dog", "", "fish", "", "a big one"]
    assert log.warnings == []


def test_a_row_keeps_its_time():
    [row] = read(f"{HEADER},served_at\n{ROWS[0]},2025-03-14T09:30:00Z").attempts
    assert row.served_at.isoformat() == "2025-03-14T09:30:00+00:00"


SAVED_OTHERWISE = {
    "semicolons": LOG.replace(",", ";"),
    "tabs": LOG.replace(",", "\t"),
    "spaces after commas": LOG.replace(",", ", "),
    "Windows": codecs.BOM_UTF8 + LOG.replace("\n", "\r\n").encode(),
    "a title": "Pilot, March\n\n" + LOG,
    "empty rows": LOG.replace("\n", "\n,,,,\n\n"),
    "two files joined": log_of(*ROWS[:5], HEADER, *ROWS[5:]),
    "capitals": log_of(*(row[:3] + row[3:].upper() for row in ROWS[:5]), *ROWS[5:], header=HEADER.title()),
    "German Excel": LOG.replace("true", "WAHR").replace("false", "FALSCH"),
    "pandas": log_of(
        *(f"{n},{row.replace(',1,', ',1.0,')}" for n, row in enumerate(ROWS)), header="," + HEADER
    ),
    "R": LOG.replace("none,true", "none,TRUE").replace("cat,,,none", "cat,NA,NA,none"),
    "sorted by kind": log_of(*sorted(ROWS, key=lambda row: row.split(",")[4])),
    "columns reversed": "\n".join(",".join(line.split(",")[::-1]) for line in LOG.splitlines()),
}


@pytest.mark.parametrize("how", SAVED_OTHERWISE)
def test_a_file_saved_another_way_reads_the_same(how):
    assert read(SAVED_OTHERWISE[how], ANIMALS) == read(LOG, ANIMALS)


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_another_encoding_is_read_once_it_is_named(encoding):
    content = LOG.replace("a big one", "un oso pequeño").encode(encoding)
    with pytest.raises(InputError, match="name its encoding"):
        read(content)
    assert read(content, encoding=encoding).attempts[-1].response == "un oso pequeño"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",9,1,train,EX,gato,cat,,,none,true", "learner is empty"),
        ("ann,0,1,train,EX,gato,cat,,,none,true", "card must be a whole number from 1"),
        (f"ann,{'9' * 5000},1,train,EX,gato,cat,,,none,true", "card must be a whole number from 1"),
        ("ann,9,1.5,train,EX,gato,cat,,,none,true", "attempt must be a whole number"),
        ("ann,9,1,test,EX,gato,cat,,,none,true", "phase must be train or quiz, not 'test'"),
        ("ann,9,1,train,XX,gato,cat,,,none,true", "kind must be EX, "),
        ("ann,9,1,train,EX,gato,cat,,,none,maybe", "revealed must be true or false"),
        ("ann,9,1,train,EX,gato,cat,,dog,none,true", "an EX card takes no response"),
        ("ann,9,1,train,TP,gato,cat,cat|dog,cat,correct,false", "TP cards have no options"),
        ("ann,9,1,train,MC,gato,cat,cow|dog,cow,incorrect,false", "the answer 'cat' is not among"),
        ("ann,9,1,train,MC,gato,cat,cat|dog,cow,incorrect,false", "the response 'cow' is not among"),
        ("ann,9,1,train,MC,gato,cat,cat|cat,cat,correct,false", "an option is listed twice"),
        ("ann,9,1,train,MC,gato,cat,cat|yak,cat,correct,false", "the option 'yak' is not an answer"),
        ("ann,9,1,train,EX,toro,bull,,,none,true", "the prompt 'toro' is not in the deck"),
        ("ann,9,1,train,EX,gato,dog,,,none,true", "the deck's answer to 'gato' is 'cat', not 'dog'"),
        ("ann,9,1,train,TP,gato,cat,,a, b,incorrect,false", "there are 12 cells under 11 headings"),
        ('ann,9,1,train,TP,gato,cat,,"cat,incorrect,false', "a cell opens with a quotation mark"),
        ("ann,9,1,train,TP,gato,cat,,c\0t,incorrect,false", "this is not UTF-8 text"),
        ("ann,1,1,train,EX,oso,bear,,,none,true", "card 1, attempt 1 of learner 'ann' is also in row 2"),
    ],
    ids=lambda text: text[:30].replace("\0", ""),
)
def test_an_error_names_the_file_the_row_and_the_cause(row, cause):
    with pytest.raises(InputError) as refusal:
        read(log_of(*ROWS, row), ANIMALS)
    assert str(refusal.value).startswith(f"log.csv, row 9: {cause}")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (log_of(), "has a header and no rows"),
        (LOG.replace("feedback", "told"), "no column named feedback"),
        (log_of(ROWS[0] + ",2", header=HEADER + ",log_format"), "from a newer Melil"),
        (log_of(ROWS[0] + ",3", header=HEADER + ",score_level"), "score_p1 is empty"),
        (log_of(ROWS[0] + "," + "[" * 50_000, header=HEADER + ",reason"), "nested at most 20 deep"),
        (log_of(ROWS[0] + ",[NaN]", header=HEADER + ",reason"), "reason must be JSON"),
        (log_of(ROWS[0] + ",a", ROWS[1] + ",", header=HEADER + ",session"), "and rows without one"),
        (log_of(ROWS[0] + ",a", ROWS[1] + ",b", header=HEADER + ",condition"), "but 'a' in row 2"),
    ],
    ids=lambda text: text[:30],
)
def test_a_file_that_cannot_be_read_says_why(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_row_submitted_twice_is_kept_once_with_a_warning():
    log = read(log_of(*ROWS, ROWS[1]))
    assert log.attempts == read(LOG).attempts
    assert log.warnings == [
        "log.csv, row 9: card 2, attempt 1 of learner 'ann' was submitted twice. Kept row 3."
    ]


def test_a_learners_sessions_are_put_in_order_of_time():
    rows = f"{ROWS[0]},later,2025-03-15T09:00Z", f"{ROWS[0]},earlier,2025-03-14T09:00Z"
    log = read(log_of(*rows, header=HEADER + ",session,served_at"))
    assert [row.session for row in log.attempts] == ["earlier", "later"]


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-14T09:30:00.000000Z",
        "2025-03-14 10:30+01:00",
        "2025/03/14 9:30",
        "14.03.2025 09:30",
        "3/14/2025 9:30 AM",
        "14 March 2025 09:30",
    ],
)
def test_times_as_spreadsheets_spell_them(cell):
    assert cells.moment(cell) == datetime(2025, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize("cell", ["01/02/2025 09:30", "09:30", "45730.4", "2025-03-14 09:30 XYZ"])
def test_a_doubtful_time_is_refused(cell):
    with pytest.raises(ValueError, match="a time"):
        cells.moment(cell)


def test_the_papers_log(shared):
    log = files.read_log(shared / "learners/verbs-log.csv", deck=find_deck("verbs"))
    assert len(log.attempts) == 5425 - 2
    assert len({row.learner for row in log.attempts}) == 120
    assert ["submitted twice" in warning for warning in log.warnings] == [True, True]


def test_round_numbers_are_read_as_r_writes_them():
    rows = read(log_of(f"{ROWS[0]},1e+05", f"{ROWS[1]},1.2E+07", header=f"{HEADER},client_ms")).attempts
    assert [row.details.client_ms for row in rows] == [100_000, 12_000_000]


@pytest.mark.parametrize("cell", ["1700000000.25", "1700000000250", "1700000000250.0", "1700000000250000"])
def test_a_unix_time(cell):
    assert cells.moment(cell) == datetime(2023, 11, 14, 22, 13, 20, 250_000, UTC)


@pytest.mark.parametrize("cell", ["1.7E+12", "45720.41", "170000000025", "12345678"])
def test_another_number_is_no_time(cell):
    with pytest.raises(ValueError, match="Unix time with all its digits"):
        cells.moment(cell)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("812.5", 813), ("812,4", 812), ("1503.299", 1503), ("873.125", 873), ("1.503", 1503), ("null", None)],
)
def test_milliseconds_as_a_browser_gives_them(cell, value):
    [row] = read(log_of(f'{ROWS[0]},"{cell}"', header=f"{HEADER},client_ms")).attempts
    assert row.details.client_ms == value


def test_excels_unicode_text():
    assert read(LOG.replace(",", "\t").encode("utf-16")).attempts == read(LOG).attempts
