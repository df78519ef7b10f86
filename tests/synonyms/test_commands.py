import csv
import io
import json

import pytest
from django.core.management import call_command

from cards.errors import InputError
from tests.synonyms.words import LABELS, labelled_file

pytestmark = pytest.mark.slow

PAIRS = "target,response,references\nlimpid,crystalline,clear|transparent\nlimpid,,clear\ngelid,potato,\n"


@pytest.fixture
def run(tmp_path):
    def run(command, content, *flags):
        path = tmp_path / "given.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command(*command.split(), str(path), *map(str, flags), stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_score_adds_a_level_and_probabilities_to_each_row(run):
    scored = rows(run("score", PAIRS))
    assert list(scored[0])[:8] == ["target", "response", "references", "level", "p1", "p2", "p3", "p4"]
    assert [int(row["level"]) >= 3 for row in scored] == [True, False, False]
    assert [sum(float(row[f"p{level}"]) for level in "1234") for row in scored] == pytest.approx([1] * 3)


@pytest.mark.parametrize(
    "saved",
    [
        PAIRS.replace(",", ";").replace("\n", "\r\n"),
        PAIRS.replace(",", "\t"),
        "\ufeff" + PAIRS.upper(),
        "Week 3 responses\n\n" + PAIRS.replace("\n", "\n,,\n"),
        PAIRS.replace("clear|transparent", '"clear, transparent"'),
        PAIRS.replace("clear|transparent", "clear; transparent"),
    ],
)
def test_a_file_scores_the_same_however_it_was_saved(run, saved):
    assert [row["p4"] for row in rows(run("score", saved))] == [
        row["p4"] for row in rows(run("score", PAIRS))
    ]


def test_a_files_own_columns_are_kept_and_formulas_stay_text(run):
    (row,) = rows(run("score", "id,target,response,level\n7,gelid,=1+1,4"))
    assert (row["id"], row["response"], row["input_level"], row["level"]) == ("7", "'=1+1", "4", "1")


@pytest.mark.parametrize(
    ("command", "content", "cause"),
    [
        ("score", "", "is empty"),
        ("score", "word,response\na,b", "row 1: the header has no column named target"),
        ("score", "target,response\n,clear", "row 2: the target is empty"),
        ("score", "target,response\ncafé,bar".encode("cp1252"), "not UTF-8"),
        ("scorer evaluate", "target,response,level\na,b,0", "row 2: the level is '0'"),
        ("scorer evaluate", labelled_file(LABELS[:10]), "needs 30 labels"),
    ],
)
def test_bad_input_names_the_file_and_cause(run, command, content, cause):
    with pytest.raises(InputError, match=rf"given\.csv.*{cause}"):
        run(command, content)


def test_a_refit_scores_under_its_own_name(run, tmp_path):
    model = tmp_path / "ours.npz"
    assert "with 50 label(s)" in run("scorer fit", labelled_file(), "--out", model)
    assert rows(run("score", PAIRS, "--model", model))[0]["model"].startswith("refit-")
    for broken in (model.read_bytes()[:5000], b"", b"text"):
        model.write_bytes(broken)
        with pytest.raises(InputError, match="not a scoring model"):
            run("score", PAIRS, "--model", model)


def test_the_evaluation_has_all_that_the_paper_reports(run, tmp_path):
    header, *lines = labelled_file().splitlines()
    rated = "\n".join([f"{header},rater", *(f"{line},{rater}" for rater in "AB" for line in lines)])
    found = json.loads(run("scorer evaluate", rated, "--json", "--out", tmp_path / "report.html"))
    chance, *methods = found["rows"]
    assert (found["labels"], found["antonyms"], len(methods)) == (80, 20, 5)
    assert abs(chance["kappa"]) < 0.3 < min(row["kappa"] for row in methods)
    assert {sum(map(sum, row["confusion"])) for row in found["rows"]} == {80}
    assert [row["name"] for row in found["raters"]] == ["A", "B"]
    assert found["curves"]["GPOR"][-1]["kappa"] > found["curves"]["GPOR"][0]["kappa"]
    walk = found["distributions"][0]["groups"]
    assert min(walk["Best fit"][2], walk["Antonym"][2]) > walk["Unrelated"][2]
    assert (tmp_path / "report.html").read_text().count("data:image/svg+xml") == 2
