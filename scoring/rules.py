"""What can be settled before any model is asked, and what is left to ask it."""

from collections.abc import Callable
from typing import NamedTuple

from scoring.lexicon.morphology import same_family
from scoring.lexicon.reading import ResponseReading, is_no_answer
from scoring.lexicon.text import content_words, plain
from scoring.lexicon.wordnet import wordnet
from scoring.pairs import MOST_REFERENCES, Pair
from scoring.verdict import Note

# From a response, the target with its reference words, and the definition.
Reader = Callable[[str, tuple[str, ...], str], ResponseReading]


class Ruling(NamedTuple):
    """A level that needs no model, or else the question for one."""

    level: int = 0
    note: Note = Note.NONE
    question: Pair | None = None  # in plain text
    negated: bool = False  # the response says "not" and then the question's response; format 1 only
    read_as: str = ""


def rule_on(pair: Pair, read: Reader) -> Ruling:
    net = wordnet()
    target, typed, definition = plain(pair.target), plain(pair.response), plain(pair.definition)
    references = tuple(
        each for each in dict.fromkeys(map(plain, pair.references)) if each not in ("", target)
    )
    if typed and typed in (*references, definition):
        return Ruling(4)
    if not typed and any(character.isalnum() for character in pair.response):
        return Ruling(1, Note.UNRECOGNISED)
    if is_no_answer(typed):
        return Ruling(1, Note.EMPTY)
    reading = read(typed, (target, *references), definition)
    if not reading.words:
        return Ruling(1, Note.UNRECOGNISED)

    response, read_as = " ".join(reading.words), reading.corrected
    if not {response, *net.lemmas(response)}.isdisjoint(references) and response != target:
        return Ruling(1, Note.OPPOSITE, read_as=read_as) if reading.negated else Ruling(4, read_as=read_as)
    # The target earns nothing inside a phrase either, so the rest of the phrase is scored alone.
    copied = [word for word in content_words(reading.words) if same_family(net, word, target)]
    if response == target or len(copied) == len(content_words(reading.words)):
        return Ruling(1, Note.OPPOSITE if reading.negated else Note.TARGET, read_as=read_as)
    if not net.lemmas(response):
        response = " ".join(word for word in reading.words if word not in copied)
    question = Pair(target, response, references[:MOST_REFERENCES], definition)
    return Ruling(question=question, negated=reading.negated, read_as=read_as)
