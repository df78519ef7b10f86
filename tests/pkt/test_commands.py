"""These tests have no database, and so show that the commands need none."""

import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

import models_pkt
from benchmarks.fit.data import simulate, write_deck, write_log
from cards.bundled import bundled_deck
from cards.errors import InputError
from tests.knowledge.forgetting import WORDS, practice, write_timed
from tests.pkt.logs import DECK, log

ROWS = log(6)
FILES = "log.csv --deck deck.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, fitted):
    monkeypatch.chdir(tmp_path)
    write_deck(tmp_path / "deck.csv", DECK)
    write_log(tmp_path / "log.csv", ROWS)
    fitted("rng+cm").save("fitted.pkt")
    return tmp_path


def pkt(arguments):
    call_command("pkt", *arguments.split(), stdout=(out := io.StringIO()))
    return out.getvalue()


def printed(arguments):
    return list(csv.DictReader(io.StringIO(pkt(arguments))))


def chances(arguments):
    return [float(line["chance"]) for line in printed(arguments)]


def write_words(rows, **columns):
    write_deck(Path("deck.csv"), WORDS)
    write_timed(Path("log.csv"), rows, **columns)


@pytest.mark.parametrize("name", ["personal", "rng+cm"])
def test_chances_has_every_row_that_is_right_or_wrong(fitted, name):
    fitted(name).save("m.pkt")
    lines, expected = printed("chances m.pkt log.csv"), list(fitted(name).predict(ROWS))
    assert list(lines[0]) == ["learner", "session", "card", "attempt", "chance"]
    assert [(line["learner"], int(line["card"]), int(line["attempt"])) for line in lines] == [
        (each.row.learner, each.row.card, each.row.attempt) for each in expected
    ]
    assert chances("chances m.pkt log.csv") == pytest.approx([each.chance_right for each in expected])


def test_chances_reads_when_a_row_was_served_and_nothing_later():
    *earlier, last = practice("A", 3, recall=1)
    late = last.details._replace(served_at=last.served_at.replace(month=9), answered_at=None)
    found = []
    for own in last, last._replace(response="", feedback="incorrect"), last._replace(details=late):
        write_words([*earlier, own._replace(details=own.details._replace(answered_at=own.served_at))])
        found.append(chances(f"chances shipped {FILES}"))
    assert found[0] == found[1] and found[2][:-1] == found[0][:-1] and found[2][-1] < found[0][-1]


def test_know_has_every_item_of_every_learner_and_fades():
    write_words(practice("A", 3, recall=1) + practice("B", 3, recall=0))
    lines, later = printed(f"know shipped {FILES}"), chances(f"know shipped {FILES} --after 720")
    now = [float(line["chance"]) for line in lines]
    assert [(line["learner"], line["prompt"]) for line in lines] == [
        (name, item.prompt) for name in "AB" for item in WORDS.items
    ]
    assert min(now[1:20]) > max(now[20:]) and all(a > b for a, b in zip(now[1:20], later[1:20], strict=True))


def test_the_papers_models_know_no_time():
    now = chances("know fitted.pkt log.csv")
    assert now == chances("know fitted.pkt log.csv --after 720") and len(set(now)) > 6


def test_a_model_of_the_production_direction_is_read_that_way_round():
    rows = [own._replace(prompt=own.answer, answer=own.prompt) for own in practice("A", 2, kind="FLIP")]
    write_words(rows, direction="production")
    pkt(f"fit {FILES} --out m.pkt")
    for action in "chances", "know":
        assert pkt(f"{action} m.pkt log.csv") == pkt(f"{action} m.pkt {FILES}")
    assert printed("know m.pkt log.csv")[0]["prompt"] == "meaning 0"


def test_one_learners_flips_are_compared_in_time_by_the_model_that_reads_them():
    write_words(practice("A", 6, kind="FLIP"))
    table = pkt(f"compare {FILES} --jobs 1")
    assert table.splitlines()[1].split()[:2] == ["personal", "-"] and "scored on the later ones" in table
    with pytest.raises(InputError, match="Only personal"):
        pkt(f"compare {FILES} --models rng+vm --jobs 1")


@pytest.mark.parametrize("hours", ["-1", "nan", "inf", "soon"])
def test_know_refuses_what_is_no_number_of_hours(hours):
    with pytest.raises(CommandError, match="not a number of hours"):
        pkt(f"know shipped {FILES} --after={hours}")


