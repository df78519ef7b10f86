"""A site never goes on under another secret key, unless its admin says so."""

import lzma
import os
import subprocess

import pytest

from benchmarks.servers import MELIL, free_port
from cards.errors import InputError
from studies.enrolment import hashing
from studies.enrolment.withdrawal import erase
from studies.models import HashKey, Participant
from tests.backup.keep_release import RELEASES
from tests.backup.using import melil
from tests.studies.helpers import make_study, take_part
from tests.studies.visitor import Visitor

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def study():
    hashing.check_key()
    study = make_study("pilot")
    erase(take_part(study, "withdrew"))
    take_part(study, "finished")
    return study


@pytest.mark.slow
def test_no_command_starts_on_the_releases_database_until_its_key_is_back(tmp_path):
    def put_back(name):
        (tmp_path / name).write_bytes(lzma.decompress((RELEASES / f"205bd90/{name}.xz").read_bytes()))

    def run(*arguments):
        own = {
            name: value for name, value in os.environ.items() if not name.startswith(("MELIL_", "DJANGO_"))
        }
        env = own | {"MELIL_DATA_DIR": str(tmp_path), "DATABASE_URL": "", "REDIS_URL": ""}
        return subprocess.run([*MELIL, *arguments], env=env, capture_output=True, text=True, timeout=120)

    put_back("melil.sqlite3")
    for command in (f"serve --port {free_port()}", "worker", "study erase paper paper-paid", "log export"):
        refused = run(*command.split())
        assert refused.returncode == 1 and not refused.stdout
        assert refused.stderr.startswith("melil: This is not the secret key") and "rekey" in refused.stderr
    put_back("secret-key")
    assert run("study", "erase", "paper", "paper-paid").stdout == "Erased.\n"
    (tmp_path / "secret-key").unlink()
    assert "could take part again: 2" in run("rekey").stderr and run("study", "list").returncode == 1
    assert run("rekey", "--yes").returncode == run("study", "list").returncode == 0


def test_a_process_that_gets_another_key_later_hashes_nobody(study, settings):
    settings.SECRET_KEY = "another"
    with pytest.raises(hashing.WrongSecretKey):
        melil("study", "erase", "pilot", "finished")


def test_any_backup_of_the_site_makes_up_for_the_key(study, settings, tmp_path):
    melil("backup", tmp_path / "old.backup")
    settings.SECRET_KEY = "another"
    assert "again: 0" in melil("rekey", "--backup", tmp_path / "old.backup")
    assert "You withdrew" in Visitor(study, id="withdrew").text
    assert "Nothing was changed" in melil("rekey", "--yes")


def test_without_one_only_withdrawals_are_forgotten(study, settings, tmp_path):
    melil("backup", tmp_path / "old.backup")
    settings.SECRET_KEY = "another"
    with pytest.raises(InputError, match="could take part again: 1"):
        melil("rekey")
    melil("rekey", "--yes")
    assert Visitor(study, id="finished").stage != "consent" and Participant.objects.count() == 1
    settings.SECRET_KEY = "a third"
    with pytest.raises(InputError, match="not made with this database's key"):
        melil("rekey", "--backup", tmp_path / "old.backup")


def test_records_from_before_a_silent_change_of_key_are_erased_too(settings):
    study = make_study("pilot")
    for person in ("once", "twice"):
        take_part(study, person)
    settings.SECRET_KEY = "made in silence by the first release"
    take_part(study, "twice")
    hashing.check_key()
    assert HashKey.objects.get().fingerprint
    for person in ("once", "twice"):
        assert melil("study", "erase", "pilot", person) == "Erased.\n"
        assert "You withdrew" in Visitor(study, id=person).text
    assert not Participant.objects.exists()
