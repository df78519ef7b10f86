"""What can be settled before any model is asked, and what is left to ask it."""

from typing import NamedTuple

from scoring.features import extractor
from scoring.lexicon.morphology import same_family
from scoring.lexicon.reading import content_words, is_no_answer, plain
from scoring.pairs import MOST_REFERENCES, Pair
from scoring.verdict import Note


class SynonymQuestion(NamedTuple):
    """What the model is asked: a `target`, its `references` and a `response`, in plain text."""

    target: str
    references: tuple[str, ...]
    response: str


class Ruling(NamedTuple):
    """A level that needs no model, or else the question for one."""

    level: int = 0
    note: Note = Note.NONE
    question: SynonymQuestion | None = None
    negated: bool = False  # the response says "not" and then the question's response
    read_as: str = ""


def rule_on(pair: Pair) -> Ruling:
    net, reader = extractor().net, extractor().reader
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
    reading = reader.read(typed, frozenset(" ".join((target, *references)).split()))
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
    if definition and (not references or " " in response):
        references = (definition, *references)
    question = SynonymQuestion(target, references[:MOST_REFERENCES], response)
    return Ruling(question=question, negated=reading.negated, read_as=read_as)
