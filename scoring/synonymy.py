"""Whether a wrong answer to an ordinary card means nearly what its key does."""

from collections.abc import Sequence

from scoring.lexicon.morphology import same_family
from scoring.lexicon.reading import without_asides
from scoring.lexicon.text import STOP_WORDS, plain
from scoring.lexicon.wordnet import wordnet
from scoring.pairs import Pair
from scoring.scorer import Scorer
from scoring.verdict import ACCEPTED

MOST_KEYS = 3  # chosen by judgement, to bound the time
SURE = 0.8  # chosen by judgement: no hint is better than a false one


def is_close_synonym(scorer: Scorer, typed: str, keys: Sequence[str]) -> bool:
    """Only the words that differ are compared. A slip, or another form of a key's word, is no synonym."""
    net, ours = wordnet(), without_asides(plain(typed)).split()

    def apart(words: list[str], others: list[str]) -> str:
        return " ".join(word for word in words if not any(same_family(net, word, each) for each in others))

    def is_close(theirs: list[str]) -> bool:
        key, response = apart(theirs, ours), apart(ours, theirs)
        if STOP_WORDS.issuperset(key.split()) or STOP_WORDS.issuperset(response.split()):
            return False
        return sum(scorer.score(Pair(key, response)).probabilities[ACCEPTED - 1 :]) > SURE

    return any(is_close(without_asides(plain(key)).split()) for key in keys[:MOST_KEYS])
