"""On SQLite an import is written and deleted in short transactions, and yet comes and goes whole."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from cards import short_writes
from cards import store as decks
from cards.errors import InputError
from cards.models import StoredDeck
from jobs.models import Job
from jobs.running import run_pending
from jobs.worker import keep_house
from knowledge.refits.sources import for_deck_refits
from students.erasure.erasing import erase_learner
from students.logs.importing import hiding, inserting, run
from students.models import AuditRecord, Cohort, Event, Learner, Score, Session
from studies.logs.imports import delete_import
from tests.backup.test_round_trip import backup, restore_from
from tests.logs.helpers import HEADER, LOG, ROWS, export, log_of, records, store
from tests.playing import ANIMALS, start_scripted

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.slow,
]
SCORED = "score_level,score_p1,score_p2,score_p3,score_p4,score_confidence"
BAD_END = log_of(*ROWS, "cy,1,1,train,EX,toro,bull,,,none,true")


class Killed(BaseException):
    pass


@pytest.fixture
def in_each_pause(monkeypatch):
    """Give it what others do between the transactions, of which there is one for every two rows."""
    monkeypatch.setattr(run, "SITTINGS_PER_BATCH", 1)
    for module in inserting, hiding:
        monkeypatch.setattr(module, "ROWS_PER_WRITE", 2)

    def in_each_pause(act):
        clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda seconds: seconds and act())
        monkeypatch.setattr(short_writes, "time", clock)

    in_each_pause(lambda: None)
    return in_each_pause


def can_write():
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other:
        other.execute("BEGIN IMMEDIATE")


def in_sight(admin_client):
    page = admin_client.get("/logs/").context
    listed = [(cohort.name, size) for cohort, size in page["rows"]], page["guests"]
    offered = [deck.name for deck in page["form"].fields["deck"].queryset]
    to_fit = sorted(for_deck_refits().values_list("pk", "step"))
    return export(), export("scores"), listed, offered, to_fit


def stored():
    tables = Event, Score, Session, Learner, Cohort, StoredDeck
    return [table._base_manager.count() for table in tables]


def kill_when(has_come, in_each_pause, monkeypatch, work):
    """Nothing runs afterwards to tidy up."""
    with monkeypatch.context() as patch, pytest.raises(Killed):

        def die():
            if has_come():
                patch.setattr(hiding, "_delete_hidden", lambda: None)
                raise Killed

        in_each_pause(die)
        work()
    in_each_pause(lambda: None)


def test_others_write_between_its_rows_and_see_none_until_the_end(animals, admin_client, in_each_pause):
    """Of new sessions, of a session's later rows, and of a late score."""
    typed, header = "cy,1,1,train,SYN,gato,cat,,feline,none,false", f"{HEADER},{SCORED}"
    store(log_of(*ROWS[:2], typed), animals, title="first")
    before, rows = in_sight(admin_client), []

    def look():
        can_write()
        assert in_sight(admin_client) == before
        rows.append(Event.objects.count())

    in_each_pause(look)
    store(log_of(typed + ",4,0,0,0,1,1", *ROWS, header=header), animals)
    assert sorted(set(rows)) == [3, 5, 6, 8]
    assert [(row["learner"], row["card"], row["score_level"]) for row in records(export())] == [
        *(("ann", card, "") for card in "12234"),
        ("cy", "1", "4"),
        *(("bo", card, "") for card in "12"),
    ]
    ann = Session.objects.get(learner__label="ann")
    assert (ann.step, ann.cards_done, bool(ann.finished_at), Session.hidden.count()) == (6, 4, True, 0)


def test_a_failure_leaves_nothing_and_spares_the_session_that_it_continued(animals, in_each_pause):
    store(log_of(*ROWS[:2]), animals)
    before = stored(), export()
    with pytest.raises(InputError, match="toro"):
        store(BAD_END, animals)
    assert (stored(), export()) == before


@pytest.mark.parametrize("afterwards", ["a worker starts", "it is run again"])
def test_a_killed_import_shows_nothing_and_is_cleared(
    afterwards, admin_client, in_each_pause, monkeypatch, tmp_path
):
    (deck := tmp_path / "pets.csv").write_text(
        "prompt,answer\ngato,cat\nperro,dog\npez,fish\nvaca,cow\noso,bear\n"
    )
    (log := tmp_path / "pilot.csv").write_text(LOG)
    arguments, before = ("log", "import", str(log), "--deck", str(deck)), in_sight(admin_client)
    kill_when(
        lambda: Event.objects.count() == 5, in_each_pause, monkeypatch, lambda: call_command(*arguments)
    )
    assert (in_sight(admin_client), stored()) == (before, [5, 0, 1, 1, 1, 1])
    assert not AuditRecord.objects.filter(action="import").exists()
    if afterwards == "a worker starts":
        import students.logs.tasks  # noqa: F401

        keep_house()
        assert not any(stored())
    else:
        call_command(*arguments)
        assert (len(records(export())), stored()) == (7, [7, 0, 2, 2, 1, 1])
        assert in_sight(admin_client)[3] == ["pets"]


