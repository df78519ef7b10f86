"""The real learners, and simulated ones in any number on a deck of any size."""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from random import Random

from cards.bundled import bundled_deck
from cards.deck import Deck
from cards.item import Item
from cards.kinds import EX, MC, TP
from cards.outcomes import CORRECT, INCORRECT, NO_FEEDBACK
from cards.steps import QUIZ, TRAIN
from students.logs.files import read_log
from students.logs.rows import CORE_COLUMNS, LogRow

REAL_LOG = Path(__file__).resolve().parents[3] / "shared/learners/verbs-log.csv"
_FORMS = {
    f"{tense};{person}": (f"{pronoun} {{}}{ending}{vowel}", f"{subject} {auxiliary}{{}}")
    for tense, ending, auxiliary in (
        ("PRS", "", ""),
        ("PST", "b", "did "),
        ("FUT", "r", "will "),
        ("COND", "ri", "would "),
    )
    for person, pronoun, vowel, subject in (
        ("1;SG", "mo", "o", "I"),
        ("2;SG", "ti", "as", "you"),
        ("3;SG", "lu", "a", "she"),
        ("1;PL", "nos", "am", "we"),
        ("3;PL", "les", "an", "they"),
    )
}
_WORKING_SET = 40  # items that one learner meets


def real_attempts(path: Path = REAL_LOG) -> list[LogRow]:
    if not path.is_file():
        sys.exit(f"Skipped: there is no {path}. Pass --log with the paper's logs (see docs/logs.md).")
    return read_log(path, deck=bundled_deck("verbs")).attempts


def invented_deck(items: int) -> Deck:
    """Regular verbs of twenty forms each."""
    syllables = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
    words = ["".join(pair) for pair in product(syllables, repeat=2)]
    Random(0).shuffle(words)
    every = (
        Item(prompt.format(stem), (answer.format(meaning),), stem, tuple(tags.split(";")))
        for stem, meaning in zip(words, reversed(words), strict=True)
        for tags, (prompt, answer) in _FORMS.items()
    )
    return Deck(tuple(next(every) for _ in range(items)), title="Invented verbs")


def simulate(deck: Deck, learners: int, cards: int = 35, seed: int = 0) -> Iterator[LogRow]:
    """Learners who do better with each sight of a lemma and of a form. They serve only to test cost."""
    random = Random(seed)
    for number in range(learners):
        yield from _session(deck, f"S{number}", cards, random)


def _session(deck: Deck, learner: str, cards: int, random: Random) -> Iterator[LogRow]:
    first = random.randrange(max(1, len(deck.training) - _WORKING_SET + 1))
    pool = [deck.items[index] for index in deck.training[first : first + _WORKING_SET]]
    plan = [(TRAIN, random.choice((EX, MC, MC, TP)), random.choice(pool)) for _ in range(cards)]
    plan += [(QUIZ, TP, deck.items[index]) for index in deck.quiz]
    sights: Counter[object] = Counter()
    doubt = random.uniform(0.5, 0.95)
    for card, (phase, kind, item) in enumerate(plan, 1):
        rivals = [other.answer for other in random.sample(pool, min(5, len(pool))) if other != item][:4]
        options = tuple(sorted([item.answer, *rivals])) if kind == MC else ()
        parts = item.lemma or item.prompt, item.tags or item.prompt
        knows = all(random.random() > doubt ** sights[part] for part in parts)
        response = "" if kind == EX else item.answer if knows else random.choice([item.answer, *rivals])
        right = response == item.answer
        feedback = NO_FEEDBACK if kind == EX or phase == QUIZ else CORRECT if right else INCORRECT
        revealed = kind == EX or (kind == TP and feedback == INCORRECT and random.random() < 0.5)
        sights.update(parts if revealed or feedback == CORRECT else ())
        yield LogRow(
            learner, "", card, 1, phase, kind, item.prompt, item.answer, options, response, feedback, revealed
        )


def write_log(path: Path, attempts: Iterable[LogRow]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(CORE_COLUMNS)
        writer.writerows((*row[:8], "|".join(row.options), *row[9:12]) for row in attempts)
    return path


def write_deck(path: Path, deck: Deck) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["prompt", "answer", "lemma", "tags", "quiz"])
        writer.writerows((i.prompt, i.answer, i.lemma, ";".join(i.tags), i.quiz) for i in deck.items)
    return path
