"""Fit judge.npz and model.npz to Multi-SimLex's ratings, model-labelled.csv and model-written.csv.

python -m scoring.derive.model RATINGS.csv        (target, response and level)

It prints how often each kind of written response is accepted by networks that did not see its word.
"""

import csv
import sys
from pathlib import Path
from random import Random

import numpy as np

from scoring import judge
from scoring.derive import written
from scoring.derive.judge import train
from scoring.embeddings import INFERENCE
from scoring.encoder import find_encoder
from scoring.entailment import Entailer
from scoring.folds import held_out
from scoring.methods import CURRENT
from scoring.model import BUNDLED, ScoringModel, as_examples
from scoring.pairs import Labelled, Pair
from scoring.verdict import ACCEPTED

FOLDS = 6  # chosen by judgement; the bundled model was fitted with it
MODEL_LABELLED = BUNDLED.with_name("model-labelled.csv")
WORD_WEIGHT = 4  # of a guess that is one word, as most are; with 1, over 3% of random words were accepted
GUESSES_PER_WORD = 4  # chosen by judgement; the bundled model was fitted with it


def read(path: Path) -> list[Labelled]:
    def label(row: dict[str, str]) -> Labelled:
        references = tuple(filter(None, row.get("references", "").split("|")))
        opposite = row["relation"] == "antonym" if "relation" in row else None
        return Labelled(Pair(row["target"], row["response"], references), int(row["level"]), opposite)

    with path.open(encoding="utf-8") as lines:
        return list(map(label, csv.DictReader(lines)))


def guesses(labels: list[Labelled], rng: Random) -> list[Labelled]:
    """Each word with good answers to other words, presumed unrelated: wrong guesses are seldom absurd."""
    cards = dict.fromkeys(each.pair._replace(response="") for each in labels if any(each.pair[2:]))
    answers = sorted({each.pair.response for each in labels if each.pair.references and each.level > 2})
    judged = {each.pair for each in labels}
    drawn = [
        card._replace(response=response)
        for card in cards
        for response in rng.sample(answers, GUESSES_PER_WORD)
    ]
    return [Labelled(pair, 1, False) for pair in drawn if pair not in judged]


def own_labels() -> list[Labelled]:
    labels = read(MODEL_LABELLED) + written.responses()
    drawn = guesses(labels, Random(1))
    return labels + drawn + (WORD_WEIGHT - 1) * [each for each in drawn if " " not in each.pair.response]


def _report(model: ScoringModel, labels: list[Labelled]) -> None:
    kinds = {
        "good words": lambda each: each.level >= ACCEPTED and " " not in each.pair.response,
        "right phrases": lambda each: each.level >= ACCEPTED and " " in each.pair.response,
        "opposites": lambda each: each.opposite,
        "unrelated": lambda each: each.level == 1 and not each.opposite,
    }
    ours = set(written.responses())
    for variant in model.variants:
        accepted = model.predict(model.examples.features, variant).levels.argmax(axis=1) + 1 >= ACCEPTED
        for kind, test in kinds.items():
            share = accepted[[bool(each in ours and test(each)) for each in labels]].mean()
            print(f"{variant}, {kind}: {share:.1%}")


def main(ratings: Path) -> None:
    if not isinstance(encoder := find_encoder(), Entailer):
        sys.exit(f"This needs {INFERENCE.repository}.")
    rated = read(ratings)
    asked = [(label, CURRENT.rule_on(label.pair).question) for label in rated + own_labels()]
    labels = [label for label, question in asked if question]
    measured = [judge.measure(question, encoder) for _, question in asked if question]
    classes = np.array([judge.OPPOSITE if label.opposite else label.level for label in labels])
    folds, rows = held_out(labels, FOLDS), [each.features for each in measured]
    weights: dict[str, np.ndarray] = {}
    for variant in CURRENT.variants:
        inputs = np.array([each.inputs()[variant] for each in measured])
        weights |= train(variant, inputs, classes, folds)
        # The regression must learn how far to trust the judge on words that are new to it.
        for row, given, fold in zip(rows, inputs, np.argmax(folds, axis=0), strict=True):
            row.update(judge.judgement(variant, judge.class_chances(weights, variant, given)[fold]))
    np.savez_compressed(judge.PATH, allow_pickle=False, **weights)
    examples = as_examples(rows, labels, CURRENT, local=False)
    by_people = np.arange(len(labels)) < sum(bool(question) for _, question in asked[: len(rated)])
    model = ScoringModel.fit(examples[by_people], examples[~by_people])
    BUNDLED.write_bytes(model.to_bytes())
    _report(model, labels)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
