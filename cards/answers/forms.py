"""The parser: an answer's lists, slashes, brackets, lines and readings, spelled out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

from rapidfuzz.distance import Indel
from selectolax.lexbor import LexborHTMLParser

from cards.answers.languages import CLAUSE_WORDS, LEADS
from cards.answers.spelling import is_formula, tidy
from cards.item import Item

# All were chosen by judgement.
LONGEST_PARSED = 500  # characters; a longer answer is prose
_MOST_VARIANTS = 16  # of one meaning
_ALIKE = 0.5  # the share of letters that two forms of one word have in common
_SENTENCE_WORDS = 4

_BRACKETS = r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）|【[^【】]*】"
_BRACKETED = re.compile(f"({_BRACKETS})")
_SENSE_BREAK = re.compile(rf"{_BRACKETS}|([;；؛]|\s[/|]\s|／|(?:^|\s)\d[.)]\s(?=\D))")
_COMMA = re.compile(rf"{_BRACKETS}|((?<!\d),|,(?!\d)|[，、،])")
_SLASH = re.compile(rf"{_BRACKETS}|(/)")
_SPACE = re.compile(rf"{_BRACKETS}|(\s)")
_SENTENCE_END = tuple(".!?。！？؟")
_ETC = re.compile(r"\b(?:etc|sth|sb|s\.o|jdn|jdm|etw|[mfn]|pl)\.$|\.\.\.$")
_NO_MEANING = re.compile(r"etc\.?|[mfn]\.?|pl\.?|[-–¨~]\S*|[^\W\d]+:.+")
# The slash of a fraction, a unit or an abbreviation, as in 1/2, km/h and TCP/IP.
_WHOLE = re.compile(
    r"\d/|/\d|//|[A-Z]{2}/[A-Z]|^[^/]{1,3}/(?:[b-df-hj-np-tv-zA-HJ-Z]|[kmcd][gmlL]|mol|min)\b"
)
_OTHER_ENDING = re.compile(r"(\w{3,})/(?:-(\w+)|(as?|es?|in))(?:/-?(?:um|e|on))?")
# Dictionaries' other ways to write "amigo/a" and "Hund (m)".
_FEMININE = re.compile(r"(?<=\w\w)(os?|or)(?:, ?-(as?)\b|(?: ?\(-|\()(as?)\))")
_BRACED_NOTE = re.compile(r"(?<=\w\w )\{([mfn]|pl|sg|[mfn][. ]+pl)\.?\}")
_KANJI, _KANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u3040-\u30ff]")
_READING_HEADINGS = ("reading", "kana", "hiragana", "furigana")


def readings(item: Item) -> list[str]:
    """How the answer is read, by its ruby, or by a column of kana beside kanji."""
    found = []
    if "<ruby" in item.answer_html:
        tree = LexborHTMLParser(item.answer_html.replace("<br>", "\n"))
        for ruby in tree.css("ruby"):
            ruby.replace_with("".join(part.text() for part in ruby.css("rt")) or ruby.text())
        found.append(tree.text())
    if _KANJI.search(item.answer):
        beside = (cell.text for name, cell in item.columns if name.lower() in _READING_HEADINGS)
        found += [text for text in beside if _KANA.search(text)]
    return [reading for reading in found if reading != item.prompt]


def meanings(answer: str, prompt: str, *, lists: bool = True) -> list[str]:
    """The answers that it lists, with their brackets. Without `lists`, a comma divides nothing."""
    if len(answer) > LONGEST_PARSED:
        return [tidy(answer)]
    found: list[str] = []
    answer = _FEMININE.sub(r"\1/\2\3", _BRACED_NOTE.sub(r"(\1)", answer))
    for line in filter(None, map(tidy, answer.splitlines())):
        if is_formula(_BRACKETED.sub("", line).partition(";")[0]):
            found.append(line)
            continue
        senses = _cut(line, _SENSE_BREAK)
        for sense in [line] if ";" in line and _ends_a_sentence(senses) else senses:
            parts = _cut(sense, _COMMA)
            for part in parts if lists and _is_list(parts, prompt) else [sense]:
                found += _without_slashes(part)
    return [each for each in dict.fromkeys(found) if not _is_remark(each)] or [tidy(answer)]


def with_and_without_brackets(meaning: str) -> Iterator[str]:
    """Without any comes first."""
    pieces = _BRACKETED.split(meaning)
    if len(meaning) > LONGEST_PARSED or is_formula("".join(pieces[::2])):
        return iter([meaning])
    choices = [
        ["", piece] if index % 2 and _is_optional(*pieces[index - 1 : index + 2]) else [piece]
        for index, piece in enumerate(pieces)
    ]
    return (tidy("".join(chosen)) for chosen in islice(product(*choices), _MOST_VARIANTS))


def typed_list(typed: str) -> list[str]:
    """The several answers that a learner gave at once."""
    return [part for part in map(str.strip, re.split("[,;/，、；،؛／]", typed)) if part]


def lists_principal_parts(answers: Iterable[str]) -> bool:
    """Whether a deck's commas join forms that are all wanted, as in "sing, sang, sung"."""
    lists = [parts for answer in answers if len(parts := _cut(answer[:LONGEST_PARSED], _COMMA)) > 1]
    of_forms = sum(
        len(parts) > 2 and any(_are_alike(parts[0], part) for part in parts[1:]) for parts in lists
    )
    return of_forms > max(1, len(lists) / 2)


