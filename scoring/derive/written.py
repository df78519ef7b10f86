"""The examples that a language model wrote and labelled."""

import csv
from random import Random

from scoring.lexicon.wordnet import DATA
from scoring.pairs import Labelled, Pair

WRITTEN = DATA / "model-written.csv"
LEVELS = {"best": 4, "strong": 3, "weak": 2, "opposite": 1, "unrelated": 1}


def _cards() -> list[tuple[Pair, dict[str, str]]]:
    with WRITTEN.open(encoding="utf-8") as lines:
        return [
            (Pair(row["target"], "", tuple(row["references"].split("|")), row["definition"]), row)
            for row in csv.DictReader(lines)
        ]


def responses() -> list[Labelled]:
    """Decks may lack definitions or reference words, so some cards are stripped of them."""
    labels, rng = [], Random(0)
    for card, row in _cards():
        card = rng.choices([card, card._replace(definition=""), card._replace(references=())], [75, 18, 7])[0]
        labels += [
            Labelled(card._replace(response=response), level, column == "opposite")
            for column, level in LEVELS.items()
            for response in filter(None, row[column].split("|"))
        ]
    return labels


def slips() -> list[tuple[Pair, str]]:
    """A card with a misspelt response, and what was meant."""
    return [
        (card._replace(response=slip.partition(">")[0]), slip.partition(">")[2])
        for card, row in _cards()
        for slip in filter(None, row["slips"].split("|"))
    ]
