from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from cards.errors import InputError
from cards.models import StoredDeck
from students.logs import forms
from students.logs.importing import run
from students.models import AuditRecord, Cohort, Event, Learner, Session
from tests.logs.helpers import HEADER, LOG, ROWS, export, log_of, records, store
from tests.playing import play_to_the_end, start_scripted

DECK = "prompt,answer\ngato,cat\nperro,dog\npez,fish\nvaca,cow\noso,bear\n"


def test_an_import_stores_sessions_with_their_results_and_is_audited(animals):
    assert str(store(LOG, animals)) == "Imported 7 row(s) of 2 session(s) as log."
    ann = Session.objects.get(learner__label="ann")
    assert (ann.cards_done, ann.events.get(phase="quiz").correct, ann.token) == (4, True, None)
    assert [event.correct for event in ann.events.order_by("sequence")] == [None, False, True, False, True]
    assert AuditRecord.objects.get(action="import").detail == {"rows": 7, "sessions": 2}


def test_a_repeat_stores_nothing(animals):
    store(LOG, animals)
    assert str(store(LOG, animals, title="again")) == "Nothing new: all 7 rows were already here."
    assert store(export()).rows == 0
    assert (Event.objects.count(), Cohort.objects.count(), Learner.objects.count()) == (7, 1, 2)


def test_a_double_click_stores_once(transactional_db, animals):
    def upload(_):
        try:
            return store(LOG, animals).rows
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(upload, range(3))) == [0, 0, 7]


def test_a_later_copy_of_a_growing_log_adds_only_its_new_rows(animals):
    store(log_of(*ROWS[:2]), animals)
    again = store(LOG, animals)
    assert (again.rows, again.already_here) == (5, 2)
    assert [(row["card"], row["attempt"]) for row in records(export())][:3] == [
        ("1", "1"),
        ("2", "1"),
        ("2", "2"),
    ]
    assert Session.objects.get(learner__label="ann").events.get(phase="quiz").correct


def test_an_error_in_the_last_batch_leaves_nothing(animals, monkeypatch):
    monkeypatch.setattr(run, "SITTINGS_PER_BATCH", 1)
    with pytest.raises(InputError, match="row 9: the prompt 'toro' is not in the deck"):
        store(log_of(*ROWS, "cy,1,1,train,EX,toro,bull,,,none,true"), animals)
    assert not any(model.objects.exists() for model in (Event, Session, Learner, Cohort, AuditRecord))


def test_other_people_with_the_same_ids_need_a_prefix(animals):
    store(LOG, animals)
    others = log_of("ann,1,1,train,EX,pez,fish,,,none,true")
    with pytest.raises(
        InputError, match=r"row 2: .* already here with a different prompt.*a prefix"
    ) as refusal:
        store(others, animals)
    assert refusal.value.for_command.endswith("a prefix (--prefix).")
    store(others, animals, prefix="lab2-")
    assert {row["learner"] for row in records(export())} == {"ann", "bo", "lab2-ann"}


def test_two_experimenters_imports_stay_apart(animals, staff, django_user_model):
    colleague = django_user_model.objects.create_user("colleague", is_staff=True)
    assert [store(LOG, animals, user=user).rows for user in (staff, colleague)] == [7, 7]
    assert len(records(export(user=staff))) == 7
    assert len({row["learner"] for row in records(export())}) == 4
    assert store(export()).rows == 0


def test_a_session_played_here_cannot_be_added_to(db):
    play_to_the_end(start_scripted("EX TP"))
    edited = export().replace(b",2,1,train,TP", b",3,1,train,TP")
    with pytest.raises(InputError, match="not in the session that was played on this site"):
        store(edited)


def test_a_log_needs_a_deck(db):
    with pytest.raises(InputError, match=r"row 2: the log names no deck. Choose the deck"):
        store(LOG)


def test_a_log_of_the_deck_turned_around_is_recognised(animals):
    store(log_of("ann,1,1,train,TP,cat,gato,,Gato,correct,false"), animals)
    [row] = records(export())
    assert (row["direction"], row["response"], row["typed"]) == ("production", "gato", "Gato")


def test_a_missing_version_of_the_deck_is_a_warning(animals):
    imported = store(log_of(ROWS[0] + ",animals,v000000000000", header=HEADER + ",deck,deck_version"))
    assert imported.rows == 1
    assert "version 'v000000000000' of the deck 'animals' is not here" in imported.warnings[0]


def test_the_command_takes_a_deck_file_and_keeps_it_only_on_success(db, staff, tmp_path, capsys):
    (deck := tmp_path / "pets.csv").write_text(DECK)
    (log := tmp_path / "pilot.csv").write_text(log_of(*ROWS, "cy,1,1,train,EX,toro,bull,,,none,true"))
    arguments = "log", "import", str(log), "--deck", str(deck), "--owner", staff.username
    with pytest.raises(InputError, match=r"pilot.csv, row 9"):
        call_command(*arguments)
    assert not StoredDeck.objects.exists()

    log.write_text(log_of(*ROWS, ROWS[0]))
    call_command(*arguments)
    printed = capsys.readouterr()
    assert printed.out == "Imported 7 row(s) of 2 session(s) as pilot.\n"
    assert "submitted twice" in printed.err
    assert staff.cohorts.get().name == "pilot"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(encoding, animals, tmp_path):
    (log := tmp_path / "pilot.csv").write_text(LOG.replace("bo,", "Zoë,"), encoding)
    arguments = "log", "import", str(log), "--deck", "animals"
    with pytest.raises(InputError, match="not UTF-8 text"):
        call_command(*arguments)
    call_command(*arguments, "--encoding", encoding)
    assert {row["learner"] for row in records(export())} == {"ann", "Zoë"}


def upload(client, content, **fields):
    file = SimpleUploadedFile("pilot.csv", content.encode())
    return client.post("/logs/", {"file": file, **fields}, follow=True)


def test_the_page_imports_lists_and_explains(animals, staff_client, client, monkeypatch):
    assert "There are no responses yet" in staff_client.get("/logs/").text
    refused = upload(staff_client, LOG.replace("quiz", "<b>"), deck="animals")
    assert refused.status_code == 400
    assert "pilot.csv, row 6: phase must be train or quiz, not &#x27;&lt;b&gt;" in refused.text
    assert (
        "Imported 7 row(s) of 2 session(s) as March"
        in upload(staff_client, LOG, deck="animals", name="March").text
    )
    assert [size for _, size in staff_client.get("/logs/").context["rows"]] == [{"learners": 2, "rows": 7}]
    assert client.get("/logs/").status_code == 302

    monkeypatch.setattr(forms, "LARGEST_UPLOAD_MB", 0)
    assert "Split it by learner" in upload(staff_client, LOG).text


@pytest.mark.parametrize(("name", "learners"), [("verbs", 120), ("swahili", 17)])
def test_real_logs_come_back_as_they_went_in(name, learners, shared, db):
    log, deck = (shared / f"learners/{name}-{what}.csv" for what in ("log", "deck"))
    for _ in range(2):
        call_command("log", "import", str(log), "--deck", str(deck))

    def rows(content):
        return {tuple(row[column] for column in HEADER.split(",")) for row in records(content)}

    assert rows(export()) == rows(log.read_bytes())
    assert (Learner.objects.count(), Event.objects.count()) == (learners, len(rows(log.read_bytes())))