def test_fit_then_predict_prints_every_option_of_every_response():
    assert "Fitted rng+vm" in pkt(f"fit {FILES} --model RNG+VM --out m.pkt")
    header, *lines = csv.reader(io.StringIO(pkt("predict m.pkt log.csv")))

    assert header == ["learner", "session", "card", "attempt", "option", "probability"]
    expected = [
        ([each.row.learner, "", str(each.row.card), str(each.row.attempt), option], chance)
        for each in models_pkt.fit(DECK, ROWS, "rng+vm").predict(ROWS)
        if each.row.response
        for option, chance in zip(each.options, each.probabilities, strict=True)
    ]
    assert [line[:5] for line in lines] == [place for place, _ in expected]
    assert [float(line[5]) for line in lines] == pytest.approx([chance for _, chance in expected])


def test_the_default_model_fits_on_a_bundled_deck(folder):
    write_log(folder / "verbs.csv", simulate(bundled_deck("verbs"), 2, cards=8))
    pkt("fit verbs.csv --deck verbs --out m.pkt")
    assert models_pkt.load("m.pkt").name == "personal"


def test_a_log_cut_short_gives_the_same_first_predictions(folder):
    write_log(folder / "start.csv", ROWS[:25])
    start, whole = pkt("predict fitted.pkt start.csv"), pkt("predict fitted.pkt log.csv")
    assert whole.startswith(start) and 100 < start.count("\n") < whole.count("\n")


def test_an_id_like_a_formula_stays_text(folder):
    write_log(folder / "odd.csv", [own._replace(learner="=1+1") for own in log(1)])
    assert pkt("predict fitted.pkt odd.csv").splitlines()[1].startswith("'=1+1,")


def test_compare_prints_a_table_and_writes_a_report_that_needs_nothing_else(folder):
    table = pkt(f"compare {FILES} --models uniform,fg+sm,personal --folds 2 --jobs 1 --out report.html")
    report = (folder / "report.html").read_text()

    assert [line.split()[0] for line in table.splitlines()[:4]] == ["model", "uniform", "fg+sm", "personal"]
    assert table.splitlines()[2].split()[1] in report
    assert all(part in report for part in ("Table 3", "Table 4", "Figure 2", "Figure 3", "Calibration"))
    assert [address[:10] for address in re.findall(r'src="([^"]*)', report)] == ["data:image"] * 3


def test_compare_can_keep_the_papers_cohort_and_print_json(folder):
    rows = log(30)
    write_log(folder / "log.csv", rows)
    summary = json.loads(pkt(f"compare {FILES} --models correct --jobs 1 --quiz-right --json"))
    able = {own.learner for own in rows if own.phase == "quiz" and own.response == own.answer}
    assert summary["learners"] == len(able) < 30


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (f"fit {FILES} --model rng --out m.pkt", "There is no model “rng”. Choose from"),
        (f"fit {FILES} --out log.csv", "log.csv is one of the inputs"),
        (f"fit {FILES} --out nowhere/m.pkt", "cannot write a file there"),
        ("fit log.csv --deck verbs --out m.pkt", "log.csv, row 2"),
        ("fit missing.csv --deck deck.csv --out m.pkt", "missing.csv"),
        ("predict log.csv log.csv", "log.csv: This is not a Melil model file"),
        ("predict fitted.pkt deck.csv", "deck.csv"),
        ("chances shipped log.csv", "name the log's with --deck"),
        ("chances shipped log.csv --deck verbs", "log.csv, row 2"),
        ("chances deck.csv log.csv", "deck.csv: This is not a Melil model file"),
        ("know fitted.pkt deck.csv", "deck.csv"),
        (f"compare {FILES} --folds 99", "between 2 and 20"),
    ],
)
def test_bad_input_is_named_and_loses_nothing(folder, arguments, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(InputError, match=cause):
        pkt(arguments)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_using_a_model_loads_neither_django_nor_a_compiler():
    program = (
        "import sys, models_pkt; print(models_pkt.load('fitted.pkt').start().chance_right('mo kanto'));"
        "print({'django', 'numba', 'jax', 'scipy'} & set(sys.modules))"
    )
    chance, heavy = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert (float(chance), heavy) == (pytest.approx(1 / 18), "set()")


def test_the_manuals_notebook_example_runs(folder, capsys):
    manual = Path(models_pkt.__file__).parents[1] / "docs/knowledge-tracing.md"
    write_log(folder / "log.csv", simulate(bundled_deck("verbs"), 2))
    exec(re.search(r"```python\n(.*?)```", manual.read_text("utf-8"), re.DOTALL)[1], {})
    assert "cross-entropy" in capsys.readouterr().out
