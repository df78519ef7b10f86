"""A response as plain words. It imports nothing heavy."""

import re
import unicodedata

MOST_WORDS = 12  # chosen by judgement, to bound the cost of a score
LONGEST_WORD = 40  # longer than any word that a learner would mean
STOP_WORDS = frozenset(
    """
    a an the of to in on at by for from with as or and is are was be been being it its that which who this
    something someone somebody one not no has have having into than especially usually used etc
    """.split()  # noqa: SIM905
)


def plain(text: str) -> str:
    """Lower-case words with no accents, and one space wherever there was punctuation."""
    letters = unicodedata.normalize("NFKD", text[: MOST_WORDS * LONGEST_WORD].replace("’", "'")).casefold()
    if not letters.isascii():
        letters = "".join(letter for letter in letters if unicodedata.category(letter) not in ("Mn", "Cf"))
    found = re.findall(r"[^\W_]+(?:['-][^\W_]+)*", letters)
    return " ".join(word[:LONGEST_WORD] for word in found[:MOST_WORDS])


def content_words(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if word not in STOP_WORDS] or list(words)
