import io
import tracemalloc
from random import Random

import pandas
import pytest
from django.core.management import call_command

from cards import store as decks
from cards.errors import InputError
from students.logs import stored
from students.models import Learner
from students.sessions.answers import submit_answer
from studies.exports import download
from studies.exports.formats import start_export
from studies.exports.selection import Selection
from studies.exports.tables import table
from tests.logs.helpers import ROWS, export, log_of, records, store
from tests.playing import ANIMALS, play_to_the_end, start_scripted

pytestmark = pytest.mark.slow


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(stored, "ROWS_PER_BATCH", 1)


def test_an_export_is_the_log_as_it_stood_while_people_go_on_answering(db, small_batches):
    sessions = [submit_answer(start_scripted("EX TP TP"), 1, "") for _ in range(3)]
    before, started = export(), start_export(Selection(None, {}), "csv")
    content = next(started.chunks) + next(started.chunks)
    for session in [*sessions, start_scripted("EX")]:
        play_to_the_end(session)
    assert content + b"".join(started.chunks) == before
    assert (started.rows, len(records(export()))) == (3, 10)


@pytest.mark.parametrize("layout", ["csv", "jsonl", "psych-ds"])
def test_an_export_holds_only_a_small_part_of_the_log_in_memory(layout, db, small_batches, monkeypatch):
    monkeypatch.setattr(table, "CELLS_REMEMBERED", 1)
    typed = [Random(number).randbytes(60_000).hex() for number in range(50)]  # it does not compress away
    rows = [f"p{n},1,1,train,TP,gato,cat,,{text},none,false" for n, text in enumerate(typed)]
    store(log_of(*rows), decks.save_deck(ANIMALS, "animals"))
    export(layout)  # what is loaded on first use is no part of it
    tracemalloc.start()
    try:
        size = sum(map(len, start_export(Selection(None, {}), layout).chunks))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < size / 3


def test_a_download_tells_how_many_rows_to_expect(study, staff_client):
    reply = staff_client.get("/exports/download/?study=Pilot")
    assert len(records(reply.getvalue())) == int(reply["Melil-Rows"]) == 7
    assert reply["Content-Disposition"].endswith('-7-rows.csv"')


def test_a_download_cut_short_by_an_erasure_cannot_pass_for_whole(study, staff_client, small_batches):
    reply = staff_client.get("/exports/download/")
    study.participants.get(recruiter_id="RECRUIT-2").learner.delete()
    content = reply.getvalue()
    assert b"CUT SHORT" in content
    with pytest.raises(pandas.errors.ParserError):
        pandas.read_csv(io.BytesIO(content))


def test_downloads_leave_threads_for_participants(study, staff_client):
    assert staff_client.get("/exports/download/?format=nothing").status_code == 400
    slow = [staff_client.get("/exports/download/") for _ in range(download.MOST_AT_ONCE)]
    assert staff_client.get("/exports/download/").status_code == 429
    assert len({reply.getvalue() for reply in slow}) == 1
    assert staff_client.get("/exports/download/").getvalue() == export()


def test_the_command_prints_data_alone_or_writes_a_file(study, capfdbinary, tmp_path):
    call_command("log", "export", "--study", "Pilot")
    assert capfdbinary.readouterr() == (export(), b"Exported 7 rows.\n")
    call_command("log", "export", "--format", "psych-ds", "--out", str(tmp_path))
    assert [path.suffix for path in tmp_path.iterdir()] == [".zip"]
    with pytest.raises(InputError, match="no study, class or import named 'Pliot'"):
        call_command("log", "export", "--study", "Pliot")
    with pytest.raises(InputError, match="No such file or directory"):
        call_command("log", "export", "--out", str(tmp_path / "missing/log.csv"))


def test_a_failed_export_spares_the_file_that_was_there(study, tmp_path, monkeypatch):
    read = stored.Snapshot.read

    def erase_then_read(*arguments, **options):
        Learner.objects.first().delete()
        return read(*arguments, **options)

    monkeypatch.setattr(stored.Snapshot, "read", erase_then_read)
    (out := tmp_path / "log.csv").write_text(ROWS[0])
    with pytest.raises(InputError, match="Export again"):
        call_command("log", "export", "--out", str(out))
    assert [path.read_text() for path in tmp_path.iterdir()] == [ROWS[0]]


def test_a_download_rests_in_proportion_to_the_work_of_other_requests(monkeypatch):
    rests, readings = [], iter([0, 0, 0, 0.01, 5, 9, 9])
    monkeypatch.setattr(download, "_spent_on_others", lambda: next(readings))
    monkeypatch.setattr(download.time, "sleep", rests.append)
    assert list(download.giving_way(iter([b"idle", b"busy", b"swamped"]))) == [b"idle", b"busy", b"swamped"]
    assert rests == [0, 0.16, 2]
