"""The shipped scorer against people's ratings, with its time and memory. It reads ../shared/words."""

import argparse
import json
import subprocess
import sys

import psutil

from benchmarks.scoring import checks
from benchmarks.scoring.ordinal import zero_one_errors
from scoring.embeddings import INFERENCE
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


FIRST_RESPONSE = """
import time
from scoring.scorer import Pair, Scorer, bundled_model, find_encoder
scorer = Scorer(bundled_model(), {encoder})
scorer.score(Pair("limpid", "not cloudy", ("clear", "transparent"), "perfectly clear"))
print(time.process_time())
"""


def first_response(offline: bool) -> float:
    """The CPU time of a new process, from its start to its first score."""
    program = FIRST_RESPONSE.format(encoder=None if offline else "find_encoder()")
    return float(subprocess.check_output([sys.executable, "-c", program]))


def measure(offline: bool) -> dict[str, object]:
    encoder = None if offline else find_encoder()
    if encoder is None and not offline:
        sys.exit(f"{INFERENCE.repository} is not available. Try --offline.")
    scorer = Scorer(bundled_model(), encoder)
    scorer.score(Pair("limpid", "not cloudy", ("clear", "transparent"), "perfectly clear"))
    figures = {"start_cpu_s": first_response(offline)}
    for check in (checks.learner_responses, checks.rare_words, checks.ratings, checks.antonyms):
        figures |= check(scorer)
    figures["memory_mb"] = psutil.Process().memory_info().rss / 1e6
    return {"model": scorer.name} | {name: round(value, 3) for name, value in figures.items()}


if __name__ == "__main__":
    main()
