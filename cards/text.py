"""Comparing what people type, and the cell conventions that Melil's CSV formats share."""

import re
import unicodedata
from collections.abc import Iterable

# No database stores a NUL or half a surrogate pair as text.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Spreadsheets rewrite true and false in their user's language, and people tick a column with an x.
_TRUE = "true t yes y on x 1 1.0 wahr vrai verdadero verdadeiro vero waar"
_FALSE = "false f no n off 0 0.0 falsch faux falso onwaar"
_TRUTHS = dict.fromkeys(_TRUE.split(), True) | dict.fromkeys(_FALSE.split(), False)
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘ʼ`´′", "'"))
# Soft hyphen, zero-width space, direction marks and the byte-order mark: pasted along, never seen.
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_PIECE = re.compile(r"\\([\\|])|(\|)|([^\\|]+|\\)")
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r\n])")


def normalise(text: str) -> str:
    """The form in which answers are compared: case, spacing, Unicode form and apostrophes forgiven."""
    plain = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES).translate(_INVISIBLE))
    return " ".join(unicodedata.normalize("NFKC", plain.casefold()).split())


def without_accents(text: str) -> str:
    """Drop the accents of Latin, Greek and Cyrillic. The marks of other scripts make other words."""
    letters = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c <= "\u036f"))


def truth(word: str) -> bool | None:
    """None for a word that says neither true nor false."""
    return _TRUTHS.get(word.strip().lower())


def join_cell(parts: Iterable[str]) -> str:
    return "|".join(part.replace("\\", "\\\\").replace("|", "\\|") for part in parts)


def split_cell(cell: str) -> list[str]:
    if not cell:
        return []
    if "\\" not in cell:
        return cell.split("|")
    parts = [""]
    for escaped, bar, plain in _PIECE.findall(cell):
        if bar:
            parts.append("")
        else:
            parts[-1] += escaped or plain
    return parts


def shield(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. `unshield` undoes it exactly."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unshield(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
