"""Bots answer while servers are killed and replies dropped. Fails unless nothing was lost or doubled."""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.faults import trials
from benchmarks.faults.disk import CannotMount

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--answers", type=int, default=20_000, help="on each database (default: %(default)s)")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

results = {}
with ThreadPoolExecutor() as side_by_side:  # each spends much of its time waiting for a server to return
    running = {
        "postgres": side_by_side.submit(trials.on_postgres, options.answers, options.seed),
        "sqlite": side_by_side.submit(trials.on_sqlite, options.answers, options.seed),
        "full_disk": side_by_side.submit(trials.on_a_full_disk, options.answers // 5, options.seed),
    }
    for name, trial in running.items():
        try:
            results[name] = trial.result()
            print(f"{name}: {results[name]}", file=sys.stderr)
        except CannotMount as error:
            print(f"{name}: not tried. {error}", file=sys.stderr)

totals = {key: sum(each[key] for each in results.values()) for key in ("acknowledged", "lost", "duplicated")}
totals["jobs_not_done"] = sum(each["jobs"] - each["jobs_done"] for each in results.values())
print(json.dumps(totals | results))
sys.exit(1 if totals["lost"] or totals["duplicated"] or totals["jobs_not_done"] else 0)