def _cut(text: str, divider: re.Pattern[str]) -> list[str]:
    """Outside brackets."""
    marked = divider.sub(lambda found: "\0" if found[1] else found[0], text)
    return [part for part in (each.strip(", ") for each in marked.split("\0")) if part]


def _telling_words(text: str) -> list[str]:
    words = _BRACKETED.sub("", text).lower().split()
    return words[1:] if words[1:] and words[0] in LEADS else words


def _ends_a_sentence(parts: Sequence[str]) -> bool:
    """Unlike "Ah!, Oh!", whose parts are each whole."""
    whole = [part.endswith(_SENTENCE_END) and not _ETC.search(part) for part in parts]
    return bool(whole) and whole[-1] and not all(whole)


def _is_list(parts: Sequence[str], prompt: str) -> bool:
    if len(parts) < 2 or _ends_a_sentence(parts):
        return False
    words, asked = [_telling_words(part) for part in parts], _cut(prompt[:LONGEST_PARSED], _COMMA)
    has_clause = any(CLAUSE_WORDS.intersection(each) for each in words)
    has_phrase, asks_a_phrase = (
        any(len(_telling_words(part)) > 1 for part in side) for side in (parts, asked)
    )
    if len(asked) == len(parts) and (has_clause or (has_phrase and asks_a_phrase)):
        return False  # the prompt has the same commas, so they were translated along
    is_long = asks_a_phrase and sum(map(len, words)) >= _SENTENCE_WORDS
    return not (is_long and (has_clause or (parts[0][0].isupper() and parts[-1][0].islower())))


def _without_slashes(phrase: str) -> list[str]:
    """A slash divides words in "he/she speaks", and phrases in "to knock down/cut down/slaughter"."""
    words = _cut(phrase, _SPACE)
    choices = [_slashed_word(word) for word in words]
    divided = [index for index, each in enumerate(choices) if len(each) > 1]
    if not divided:
        return [phrase]
    by_word = [" ".join(chosen) for chosen in islice(product(*choices), _MOST_VARIANTS)]
    by_phrase = _cut(phrase, _SLASH)
    if len(words) == 1 or all(_varies_one_word(choices[index]) for index in divided):
        return by_word
    lengths = {len(_telling_words(part)) for part in by_phrase}
    are_parallel = len(lengths) == 1 and 0 < divided[0] < len(words) - 1
    if len(divided) > 1 or are_parallel or re.search(r"[)\]]/|/[(\[]", phrase):
        return by_word if phrase.endswith(_SENTENCE_END) else by_phrase
    # Nothing tells "ice cream/gelato" from "hot drink/beverage".
    is_open = divided[0] > 0 and len(_telling_words(phrase)) <= 2
    return by_word + by_phrase if is_open else by_word


def _slashed_word(word: str) -> list[str]:
    if (other := _OTHER_ENDING.fullmatch(word)) and other[1].lower() not in LEADS:
        return [other[1], re.sub("os?$|us$", "", other[1]) + (other[2] or other[3])]  # amigo/a, profesor/a
    return [word] if _WHOLE.search(word) or word == "and/or" else _cut(word, _SLASH) or [word]


def _varies_one_word(words: Sequence[str]) -> bool:
    return all(word.lower() in LEADS for word in words) or _are_alike(words[0], words[1])


def _are_alike(first: str, second: str) -> bool:
    return Indel.normalized_similarity(first, second) >= _ALIKE


def _is_remark(part: str) -> bool:
    """Such as the plural's ending in "der Tisch, -e", or a line that begins "Example:"."""
    return bool(_NO_MEANING.fullmatch(part) or _BRACKETED.fullmatch(part))


def _is_optional(before: str, bracket: str, after: str) -> bool:
    """A note is, and so is a part of a word, as in "colo(u)r". Those of "f(x)" and "Ca(OH)2" are not."""
    word = re.split(r"\W", before)[-1] + re.split(r"\W", after)[0]
    inside = bracket[1:-1]
    if not word or not word.isascii() or " " in inside:
        return True
    return len(word) > 2 and word.isalpha() and inside.islower() and inside not in ("x", "y", "z")
