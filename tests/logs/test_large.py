"""Logs at and past their limits."""

import io
import random

import pytest

from cards.errors import InputError
from students.logs import limits, log_csv, spool
from students.logs.files import read_sittings
from tests.logs.helpers import LOG, ROWS, export, forget_learners, log_of, read, store
from tests.playing import ANIMALS


@pytest.mark.parametrize(
    ("limit", "most", "refusal"),
    [
        ("MOST_ROWS", 6, "more than 6 rows"),
        ("MOST_ROWS_IN_A_SESSION", 4, "at most 4 rows"),
        ("MOST_SESSIONS", 1, "more than 1 sessions"),
        ("MOST_MEGABYTES", 0, "more than 0 MB"),
    ],
)
def test_a_file_past_a_limit_is_refused(limit, most, refusal, monkeypatch):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(InputError, match=refusal):
        read(LOG)


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r", "utf-8"), ("\r\n", "utf-16")])
def test_too_many_rows_are_refused_before_any_is_read(ending, encoding, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 6)
    monkeypatch.delattr(log_csv, "read_rows")
    with pytest.raises(InputError, match="more than 6 rows"):
        read(LOG.replace("\n", ending).encode(encoding), encoding=encoding)


def test_empty_lines_and_breaks_in_a_cell_are_no_rows(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", len(ROWS))
    assert len(read(LOG.replace("a big one", '"a\nbig\none"') + ",,,\n\n" * 9).attempts) == len(ROWS)


def test_a_pipe_is_read():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    assert sum(sitting.size for sitting in read_sittings(Pipe(LOG.encode()), "pipe", "")[0]) == len(ROWS)


def test_rows_that_wait_on_disk_are_read_and_stored_the_same(animals, monkeypatch):
    shuffled = log_of(*random.Random(1).sample([*ROWS, ROWS[1]], len(ROWS) + 1))
    store(shuffled, animals)
    expected = read(shuffled, ANIMALS), export()
    forget_learners()
    monkeypatch.setattr(spool, "ROWS_IN_MEMORY", 2)
    store(shuffled, animals)
    assert (read(shuffled, ANIMALS), export()) == expected


def test_rows_past_a_number_leave_memory(monkeypatch):
    rows = (f"l{n},{card},1,train,EX,gato,cat,,,none,true" for n in range(20) for card in range(1, 101))
    monkeypatch.setattr(spool, "ROWS_IN_MEMORY", 150)
    sittings, _ = read_sittings(io.BytesIO(log_of(*rows).encode()), "log.csv", "")
    assert sum(len(sitting.held) for sitting in sittings) <= 150
    assert [len(sitting.rows()) for sitting in sittings] == [100] * 20
