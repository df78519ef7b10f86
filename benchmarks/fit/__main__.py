"""Speed and memory of fitting: python3 dev.py bench fit [--quick] [--model M] [--log LOG]

Times are CPU times of the whole process, so JAX's threads count and other load hardly does.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.fit import data
from benchmarks.fit.agreement import disagreement, scattered
from benchmarks.fit.reference import reference
from cards.bundled import bundled_deck
from models_pkt.events import Observations, histories
from models_pkt.features import features_of
from models_pkt.fitting import fit_histories
from models_pkt.lexicon import Lexicon
from models_pkt.paper.objective import Objective
from models_pkt.paper.scheme import Scheme
from models_pkt.personal import starter

MODEL = "rng+cm"
LEARNERS = 80
ROUNDS = 7
MOST_DISAGREEMENT = 1e-3


class Cost(NamedTuple):
    seconds: float
    megabytes: int


def seconds(call: Callable[[], Any], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        call()
    return (time.process_time() - start) / times


def speed(deck: Lexicon, learners: Sequence[Observations]) -> dict[str, float]:
    features, scheme = features_of(deck), Scheme.named(MODEL)
    few, many = (Objective(features, list(learners) * copies, scheme) for copies in (1, 10))
    parameters, in_jax = scattered(few), reference(features, learners, scheme)
    by_feature = few.by_feature(parameters)
    # This also compiles both.
    if (error := disagreement(few, parameters, in_jax(by_feature))) > MOST_DISAGREEMENT:
        sys.exit(f"The kernel and JAX disagree by {error:.2g}.")
    everyone = np.arange(10 * len(learners))
    # Taken in turns, so that a busy moment slows all three.
    rounds = [
        (
            seconds(lambda: in_jax(by_feature)),
            seconds(lambda: few.slope(parameters, everyone[: len(learners)]), 50),
            seconds(lambda: many.slope(parameters, everyone), 5),
        )
        for _ in range(ROUNDS)
    ]
    jax, kernel, tenfold = map(statistics.median, zip(*rounds, strict=True))
    return {
        "speedup": round(jax / kernel, 1),
        "growth": round(tenfold / kernel, 2),
        "jax_ms": round(1000 * jax, 1),
        "kernel_ms": round(1000 * kernel, 2),
        "gradient_error": float(f"{error:.2g}"),
    }


def update_times(deck: Lexicon, learners: Sequence[Observations]) -> dict[str, float]:
    """The mean cost of taking in one answer."""
    found = {}
    for model in fit_histories(deck, learners[:10], MODEL), starter(deck):
        start = time.process_time()
        for history in learners:
            state = model.start()
            for event in history:
                state.update(event)
        found[model.name] = round(1000 * (time.process_time() - start) / sum(map(len, learners)), 3)
    return found


def whole_fit(log: Path, deck: str | Path, model: str) -> Cost:
    """Of `pkt fit` in a process of its own, from reading the log to saving the model."""
    arguments = ["pkt", "fit", log, "--deck", deck, "--model", model, "--out", log.with_suffix(".pkt")]
    environment = os.environ | {"MELIL_DATA_DIR": str(log.parent)}
    with subprocess.Popen(
        [sys.executable, "-m", "tutor_site", *map(str, arguments)], stdout=sys.stderr, env=environment
    ) as fit:
        _, status, usage = os.wait4(fit.pid, 0)
    if status:
        sys.exit(f"pkt fit failed on {log.name}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(round(usage.ru_utime + usage.ru_stime, 1), usage.ru_maxrss * unit // 2**20)


def scale(model: str) -> dict[str, Any]:
    verbs, large = bundled_deck("verbs"), data.invented_deck(2000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        few, many = (
            whole_fit(data.write_log(folder / f"{count}.csv", data.simulate(verbs, count)), "verbs", model)
            for count in (1000, 10_000)
        )
        log = data.write_log(folder / "large.csv", data.simulate(large, 120))
        wide = whole_fit(log, data.write_deck(folder / "deck.csv", large), model)
    return {
        "scale_model": model,
        "whole_fit_growth": round(many.seconds / few.seconds, 2),
        "1000_learners": few._asdict(),
        "10000_learners": many._asdict(),
        "2000_items": wide._asdict(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev.py bench fit")
    parser.add_argument("--quick", action="store_true", help="leave out the large simulated fits")
    parser.add_argument("--model", default=MODEL, help="for the large fits")
    parser.add_argument("--log", type=Path, default=data.REAL_LOG, help="the paper's logs")
    options = parser.parse_args()
    deck = Lexicon.of(bundled_deck("verbs"))
    learners = list(histories(deck, data.real_attempts(options.log)).values())[:LEARNERS]
    # First, since a child's peak memory starts from its parent's, and JAX is about to raise that.
    large_fits = {} if options.quick else scale(options.model)
    print(json.dumps(speed(deck, learners) | {"update_ms": update_times(deck, learners)} | large_fits))


if __name__ == "__main__":
    main()
