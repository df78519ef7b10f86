"""Words that a learner is never shown unless they typed them."""

from functools import cache

from scoring.lexicon.wordnet import DATA

PATH = DATA / "crude.txt"


@cache
def crude_words() -> frozenset[str]:
    return frozenset(PATH.read_text(encoding="utf-8").split())
