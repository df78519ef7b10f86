"""The shipped scorer against people's ratings, with its time and memory. It reads ../shared/words."""

import argparse
import json
import sys
import time

import psutil

from benchmarks.scoring import checks
from benchmarks.scoring.ordinal import zero_one_errors
from scoring.embeddings import REPOSITORY
from scoring.encoder import find_encoder
from scoring.model import bundled_model
from scoring.pairs import Pair
from scoring.scorer import Scorer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--offline", action="store_true", help="the model that needs no download")
    mode.add_argument("--ordinal", action="store_true", help="the regression alone, on its authors' data")
    mode.add_argument("--spelling", action="store_true", help="the correction of learners' misspellings")
    options = parser.parse_args()
    if not checks.WORDS.is_dir():
        sys.exit("This benchmark needs the reference data in ../shared, which cannot be redistributed.")
    if options.ordinal:
        print(json.dumps(zero_one_errors()))
    else:
        print(json.dumps(checks.misspellings() if options.spelling else measure(options.offline)))


def measure(offline: bool) -> dict[str, object]:
    encoder = None if offline else find_encoder()
    if encoder is None and not offline:
        sys.exit(f"{REPOSITORY} is not available. Try --offline.")
    scorer = Scorer(bundled_model(), encoder)
    scorer.score(Pair("limpid", "glassy"))
    figures = {"start_cpu_s": time.process_time()}
    for check in (checks.rare_words, checks.ratings, checks.antonyms):
        figures |= check(scorer)
    figures["memory_mb"] = psutil.Process().memory_info().rss / 1e6
    return {"model": scorer.name} | {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    main()
