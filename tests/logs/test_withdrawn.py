"""Answers that were undone: in the log and back, and nowhere else."""

import pytest

from cards.policies import Plan
from students.models import Amendment, Event
from students.sessions import acting
from students.sessions.answers import submit_answer
from students.sessions.start import start_session
from studies.exports.formats import start_export
from studies.exports.selection import Selection
from tests.logs.helpers import export, forget_learners, read, records, store
from tests.playing import ANIMALS, right_answer, scripted


@pytest.fixture
def answered(animals):
    """A sitting whose first card was missed."""
    protocol = scripted("TP TP", closed_vocabulary=False, retry_chance=0, quiz=False)
    session = start_session(animals, protocol, plan=Plan(own_answers=[]), seed=1)
    return submit_answer(session, session.step, "slip")


def undo_and_answer(session):
    session = acting.undo(session, session.step)
    return submit_answer(session, session.step, right_answer(session))


def marks():
    return [(row["card"], row["withdrawn"]) for row in records(export())]


def test_it_is_marked_in_the_log_and_imports_back(answered):
    undo_and_answer(answered)
    assert marks() == [("1", "true"), ("2", "false")]
    log = export()
    forget_learners()
    assert (store(log).rows, store(log).rows, export()) == (2, 0, log)
    assert (Event.objects.counted().get().card, Amendment.objects.count()) == (2, 1)


def test_a_later_copy_of_the_log_withdraws_a_row_that_is_here(answered):
    earlier = export()
    undo_and_answer(answered)
    later = export()
    forget_learners()
    store(earlier)
    assert (store(later).rows, export()) == (1, later)


def test_a_file_cannot_withdraw_an_answer_that_was_given_here(answered):
    header, row = export().decode().splitlines()
    cells = row.split(",")
    cells[header.split(",").index("withdrawn")] = "true"
    store(f"{header}\n{','.join(cells)}\n")
    assert marks() == [("1", "false")]


def test_models_and_tables_for_analysis_do_not_have_it(answered):
    undo_and_answer(answered)
    assert [row.card for row in read(export(), ANIMALS).attempts] == [2]
    assert [row["card"] for row in records(export("trials"))] == ["2"]
    assert [row["correct"] for row in records(export("pybkt"))] == ["1"]
    assert [row["Outcome"] for row in records(export("datashop"), "\t")] == ["CORRECT"]


def test_an_undo_during_a_download_does_not_cut_it_short(answered):
    download = start_export(Selection(None, {}), "trials")
    acting.undo(answered, answered.step)
    assert [row["typed"] for row in records(b"".join(download.chunks))] == ["slip"]