def test_a_deck_that_was_saved_over_an_abandoned_one_stays(animals):
    StoredDeck.objects.update(is_hidden=True)
    decks.save_deck(ANIMALS, "animals")
    hiding.delete_abandoned()
    assert StoredDeck.objects.filter(is_hidden=False).exists()


def test_housekeeping_and_other_imports_leave_one_under_way_alone(animals, in_each_pause, monkeypatch):
    monkeypatch.setattr(hiding, "_PATIENCE_SECONDS", 0)

    def intrude():
        hiding.delete_abandoned()
        with pytest.raises(InputError, match="Another log is being imported"):
            store(LOG, animals)

    in_each_pause(intrude)
    assert store(LOG, animals).rows == len(records(export())) == 7


@pytest.mark.parametrize("rows", [0, 2, 7])
def test_someone_who_is_erased_meanwhile_does_not_come_back(rows, animals, in_each_pause):
    person = Learner.objects.create()

    def erase():
        if Event.objects.count() == rows and Learner.objects.filter(pk=person.pk).exists():
            erase_learner(person)

    in_each_pause(erase)
    with pytest.raises(InputError, match="erased while it was being imported"):
        store(LOG.replace("ann", person.label), animals)
    assert stored() == [0, 0, 0, 0, 0, 1]


def test_a_deleted_import_is_out_of_sight_before_its_rows_go(animals, admin_client, in_each_pause):
    before, rows = in_sight(admin_client), []
    cohort = store(LOG, animals).cohorts["log"]

    def look():
        can_write()
        assert in_sight(admin_client) == before
        rows.append(Event.objects.count())

    in_each_pause(look)
    delete_import(cohort, "test")
    assert (sorted(set(rows)), stored()) == ([0, 1, 3, 5], [0, 0, 0, 0, 0, 1])


def test_a_killed_deletion_is_finished_later(animals, in_each_pause, monkeypatch):
    cohort = store(LOG, animals).cohorts["log"]
    kill_when(lambda: True, in_each_pause, monkeypatch, lambda: delete_import(cohort, "test"))
    assert (records(export()), Event.objects.count()) == ([], 5)
    hiding.delete_abandoned()
    assert stored() == [0, 0, 0, 0, 0, 1]


def test_the_file_is_rewritten_after_a_deletion_only_once_nobody_answers(animals, in_each_pause):
    cohort, statements = store(LOG, animals).cohorts["log"], []
    start_scripted("EX TP")

    def run_the_job():
        Job.objects.update(claimable_at=timezone.now())
        run_pending()

    with connection.execute_wrapper(
        lambda execute, sql, *more: statements.append(sql) or execute(sql, *more)
    ):
        delete_import(cohort, "test")
        run_the_job()
        assert "VACUUM" not in statements
        Session.objects.update(active_at=timezone.now() - timedelta(minutes=3))
        run_the_job()
        assert "VACUUM" in statements


def test_a_decks_next_version_is_worked_out_while_others_write(animals, monkeypatch):
    """One of them saves the deck, so it is worked out again."""
    renew, others = decks.renew, [replace(ANIMALS, title="Theirs")]

    def renew_slowly(*arguments):
        can_write()
        if others:
            decks.save_deck(others.pop(), "animals")
        return renew(*arguments)

    monkeypatch.setattr(decks, "renew", renew_slowly)
    version = decks.save_deck(replace(ANIMALS, title="Mine"), "animals")
    assert (version.number, StoredDeck.objects.get().latest.title) == (3, "Mine")


def test_a_restore_never_comes_between_its_rows(animals, in_each_pause, monkeypatch):
    """The rest of them would go to whichever sessions then had those ids."""
    monkeypatch.setattr(hiding, "_PATIENCE_SECONDS", 0)
    earlier = backup()

    def intrude():
        with pytest.raises(InputError, match="Another log is being imported"):
            restore_from(earlier)

    in_each_pause(intrude)
    assert store(LOG, animals).rows == len(records(export())) == 7


def test_a_backup_that_was_made_meanwhile_restores_without_any_of_it(animals, in_each_pause):
    before, backups = stored(), []
    in_each_pause(lambda: Event.objects.exists() and not backups and backups.append(backup()))
    store(LOG, animals)
    in_each_pause(lambda: None)
    restore_from(backups[0])
    assert stored() == before


def test_the_list_of_decks_leaves_out_one_that_is_still_coming(animals, capsys):
    StoredDeck.objects.update(is_hidden=True)
    call_command("deck", "list")
    assert "animals" not in capsys.readouterr().out
