"""The language of a side, from its heading or its letters, and columns that only say how it sounds."""

import re
from collections.abc import Sequence

from anyascii import anyascii
from django.conf.locale import LANG_INFO
from rapidfuzz.fuzz import ratio

from cards.importing import grammar
from cards.text import normalise, without_accents

_OTHER_NAMES = {
    "en": "englisch ingles anglais inglese engels engelsk engelska englanti ingilizce anglicky angol"
    " англиискии angielski 英語 英语 英文 영어",
    "de": "aleman allemand tedesco duits tyska niemiecki немецкии",
    "es": "spanisch espagnol spagnolo castellano",
    "fr": "franzosisch frances francese frans",
    "it": "italienisch italien",
    "la": "latin latein lateinisch",
    "pt": "portugues",
    "ru": "russisch",
    "sw": "swahili",
    "zh": "chinese mandarin 中文",
}
_DJANGOS = {code: info for code, info in LANG_INFO.items() if "name" in info and "-" not in code}
NAME_OF = {code: info["name"] for code, info in _DJANGOS.items()} | {"la": "Latin", "zh": "Chinese"}
CODE_OF = {
    " ".join(grammar.words(name)): code
    for code, info in _DJANGOS.items()
    for name in (info["name"], info["name_local"])
} | {name: code for code, names in _OTHER_NAMES.items() for name in names.split()}
ENGLISH = {name for name, code in CODE_OF.items() if code == "en"}

_KANA = "[\u3041-\u30ff]"
_HAN = "[\u3400-\u9fff]"
_NOT_LATIN = "[\u0370-\u1dff\u3041-\ud7af]"
# What one language alone writes, and in what share of a side's cells. The shares were chosen by judgement.
_SCRIPTS = [
    ("ja", _KANA, 0.15),
    ("ko", "[가-힣]", 0.5),
    ("el", "[ά-ώ]{3}", 0.5),
    ("he", "[א-ת]", 0.5),
    ("th", "[ก-ฮ]", 0.5),
    ("hy", "[ա-ֆ]", 0.5),
    ("ka", "[ა-ჰ]", 0.5),
    ("ta", "[அ-ஹ]", 0.5),
    ("ur", "[ٹڈڑںے]", 0.05),
    ("fa", "[پچژگکی]", 0.2),
    ("ar", "[ةيك]", 0.2),
    ("", "[ўәғқңөүұ]", 0.05),  # several other languages write the letters of the next two
    ("uk", "[іїє]", 0.1),
    ("ru", "[ыэё]|ть$", 0.1),
]
_ROMAJI = r"(?:[kgsztdnhbpmr]y|[sc]h|ts|[kgszjtdnhfbpmyrw])?+[aeiou]|n|k(?=k)|s(?=s)|t(?=t|ch)|p(?=p)"
_TONED = "[a-z]{1,6}[1-9]"  # a syllable of Jyutping or the like
_PHONETIC = "[ˈˌːɪʊʃʒɡɾʁ\u3105-\u312f]|^/.+/$"  # IPA and zhuyin
_ALIKE = 65  # of 100, between two romanisations of one word; chosen by judgement
_SAMPLE = 300  # cells; chosen by judgement


def of_heading(heading: str) -> str:
    known = CODE_OF | {"kanji": "ja", "kana": "ja", "hanzi": "zh", "simplified": "zh", "hangul": "ko"}
    return next((known[word] for word in grammar.words(heading) if word in known), "")


def of_texts(texts: Sequence[str], readings: Sequence[str] = ()) -> str:
    """Empty where the script leaves it open: the preview asks. Han characters need their `readings`."""
    sample = _sample(texts)
    if is_mostly(_HAN, sample) and is_mostly(_KANA, readings):
        return "ja"
    if is_mostly(_HAN, sample) and _are_transliterated(readings, texts):
        return "zh"
    for code, sign, share in _SCRIPTS if is_mostly(_NOT_LATIN, sample) else ():
        if sum(bool(re.search(sign, text)) for text in sample) >= max(2, share * len(sample)):
            return code
    return ""


def is_reading(cells: Sequence[str], of: Sequence[str]) -> bool:
    """Whether each of these only spells out the word beside it."""
    if is_mostly(_PHONETIC, cells):
        return True
    if is_mostly(f"{_HAN}|{_KANA}", of):  # no table gives the sound of a kanji
        spelled = [without_accents(normalise(text)) for text in _sample(cells) if any(map(str.isalpha, text))]
        fitting = (re.fullmatch(rf"(?:{_TONED}|{_KANA}|{_ROMAJI}|\W)++", text) for text in spelled)
        if sum(map(bool, fitting)) > 0.8 * len(spelled):
            return True
    return is_mostly(_NOT_LATIN, of) and _are_transliterated(cells, of)


def _are_transliterated(cells: Sequence[str], of: Sequence[str]) -> bool:
    def letters(text: str) -> str:
        return re.sub("[^a-z]", "", anyascii(text[:200]).lower())

    pairs = list(filter(all, zip(cells, of, strict=False)))[:_SAMPLE]
    alike = sum(ratio(letters(cell), letters(word)) >= _ALIKE for cell, word in pairs)
    return 2 * alike > len(pairs) and not is_mostly(_NOT_LATIN, cells)


def is_mostly(pattern: str, texts: Sequence[str]) -> bool:
    sample = _sample(texts)
    return 2 * sum(bool(re.search(pattern, text)) for text in sample) > len(sample)


def _sample(texts: Sequence[str]) -> list[str]:
    filled = list(filter(None, texts))
    return [text[:200] for text in filled[:: len(filled) // _SAMPLE + 1]]
