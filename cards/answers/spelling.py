"""Which spellings are the same to a reader, though keyboards give different characters for them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from cards.answers.languages import base_code

_TURKIC_SHARE = 0.1  # of answers with a letter such as the dotless i; chosen by judgement
_TURKIC_CAPITALS = str.maketrans("Iİ", "ıi")
_INVISIBLE = "\u00ad\u200b\u200d\u200e\u200f\u061c\u2060\u2066\u2067\u2068\u2069\ufe0f\ufeff"
_TATWEEL, _HALF_SPACE = "\u0640", "\u200c"
# Before NFKC, which would turn some of these into a space and an accent.
_MARKS = str.maketrans(
    dict.fromkeys("’‘‛ʼʻʽʾʿʹ`´′׳ꞌ", "'")
    | dict.fromkeys("‐‑‒–—―−־", "-")
    | dict.fromkeys("“”„‟″״", '"')
    | dict.fromkeys(_INVISIBLE + _TATWEEL, "")
)
_LETTERS = str.maketrans(
    dict(zip("şţðǝكيہۀӏ⁄×ς", "șțđəکیههi/*σ", strict=True))
    | {"ß": "ss"}  # case folding would do these two, but also make a letter of a subscript iota
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}
)
_AS_CYRILLIC = str.maketrans("aceiopxyëï", "асеіорхуёї")
_CYRILLIC_WORD = re.compile(r"\b(?=\w*[а-яё])\w*[aceiopxyëï]\w*")
_STRESS = re.compile("(?<=[аеёиоуыэюяіїєъ])[\u0300\u0301]")
# A raised letter is a power only by itself: those of 2ⁿᵈ are typed on the line.
_RAISED = re.compile("(?:[⁰¹²³⁴-⁹⁺⁻⁽⁾]|(?<![ⁿʰ-ˤᴬ-ᶿ])[ⁿˣʸᵏᵗ](?![ⁿʰ-ˤᴬ-ᶿ]))+")
_BRACED_POWER = re.compile(r"\^[({]([^(){}]*)[)}]")
_PLAIN_ON_THE_LINE = re.compile(r"\^(?=\d*[+-](?![\w(]))|_(?=\d)")  # Ca2+ and H2O
_FORMULA = re.compile(r"[=+*^<>{}\\_]|^[\W\d]*$")
_FORMULA_SPACE = re.compile(r"(?<!\w) | (?!\w)|(?<=\w)\.$")
# Of the scripts from Armenian to Khmer, but for the signs in Arabic numbers.
_STOPS = "".join(
    c for c in map(chr, range(0x530, 0x2000)) if unicodedata.category(c) == "Po" and c not in "٪٫٬"
)
_PUNCTUATION = re.compile(rf"(?<!\d)[.,:]|[.,:](?!\d)|[!?¿¡;\"«»‹›‚~〜。、·・「」『』《》{_STOPS}]")
_UNSPOKEN = str.maketrans("", "", "()[]【】|՛՜՞")  # Armenian puts these inside a word
_JOINER = re.compile(rf"-(?!\d)|(?<=\w)-|{_HALF_SPACE}")
_INITIALS = re.compile(r"(?<=\b[^\W\d])\.(?=[^\W\d]\b)")  # U.S.A.
_THIRD_TONE = frozenset("ǎǐǒǔǚ")  # of pinyin
_CONTRACTION = re.compile(
    r"\b(can|won)'t\b|n't\b|(?<=[a-z])'(?:m|re|ll|ve)\b|\b(s?he|it|that|t?here|what|where|who|how)'s\b"
)
_IN_FULL = {"can't": "cannot", "won't": "will not", "n't": " not"}
_IN_FULL |= {"'m": " am", "'re": " are", "'ll": " will", "'ve": " have"}
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Chinese characters
_NEEDLESS_SPACE = re.compile(rf"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])|(?<=\d) (?=[^\d-])")
_WORD = re.compile(r"[^\W_]+")
# Accents, then Hebrew points, then Arabic and Syriac vowel signs. Other scripts' marks make other words.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0730-\u074a]")
_LIGATURES = {"æ": "ae", "œ": "oe", "þ": "th", "ŋ": "n", "ٱ": "ا", "ئ": "ی"}
_WITH_STROKE = re.compile(r"LATIN SMALL LETTER ([A-Z]) WITH ")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def uncontracted(text: str) -> str:
    """In small letters with its English contractions written out, or as it is if it has none."""
    plain = text.translate(_MARKS).lower()
    full, count = _CONTRACTION.subn(lambda short: _IN_FULL.get(short[0]) or f"{short[2]} is", plain)
    return full if count else text


def is_formula(text: str) -> bool:
    """Mathematics or code, whose commas and brackets are part of it."""
    return bool(_FORMULA.search(text))


class Spelling:
    """The rules of one deck's language.

    Attributes:
        code: The language, or nothing.
        is_turkic: Whether the dotted and the dotless i are two letters, each with its capital.
        is_chinese: Whether spaces between syllables are a matter of taste, as in pinyin.
    """

    def __init__(self, language: str, answers: Sequence[str]) -> None:
        self.code = base_code(language)
        telling = sum(not set("ıİğ").isdisjoint(answer) for answer in answers)
        self.is_turkic = self.code in ("tr", "az") if self.code else telling > _TURKIC_SHARE * len(answers)
        self.is_chinese = self.code == "zh" or any(not _THIRD_TONE.isdisjoint(each) for each in answers)

    def lower(self, text: str) -> str:
        """Unlike case folding, it keeps ß apart from ss."""
        return (text.translate(_TURKIC_CAPITALS) if self.is_turkic else text.replace("İ", "i")).lower()

    def letters(self, text: str) -> str:
        """One character for each set that look alike. A power is written with ^."""
        if not text.isascii():
            text = _RAISED.sub(lambda power: f"^{power[0]}", text.translate(_MARKS))
            text = unicodedata.normalize("NFKC", text).replace("−", "-")
        text = self.lower(text).replace("`", "'")
        if not text.isascii():
            text = unicodedata.normalize("NFC", text).translate(_LETTERS)
            text = _STRESS.sub("", _CYRILLIC_WORD.sub(lambda word: word[0].translate(_AS_CYRILLIC), text))
            text = text.replace("ѐ", "е").replace("ѝ", "и")
            if self.code in ("", "ru"):
                text = text.replace("ё", "е")
            if self.code != "ar":
                text = text.replace("ى", "ی")
        return _PLAIN_ON_THE_LINE.sub("", _BRACED_POWER.sub(r"^\1", text))

    def keys(self, text: str) -> set[str]:
        """Two texts that share one are spelled alike. A hyphen may be typed as a space, or left out."""
        text = " ".join(self.letters(text).split())
        if is_formula(text):
            return {_FORMULA_SPACE.sub("", text)}
        text = _PUNCTUATION.sub(" ", _INITIALS.sub("-", text.translate(_UNSPOKEN)))
        if self.is_chinese:
            text = "-".join(text.split())
        return {_NEEDLESS_SPACE.sub("", " ".join(_JOINER.sub(gap, text).split())) for gap in (" ", "")}

    def words(self, text: str) -> list[str]:
        """So coarse that texts which could pass for each other have the same."""
        return _WORD.findall(unaccented(self.letters(text)))


def unaccented(key: str) -> str:
    return key if key.isascii() else "".join(map(_bare_letter, key))


@cache
def _bare_letter(letter: str) -> str:
    if letter in _LIGATURES:
        return _LIGATURES[letter]
    name = unicodedata.name(letter, "")
    if name.startswith("CYRILLIC"):  # й, ї and ў are letters of their own
        return "е" if letter == "ё" else letter
    if stroked := _WITH_STROKE.match(name):
        return stroked[1].lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", letter))
    return _LIGATURES.get(bare, unicodedata.normalize("NFC", bare))
