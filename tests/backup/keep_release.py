"""Run `python -m tests.backup.keep_release NAME` at each release, and commit the folder that it writes.

It holds a small site and its files as this version stores them, and what any later version must show of them.
"""

import json
import lzma
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.servers import MELIL, Postgres, _program
from tests.backup.making import SiteMaker
from tests.backup.using import melil, open_site, set_clock, table

RELEASES = Path(__file__).with_name("releases")


def fitted_files():
    from tests.synonyms.words import labelled_file

    predicted = {}
    for model in ("rng+vm", "personal"):
        melil("pkt", "fit", "paper.csv", "--deck", "verbs", "--model", model, "--out", f"{model}.pkt")
        predicted[f"{model}.pkt"] = table("pkt", "predict", f"{model}.pkt", "learner.csv")
    Path("labels.csv").write_text(labelled_file())
    melil("scorer", "fit", "labels.csv", "--out", "scorer.npz")
    predicted["scorer.npz"] = table("score", "labels.csv", "--model", "scorer.npz")
    return predicted


def dump_from_postgres():
    with Postgres() as postgres:
        address = postgres.new_database()
        subprocess.run(
            [*MELIL, "restore", "site.backup"], env=os.environ | {"DATABASE_URL": address}, check=True
        )
        dump = subprocess.check_output([_program("pg_dump"), "--no-owner", address])
    Path("postgres.sql").write_bytes(dump)


def keep(folder):
    from django.db import connection

    set_clock(datetime.now(UTC) - timedelta(days=3))
    maker = SiteMaker()
    maker.three_days_ago()
    set_clock(datetime.now(UTC))
    maker.practice_today()
    maker.homework_today()
    maker.a_cards_actions()
    maker.studies_today()
    maker.logs_and_models()
    Path("predicted.json").write_text(json.dumps(fitted_files()))
    Path("notes.json").write_text(json.dumps(maker.notes | {"kept at": datetime.now(UTC).isoformat()}))
    melil("backup", "site.backup")
    dump_from_postgres()
    connection.close()
    for name in ("melil.sqlite3", "secret-key"):
        shutil.copy(Path("data", name), name)
    shown = subprocess.check_output([sys.executable, "-m", "tests.backup.using", "notes.json"])
    Path("shown.json").write_bytes(shown)

    folder.mkdir()
    for name in ("policies.toml", "animals.csv", "learner.csv.pkt"):
        Path(name).unlink()
    for file in filter(Path.is_file, Path().iterdir()):
        (folder / f"{file.name}.xz").write_bytes(lzma.compress(file.read_bytes(), preset=9))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ.update(
            MELIL_DATA_DIR=f"{scratch}/data", DATABASE_URL="", PYTHONPATH=str(RELEASES.parents[2])
        )
        sys.path.insert(0, os.environ["PYTHONPATH"])
        os.chdir(scratch)
        open_site()
        keep(RELEASES / sys.argv[1])
