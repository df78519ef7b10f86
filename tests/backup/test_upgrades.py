"""What a release itself wrote (see keep_release.py) opens whole, and goes on as it would have."""

import csv
import json
import lzma
import os
import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest

from benchmarks.servers import MELIL, _program
from studies.schema import Design
from tests.backup.keep_release import RELEASES
from tests.backup.using import melil, table

KEPT = sorted(folder for folder in RELEASES.iterdir() if folder.is_dir())
DESIGNS = sorted(RELEASES.glob("*/*.toml.xz"))

STUDIES_MODELS = """
from knowledge.serving import model_for
from studies.enrolment import steps
from studies.models import Study
from tests.studies.helpers import enrol
study = Study.objects.get(name="planner")
print(steps.begin_cards(enrol(study, "newcomer")).plan["model"])
print(*(model_for(session).name for session in study.cohort.sessions.all()))
"""


@pytest.fixture(params=KEPT, ids=lambda folder: folder.name)
def kept(request, tmp_path, monkeypatch):
    monkeypatch.setenv("MELIL_EMBEDDINGS", "off")
    for file in request.param.iterdir():
        (tmp_path / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
    return tmp_path


def differences(found, recorded, place=""):
    """A later version may add fields and columns. Numbers may differ by rounding."""
    if isinstance(recorded, dict) and isinstance(found, dict):
        for name in recorded:
            yield from differences(found.get(name), recorded[name], f"{place}/{name}")
    elif isinstance(recorded, list) and isinstance(found, list):
        if len(found) != len(recorded):
            yield f"{place}: {len(found)} entries, and there were {len(recorded)}"
        for index, pair in enumerate(zip(found, recorded, strict=False)):
            yield from differences(*pair, f"{place}/{index}")
    elif found != recorded:
        with suppress(TypeError, ValueError):
            if str(recorded).startswith("{"):  # Postgres spells JSON in its own way
                yield from differences(json.loads(found), json.loads(recorded), place)
                return
            if abs(float(found) - float(recorded)) < 1e-3:
                return
        yield f"{place}: {found!r:.200}, and it was {recorded!r:.200}"


def assert_as_recorded(found, recorded):
    changed = list(differences(found, recorded))
    if changed:
        pytest.fail("\n".join([f"{len(changed)} differences:", *changed[:30]]), pytrace=False)


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
@pytest.mark.parametrize("way", ["migration", "restore"])
def test_the_site_opens_and_goes_on(kept, way, database, request):
    address = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    own = {name: value for name, value in os.environ.items() if not name.startswith(("MELIL_", "DJANGO_"))}
    folder = kept if way == "migration" else kept / "another site"
    env = own | {"MELIL_DATA_DIR": str(folder), "DATABASE_URL": address, "REDIS_URL": ""}

    def run(*command):
        done = subprocess.run(command, env=env, cwd=RELEASES.parents[2], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    if way == "restore":
        run(*MELIL, "restore", kept / "site.backup")
    elif address:
        run(_program("psql"), "-qX", "-f", kept / "postgres.sql", address)
    assert "paper" in run(*MELIL, "study", "list")
    shown = run(sys.executable, "-m", "tests.backup.using", kept / "notes.json")
    found, recorded = json.loads(shown), json.loads((kept / "shown.json").read_text())
    # A study keeps its scorer. Practice goes on with today's, which must give the same levels here.
    for row in recorded["log afterwards"]:
        if row["score_model"] and not row["study"]:
            for name in ("p1", "p2", "p3", "p4", "confidence", "model"):
                del row[f"score_{name}"]
    assert_as_recorded(*map(without_later_plans, (found, recorded)))
    planned = next(row for row in recorded["log"] if (row["study"], row["policy"]) == ("planner", "planner"))
    models = run(*MELIL, "shell", "--no-imports", "-c", STUDIES_MODELS).split()
    assert set(models) == {json.loads(planned["reason"])["model"]}


def without_later_plans(site):
    """This learner's past has a corrected item, and two sittings used by turns. The first release lost the
    one and misordered the other, so from the waiting card on, the planner now knows better than it did."""
    waiting, *_, last = site["sessions"]["planner, returning"]
    site["sessions"]["planner, returning"] = [waiting, last["done"]]
    log = site["log afterwards"]
    site["log afterwards"] = [row for row in log if (row["policy"], row["deck"]) != ("planner", "animals")]
    return site


@pytest.mark.parametrize("packed", DESIGNS, ids=lambda file: f"{file.parent.name}-{file.stem}")
def test_its_design_files_are_read_whole(db, tmp_path, packed):
    file = tmp_path / packed.stem
    file.write_bytes(lzma.decompress(packed.read_bytes()))
    melil("study", "create", "--file", file, "--name", "again", "--draft")
    written = tomllib.loads(file.read_text(encoding="utf-8"))
    if written.pop("format") == 1:
        assert written.pop("delayed_test") == {"window_days": 7}  # which says that there is none
    # A file leaves out the settings that are at their defaults, and a document has them.
    again = Design.parse(tomllib.loads(melil("study", "design", "again")))
    assert_as_recorded(again.to_document(), written)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["rng+vm.pkt", "personal.pkt"])
def test_its_models_predict_the_same(kept, file):
    recorded = json.loads((kept / "predicted.json").read_text())[file]
    assert_as_recorded(table("pkt", "predict", kept / file, kept / "learner.csv"), recorded)


@pytest.mark.slow
def test_its_refitted_scorer_scores_the_same(kept):
    recorded = json.loads((kept / "predicted.json").read_text())["scorer.npz"]
    assert_as_recorded(table("score", kept / "labels.csv", "--model", kept / "scorer.npz"), recorded)


def test_its_export_imports_without_loss(db, kept):
    melil("log", "import", kept / "paper.csv")
    with (kept / "paper.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row.pop("log_format")]
    assert_as_recorded(table("log", "export"), rows)
