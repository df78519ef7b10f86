"""How unlike two spellings are, to the ear and to the fingers."""

import re
from collections import Counter

from rapidfuzz.distance import OSA, Levenshtein

# English spellings of one sound, in the order in which they are replaced. Capitals stand for sounds.
_SOUNDS = [
    (re.compile(spelling), sound)
    for spelling, sound in [
        (r"\b[kgp]n", "n"),
        (r"\bwr", "r"),
        (r"\bps", "s"),
        (r"wh", "w"),
        (r"ph", "f"),
        (r"mb\b", "m"),
        (r"(?<=[aeiou])gh", ""),
        (r"(?:ss?|t|c|sh)i(?=[aou]|en)|s?sh|t?ch", "S"),
        (r"c(?=[eiy])|z", "s"),
        (r"d?g(?=[eiy])", "j"),
        (r"x", "ks"),
        (r"qu", "kw"),
        (r"[cq]", "k"),
        (r"(?<=[^aeiou\n])le\b", "al"),
        (r"(?<=\w\w)e\b", ""),
        (r"[aeiouy]+(?:w(?![aeiouy]))?", "a"),
    ]
]
_DOUBLED = re.compile(r"(\w)\1+")
_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: complex(at + row / 2, row) for row, keys in enumerate(_ROWS) for at, key in enumerate(keys)}
DIFFERENCES = ("edits", "single_edits", "heard", "unheard", "far_keys", "added", "dropped", "first", "last")


def sound(text: str) -> str:
    """Roughly how it is said, with all vowels alike. It takes many words at once, a line to each."""
    for spelling, said in _SOUNDS:
        text = spelling.sub(said, text)
    return _DOUBLED.sub(r"\1", text)


def is_beside(key: str, other: str) -> bool:
    """On a QWERTY keyboard. A key is beside itself."""
    return key in _KEYS and other in _KEYS and abs(_KEYS[key] - _KEYS[other]) < 1.2


def _far_keys(typed: str, word: str) -> int:
    """Wrong letters that no slip of a finger explains."""
    edits = Levenshtein.editops(typed, word)
    return sum(
        not any(is_beside(typed[at], key) for key in word[max(to - (edit == "delete"), 0) : to + 1])
        for edit, at, to in ((each.tag, each.src_pos, each.dest_pos) for each in edits)
        if edit != "insert"
    )


def differences(typed: str, said: str, word: str, word_said: str) -> list[float]:
    """A number for each of DIFFERENCES, given each spelling and its `sound`."""
    ours, theirs = Counter(typed), Counter(word)
    return [
        OSA.distance(typed, word),
        OSA.distance(_DOUBLED.sub(r"\1", typed), _DOUBLED.sub(r"\1", word)),
        OSA.distance(said, word_said),
        said != word_said,
        min(_far_keys(typed, word), (ours - theirs).total()),
        (ours - theirs).total(),
        (theirs - ours).total(),
        typed[0] != word[0] and said[:1] != word_said[:1],
        typed[-1] != word[-1] and said[-1:] != word_said[-1:],
    ]
