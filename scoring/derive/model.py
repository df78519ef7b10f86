"""Fit model.npz to Multi-SimLex's ratings and to model-labelled.csv.

python -m scoring.derive.model RATINGS.csv        (target, response and level)
"""

import csv
import sys
from pathlib import Path
from random import Random

from scoring.embeddings import REPOSITORY
from scoring.encoder import find_encoder
from scoring.model import BUNDLED, ScoringModel
from scoring.pairs import Labelled, Pair
from scoring.scorer import examples_from

MODEL_LABELLED = BUNDLED.with_name("model-labelled.csv")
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
    cards = dict.fromkeys((each.pair.target, each.pair.references) for each in labels if each.pair.references)
    answers = sorted({each.pair.response for each in labels if each.pair.references and each.level > 2})
    judged = {each.pair for each in labels}
    drawn = [
        Pair(target, response, references)
        for target, references in cards
        for response in rng.sample(answers, GUESSES_PER_WORD)
    ]
    return [Labelled(pair, 1, False) for pair in drawn if pair not in judged]


def own_labels() -> list[Labelled]:
    labels = read(MODEL_LABELLED)
    return labels + guesses(labels, Random(1))


def main(ratings: Path) -> None:
    if (encoder := find_encoder()) is None:
        sys.exit(f"This needs {REPOSITORY}.")
    by_people, by_model = (examples_from(labels, encoder)[0] for labels in (read(ratings), own_labels()))
    BUNDLED.write_bytes(ScoringModel.fit(by_people, by_model).to_bytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
