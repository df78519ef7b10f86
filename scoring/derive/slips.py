"""Fit what each kind of difference costs a spelling correction, for slips.json.

python -m scoring.derive.slips        (needs codespell)
"""

import json
from importlib.resources import files
from random import Random
from string import ascii_lowercase

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from scoring.derive.written import slips
from scoring.lexicon.correcting import COSTS, PATH, CardSpeller
from scoring.lexicon.slips import is_beside
from scoring.lexicon.spelling import frequency_ranks, is_word
from scoring.lexicon.terms import TermIndex
from scoring.lexicon.wordnet import wordnet

TYPING_SLIPS = 900  # chosen by judgement
FUMBLES = 400  # chosen by judgement: neither source has many of a phone's slips
Slip = tuple[str, str, tuple[str, ...]]  # what was typed, what was meant, and the card


def _fumbled(word: str, rng: Random) -> str:
    """A simulated thumb hits a key beside one of the word's, in its place or as well."""
    at = rng.randrange(len(word))
    beside = [key for key in ascii_lowercase if key != word[at] and is_beside(key, word[at])]
    return word[:at] + rng.choice(beside) + word[at + (rng.random() < 0.7) :]


def examples() -> list[Slip]:
    """Each written slip is made on its own card, on that card without the word, and on another's."""
    rng, written = Random(0), slips()
    cards = [(pair.target, *pair.references, pair.definition) for pair, _ in written]
    made = [
        (pair.response, meant, shown)
        for (pair, meant), card in zip(written, cards, strict=True)
        for shown in (card, tuple(text for text in card if meant not in text), rng.choice(cards))
    ]
    lines = (files("codespell_lib") / "data" / "dictionary.txt").read_text(encoding="utf-8").splitlines()
    typos = [line.split("->") for line in lines if line.replace("->", "").isalpha() and line.islower()]
    words = [word for word in list(frequency_ranks())[:10_000] if len(word) > 3 and word.isalpha()]
    made += [(_fumbled(word, rng), word, rng.choice(cards)) for word in rng.sample(words, FUMBLES)]
    return made + [(typed, meant, rng.choice(cards)) for typed, meant in rng.sample(typos, TYPING_SLIPS)]


def fit(choices: list[tuple[np.ndarray, int]]) -> np.ndarray:
    """A conditional logit: each choice has its candidates' measures, and the row of the right one."""

    def loss(costs: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = costs @ costs / 20, costs / 10
        for measures, right in choices:
            chances = log_softmax(-measures @ costs)
            value, slope = value - chances[right], slope + measures[right] - np.exp(chances) @ measures
        return value, slope

    return minimize(loss, np.zeros(len(COSTS)), jac=True, method="L-BFGS-B", tol=1e-5).x


def main() -> None:
    speller = CardSpeller(wordnet(), TermIndex(wordnet()))
    found = [
        (speller.candidates(typed, card), meant)
        for typed, meant, card in examples()
        if not is_word(wordnet(), typed)
    ]
    costs = fit(
        [
            (measures, words.index(meant))
            for (words, measures), meant in found
            if meant in words and len(words) > 1
        ]
    )
    PATH.write_text(json.dumps(dict(zip(COSTS, costs.round(2).tolist(), strict=True)), indent=2) + "\n")


if __name__ == "__main__":
    main()
