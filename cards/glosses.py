"""Reading which form of which word a translation such as "we will eat" or "of the girls" stands for."""

import re
from typing import NamedTuple

from cards.answers.forms import meanings, with_and_without_brackets
from cards.answers.languages import LANGUAGES
from cards.answers.leads import persons_named

# Each plain form, then those that no rule leads back from. The first is the past. Model-written.
_IRREGULAR = """be was were been|become became|begin began begun|break broke broken|bring brought|build built
|buy bought|catch caught|choose chose chosen|come came|do did done|drink drank drunk|drive drove driven
|eat ate eaten|fall fell fallen|feel felt|fight fought|find found|fly flew flown|forget forgot forgotten
|get got|give gave given|go went gone|grow grew grown|have had|hear heard|hold held|keep kept|know knew known
|lead led|leave left|lose lost|make made|meet met|pay paid|run ran|say said|see saw seen|sell sold|send sent
|sing sang sung|sit sat|sleep slept|speak spoke spoken|spend spent|stand stood|swim swam swum|take took taken
|teach taught|tell told|think thought|understand understood|wear wore worn|win won|write wrote written"""
_PAST_OF = {form: verb.split()[0] for verb in _IRREGULAR.split("|") for form in verb.split()[1:]}
_PRESENT_OF = {"am": "be", "is": "be", "are": "be", "has": "have"}
_PLURAL_OF = {"men": "man", "women": "woman", "children": "child", "feet": "foot", "mice": "mouse"}
_HELPERS = {
    **dict.fromkeys(("will", "shall"), "FUT"),
    **dict.fromkeys(("am", "is", "are"), "PRS PROG"),
    **dict.fromkeys(("was", "were"), "PST PROG"),
    **dict.fromkeys(("have", "has"), "PRF"),
    **{"had": "PST PRF", "did": "PST", "would": "COND", "used to": "PST HAB"},
}
_CASES = {"": "", "of": "GEN", "to": "DAT", "for": "DAT"}
_NOUN = re.compile(r"(?:(of|to|for|with|by|from|in) )?(?:(?:the|an?) )?(\w+)")
_ENDING = re.compile(r"(?<=\w\w)(?:ing|(?<!e)ed|(?<=e)d|e?s|e)$")
_FOREIGN_STEM = 3  # letters that tell a verb of another language from the next; chosen by judgement


class Gloss(NamedTuple):
    """What a translation says.

    Attributes:
        word: The same for all forms of one word.
        tags: UniMorph's, for the form.
    """

    word: str
    tags: tuple[str, ...]


def read_gloss(text: str) -> Gloss | None:
    """English gives tenses and cases. In another language only a pronoun is understood."""
    first, *rest = next(with_and_without_brackets(meanings(text, "")[0])).lower().split() or [""]
    if first == "to" and len(rest) == 1:
        return Gloss(_root(rest[0]), ("V", "NFIN"))
    if rest and (persons := persons_named(text)) and persons_named(first):
        person = min(persons)
        tags = person[0], "SG" if person[1] == "S" else "PL"
        if first in LANGUAGES["en"].persons:
            return _verb(rest[rest[0] in ("all", "guys") :], tags)
        return Gloss(rest[0][:_FOREIGN_STEM], ("V", *tags)) if len(rest) == 1 else None
    if noun := _NOUN.fullmatch(" ".join([first, *rest])):
        word, preposition = noun[2], noun[1] or ""
        is_plural = word in _PLURAL_OF or (word.endswith("s") and not word.endswith(("ss", "us")))
        case = _CASES.get(preposition, preposition).split()
        return Gloss(_root(_PLURAL_OF.get(word, word)), ("N", *case, "PL" if is_plural else "SG"))
    return None


def _verb(words: list[str], person: tuple[str, ...]) -> Gloss | None:
    if not words:
        return None
    *helpers, verb = words
    is_past = verb in _PAST_OF or (verb.endswith("ed") and not verb.endswith("eed"))
    tense = _HELPERS.get(" ".join(helpers)) if helpers else "PST" if is_past else "PRS"
    if not tense or ("PROG" in tense and not verb.endswith("ing")) or ("PRF" in tense and not is_past):
        return None  # as "I am hungry" is
    return Gloss(_root((_PAST_OF | _PRESENT_OF).get(verb, verb)), ("V", *tense.split(), *person))


def _root(word: str) -> str:
    """No word, but alike for "stop", "stops" and "stopped"."""
    word = re.sub("ie[sd]$", "y", word)
    root = word if word.endswith("ss") else _ENDING.sub("", _ENDING.sub("", word))
    return re.sub(r"(\w)\1$", r"\1", root)
