"""The personal model on real learners: python3 dev.py bench personal [PART ...]

Its speed and memory are measured by `bench fit --model personal`.
"""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.fit import data
from benchmarks.personal.ablation import ablated_priors
from cards.bundled import bundled_deck
from cards.importing import read_deck
from models_pkt.associations.training import Prior, neutral_prior, search
from models_pkt.evaluation import Comparison, FoldScores, assign_folds
from models_pkt.evaluation.folds import score
from models_pkt.events import Observations, histories
from models_pkt.fitting import fit_histories
from models_pkt.lexicon import Lexicon
from models_pkt.model import Model, quiet
from models_pkt.registry import FOLDS
from students.logs.files import read_log

VERBS = Lexicon.of(bundled_deck("verbs"))
SEED = 0
PARTS = ("accuracy", "ablation", "transfer")

Fitter = Callable[[Sequence[Observations]], Model]


def by_name(deck: Lexicon, name: str) -> Fitter:
    return lambda learners: fit_histories(deck, learners, name, seed=SEED)


def from_prior(deck: Lexicon, prior: Prior) -> Fitter:
    return lambda learners: search(deck, learners, prior, np.random.default_rng(SEED), quiet)


def cross_validate(learners: Sequence[Observations], fitters: dict[str, Fitter]) -> dict[str, Any]:
    fold_of = assign_folds(learners, FOLDS, SEED)
    scores: dict[str, list[FoldScores]] = {name: [] for name in fitters}
    for name, fit in fitters.items():
        for fold in range(FOLDS):
            model = fit([learners[index] for index in np.flatnonzero(fold_of != fold).tolist()])
            records = [
                score(model, learners[index], index) for index in np.flatnonzero(fold_of == fold).tolist()
            ]
            scores[name].append(FoldScores(np.concatenate(records), model.parameter_count))
    comparison = Comparison(scores, SEED)
    print(comparison, end="\n\n", file=sys.stderr, flush=True)
    return comparison.summary()


def transfer(folder: Path) -> dict[str, Any]:
    deck = read_deck(folder / "swahili-deck.csv")
    lexicon = Lexicon.of(deck)
    learners = list(histories(lexicon, read_log(folder / "swahili-log.csv", deck=deck).attempts).values())
    return cross_validate(learners, {name: by_name(lexicon, name) for name in ("personal", "uniform")})


def main() -> None:
    parser = argparse.ArgumentParser(prog="dev.py bench personal")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--log", type=Path, default=data.REAL_LOG, help="with the Swahili files beside it")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    parts = options.parts or PARTS
    learners = list(histories(VERBS, data.real_attempts(options.log)).values())
    fitters: dict[str, Fitter] = {}
    found = {}
    if "accuracy" in parts:
        fitters |= {name: by_name(VERBS, name) for name in ("personal", "rng+vm", "correct", "uniform")}
    if "ablation" in parts:
        fitters["associations"] = from_prior(VERBS, neutral_prior(VERBS))
        fitters |= {f"no {name}": from_prior(VERBS, prior) for name, prior in ablated_priors(VERBS)}
    if fitters:
        found["verbs"] = cross_validate(learners, fitters)
    if "transfer" in parts:
        found["swahili"] = transfer(options.log.parent)
    print(json.dumps(found))


if __name__ == "__main__":
    main()
