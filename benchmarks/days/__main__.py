"""The personal model across days: python3 dev.py bench days [PART ...]"""

import argparse
import json
import sys
from functools import cache
from pathlib import Path

from benchmarks.days import accuracy
from benchmarks.days.backlog import catching_up
from benchmarks.days.logs import FOLDER, real_logs
from benchmarks.days.reviewing import simulated_saving
from benchmarks.days.shipping import release_file
from benchmarks.days.veteran import veterans_cost

ON_REAL_LOGS = {"cloze": accuracy.cloze, "reviews": accuracy.reviews, "left_out": accuracy.left_out}
SIMULATED = {"saving": simulated_saving, "veteran": veterans_cost, "backlog": catching_up}
PARTS = (*ON_REAL_LOGS, *SIMULATED)


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev.py bench days")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument(
        "--logs", type=Path, default=FOLDER, help="the folder of the real logs and their decks"
    )
    parser.add_argument(
        "--ship", type=Path, metavar="FILE", help="only fit the shipped parameters, into FILE"
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    logs, found = cache(lambda: real_logs(options.logs)), {}
    if options.ship:
        options.ship.write_text(release_file(logs()), encoding="utf-8")
        return
    for part in options.parts or PARTS:
        found[part] = SIMULATED[part]() if part in SIMULATED else ON_REAL_LOGS[part](logs())
        print(part, json.dumps(found[part], indent=1), file=sys.stderr, flush=True)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
