import io
import json
import re
import shlex
from hashlib import sha256
from importlib.metadata import version

import pandas
import pytest
from django.core.management import call_command

from cards import store as decks
from cards.deck import Deck
from cards.item import Item
from cards.kinds import Refused
from cards.models import DeckVersion, StoredDeck
from students.models import Event, Session
from students.sessions.answers import submit_answer
from studies.design import files
from studies.enrolment import steps
from studies.exports.formats import FORMATS, start_export
from studies.exports.selection import Selection
from synonyms import scores
from tests.logs.helpers import HEADER, LOG, export, forget_learners, log_of, records, store, unzipped
from tests.playing import ANIMALS, play_to_the_end, start_scripted
from tests.studies.helpers import answer_cards, condition, make_study, take_part

PACKED_LOG = "data/study-pilot_description-log_data.csv"


def test_pandas_loads_the_log_with_the_right_types(study):
    Event.objects.filter(sequence=1).update(answered_at="2025-03-14T09:30:00Z")  # no fraction of a second
    log = pandas.read_csv(io.BytesIO(export()), parse_dates=["served_at", "answered_at"])
    assert len(log) == Event.objects.count() == 7
    assert [log[name].dtype.kind for name in ("card", "revealed", "probability", "answered_at")] == list(
        "ibfM"
    )
    assert sorted(log.answered_at) == sorted(Event.objects.values_list("answered_at", flat=True))
    assert log[log.phase == "quiz"].correct.tolist() == [True, False]
    lines = pandas.read_json(io.BytesIO(export("jsonl")), lines=True)
    assert lines[["learner", "card", "prompt"]].equals(log[["learner", "card", "prompt"]])


def test_json_lines_have_real_lists_booleans_and_nulls(db):
    store(LOG, decks.save_deck(ANIMALS, "animals"))
    row = json.loads(export("jsonl").splitlines()[1])
    assert list(row) == list(records(export())[0])
    wanted = {
        "card": 2,
        "options": ["cat", "dog", "cow"],
        "revealed": False,
        "served_at": None,
        "reason": None,
    }
    assert {name: row[name] for name in wanted} == wanted


def test_a_row_for_each_participant_with_scores_flags_and_answers(study):
    Event.objects.filter(session__learner__participant__recruiter_id="RECRUIT-2").update(pasted=True)
    columns = "status", "counted", "quiz_correct", "flag_pasted", "answer_age"
    assert [[row[name] for name in columns] for row in records(export("participants"))] == [
        ["completed", "true", "1", "false", "1"],
        ["completed", "true", "0", "true", "1"],
        ["active", "false", "", "false", ""],
        ["no_consent", "false", "", "false", ""],
    ]


def test_a_synonym_quiz_is_counted_once_it_is_scored(staff):
    def quiz():
        [row] = records(export("participants"))
        return row["quiz_answered"], row["quiz_correct"], row["quiz_level"]

    protocol = {"policy": "synonyms", "cards": 2, "quiz_trained": 2, "policy_settings": {"words": 2}}
    session = take_part(make_study(conditions=[condition(deck="rare-words", protocol=protocol)])).session
    *earlier, last = session.events.order_by("sequence").values_list("pk", flat=True)
    scores.correct(earlier, 3, staff)
    assert quiz() == ("2", "", "")
    scores.correct([last], 2, staff)
    assert quiz() == ("2", "1", "2.5")


def test_refused_guesses_are_apart_from_the_log(db):
    session = start_scripted("TP")
    with pytest.raises(Refused):
        submit_answer(session, 1, "=kitten")
    play_to_the_end(session)
    assert b"kitten" not in export()
    assert [(row["card"], row["typed"]) for row in records(export("refusals"))] == [("1", "'=kitten")]


def test_pybkt_gets_first_attempts_under_distinct_ascii_skills(db):
    deck = Deck(tuple(Item(prompt, (str(n),)) for n, prompt in enumerate(["miro", "miró", "食べた", "a(b"])))
    rows = [f"Zoë,{n + 1},1,train,TP,{item.prompt},{n},,0,none,false" for n, item in enumerate(deck.items)]
    more = "Zoë,4,2,train,TP,a(b,3,,3,none,false", "Zoë,5,1,train,EX,miro,0,,,none,true"
    store(log_of(*rows, *more), decks.save_deck(deck, "odd"))
    table = pandas.read_csv(io.BytesIO(export("pybkt")), encoding="latin-1")
    assert (table.order_id.tolist(), table.correct.tolist()) == ([1, 2, 3, 4], [1, 0, 0, 0])
    assert table.skill_name.nunique() == 4
    assert table.skill_name.str.fullmatch(r"[a-z0-9_-]+").all()


