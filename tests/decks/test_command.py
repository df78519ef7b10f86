import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from cards import store
from cards.errors import InputError
from cards.models import StoredDeck
from tests.decks.files import pairs


def deck(*arguments):
    out = io.StringIO()
    call_command("deck", *map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


@pytest.fixture
def pets(tmp_path):
    path = tmp_path / "My pets.txt"
    path.write_text("cat;gato\ndog;perro\nfish;\n", encoding="utf-8")
    return path


def test_the_program_keeps_results_and_messages_apart_and_makes_no_database(pets, tmp_path):
    def run(*arguments):
        command = [sys.executable, Path(__file__).parents[2] / "manage.py", "deck", "show", pets, *arguments]
        environment = os.environ | {"MELIL_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": ""}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    shown = run("--prompt", "2", "--answer", "1")
    assert (shown.returncode, shown.stdout) == (0, "prompt,answer\ngato,cat\nperro,dog\n")
    assert "Skipped 1 row (3)" in shown.stderr
    pets.write_bytes(b"cat;gato\ngnu;\xf1u")
    refused = run()
    assert (bool(refused.returncode), refused.stdout) == (True, "")
    assert f"{pets}, row 2: this is not UTF-8" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not list(tmp_path.rglob("*.sqlite*"))


def test_importing_again_makes_the_next_version_and_keeps_the_settings(db, pets):
    assert deck("import", pets, "--forgive-accents", "--answer-language", "es") == "my-pets\n"
    pets.write_text("cow,vaca", encoding="utf-8")
    assert deck("import", pets) == "my-pets\n"
    latest = store.find_deck("my-pets")
    assert (latest.title, latest.forgive_accents, latest.answer_language) == ("My pets", True, "es")
    assert deck("export", "my-pets") == (
        "prompt,answer,melil_id,deck_title,deck_answer_language,deck_forgive_accents\n"
        f"cow,vaca,{latest.items[0].id},My pets,es,true\n"
    )
    assert pairs(deck("export", "my-pets", "--version", 1)) == [("cat", "gato"), ("dog", "perro")]
    assert ["my-pets", "2", "1", "My", "pets"] in map(str.split, deck("list").splitlines())


def test_a_files_name_does_not_overwrite_someones_deck(pets, staff):
    assert deck("import", pets, "--owner", staff.username) == "my-pets\n"
    assert deck("import", pets, "--public") == "my-pets-2\n"
    assert StoredDeck.objects.get(public=True).name == "my-pets-2"


def test_an_exported_key_makes_the_same_deck_again(tmp_path):
    key = tmp_path / "key.csv"
    hidden = deck("encipher", "spanish", "--seed", "pilot", "--key-out", key)
    assert hidden == deck("encipher", "spanish", "--key", key) != deck("show", "spanish")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["show", "nothing.csv"], "no such file or deck"),
        (["export", "verbs", "--version", "9" * 30], "no version"),
        (["import", "latin", "--name", "verbs"], "bundled deck"),
        (["import", "latin", "--name", "a b"], "letters, digits and hyphens"),
        (["import", "latin", "--owner", "nobody"], "no user named"),
        (["import", "latin", "--prompt-language", "Latin!"], "not a language code"),
        (["encipher", "latin", "--seed", "1", "--key-out", "no/such/folder/key.csv"], "no/such/folder"),
    ],
)
def test_a_refusal_names_its_cause(db, arguments, message):
    with pytest.raises(InputError, match=message):
        deck(*arguments)


def test_flags_choose_the_columns_that_a_card_shows(db, tmp_path):
    (path := tmp_path / "w.csv").write_text("word,reading,meaning,note\n読む,よむ,read,x", encoding="utf-8")
    deck("import", path, "--after-answer", "Reading,note")
    assert (store.find_deck("w").with_prompt, store.find_deck("w").after_answer) == ((), ("reading", "note"))
    deck("import", path, "--after-answer", "none")
    assert store.find_deck("w").after_answer == ()
    with pytest.raises(InputError, match=r"no column 'hint'.*The others are reading, note"):
        deck("show", path, "--with-prompt", "hint")