def test_datashop_gets_one_line_for_each_transaction(db):
    store(LOG.replace("a big one", '"a\tbig\n""one"""'), decks.save_deck(ANIMALS, "animals"))
    header, *lines = (line.split("\t") for line in export("datashop").decode().splitlines())
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert [row["Outcome"] for row in rows[:4]] == ["STUDY", "INCORRECT", "CORRECT", "INCORRECT"]
    assert [row["Problem View"] for row in rows[:4]] == ["1", "1", "1", "2"]
    assert all(re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", row["Time"]) for row in rows)
    assert len({row["Time"] for row in rows[:5]}) == 5
    assert rows[-1]["Input"] == 'a big "one"'


def transactions():
    header, *lines = (line.split("\t") for line in export("datashop").decode().splitlines())
    return [dict(zip(header, line, strict=True)) for line in lines]


def test_datashop_keeps_a_delayed_test_apart_from_the_quiz(db):
    study = make_study(delayed_test={"after_days": 1e-9})
    for name in ("anna", "ben"):
        answer_cards(steps.begin_visit(take_part(study, name), "delayed"))
    assert [row["Problem View"] for row in transactions() if row["Level (Phase)"] == "quiz"] == list("1212")


def test_datashop_gets_what_fits_its_columns_and_no_formula(db):
    long = "😀" * 60
    rows = [
        f'{long}{n},1,1,train,TP,gato,cat,,"{typed}",incorrect,false,{long}{n}'
        for n, typed in enumerate(["x" * 300, '""=1+1""'])
    ]
    store(log_of(*rows, header=f"{HEADER},condition"), decks.save_deck(ANIMALS, "animals"))
    first, second = transactions()
    for column, longest in (("Anon Student Id", 55), ("Condition Name", 80), ("Input", 255)):
        assert longest - 1 <= len(first[column].encode("utf-16-le")) // 2 <= longest
        assert first[column] != second[column]
    assert second["Input"] == '\'"=1+1"'


def test_the_log_names_the_skill_that_a_table_deck_trains(db):
    forms = [("I speak", "hablo", "1sg"), ("you speak", "hablas", "2sg")]
    table = Deck(tuple(Item(prompt, (form,), lemma="hablar", tags=(tag,)) for prompt, form, tag in forms))
    store(log_of("ann,1,1,train,EX,I speak,hablo,,,none,true"), decks.save_deck(table, "table"))
    [row] = records(export())
    assert (row["direction"], row["skill"]) == ("recognition", "production")


def test_the_data_set_follows_psych_ds(study):
    packed = unzipped(export("psych-ds", study="Pilot"))
    description = json.loads(packed["dataset_description.json"])
    assert (description["@type"], description["name"]) == ("Dataset", "Pilot")
    assert description["description"] and description["@context"] == "https://schema.org/"
    data = {path: records(content) for path, content in packed.items() if path.startswith("data/")}
    assert all(
        re.fullmatch(r"data/[a-z]+-[a-zA-Z0-9]+(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv", path) for path in data
    )
    columns = {(path, column) for path, rows in data.items() for column in rows[0]}
    assert {each["name"] for each in description["variableMeasured"]} == {column for _, column in columns}
    codebook = records(packed["documentation/codebook.csv"])
    assert {(row["file"], row["column"]) for row in codebook if row["description"]} == columns


def test_the_data_set_can_be_checked_and_the_study_run_again(study):
    packed = unzipped(export("psych-ds", study="Pilot"))
    sums = dict(line.split("  ")[::-1] for line in packed.pop("SHA256SUMS").decode().splitlines())
    assert sums == {path: sha256(content).hexdigest() for path, content in packed.items()}
    manifest = json.loads(packed["manifest.json"])
    assert manifest["software"]["version"] == version("melil")
    assert [file["rows"] for file in manifest["files"].values() if "rows" in file] == [7, 7, 4]
    assert packed[PACKED_LOG] == export(study="Pilot")
    design = packed[f"materials/study-{study.pk}-pilot/design.toml"]
    assert files.from_toml(io.BytesIO(design), "design.toml").conditions == study.design.conditions


def test_the_data_sets_own_command_imports_it_on_a_site_without_its_deck(db, tmp_path, monkeypatch):
    play_to_the_end(start_scripted("EX MC TP"))
    before = records(export())
    for path, content in unzipped(export("psych-ds")).items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    forget_learners()
    StoredDeck.objects.update(current=None)
    DeckVersion.objects.all().delete()
    StoredDeck.objects.all().delete()
    monkeypatch.chdir(tmp_path)
    call_command(*shlex.split((tmp_path / "README.md").read_text("utf-8").strip().splitlines()[-1])[1:])
    assert Session.objects.get().deck.items == ANIMALS.items
    assert [row | {"deck_version": ""} for row in records(export())] == [
        row | {"deck_version": ""} for row in before
    ]


@pytest.mark.parametrize("layout", FORMATS)
def test_an_empty_site_exports_no_rows(layout, db):
    started = start_export(Selection(None, {}), layout)
    content = b"".join(started.chunks)
    assert started.rows == 0
    assert unzipped(content) if layout == "psych-ds" else len(content.splitlines()) == (layout != "jsonl")


def test_no_two_formats_are_saved_under_one_name(study):
    names = {start_export(Selection(None, {"study": "Pilot"}), each).filename for each in FORMATS}
    assert len(names) == len(FORMATS)
