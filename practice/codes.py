"""Codes that are read off a board or a screen, and typed on a phone.

They come in groups of three capitals, so that none looks like a participant's key, which has two groups of
four small letters and digits.
"""

import secrets
import unicodedata

# No digits, which need another keyboard. No vowels, so no words. None of G, L, Q and V, which in handwriting
# pass for C, I, O and U.
LETTERS = "BCDFHJKMNPRSTWXZ"
CLASS_CODE_LENGTH = 9  # 36 bits, which is enough only because wrong guesses are limited
PASSWORD_CODE_LENGTH = 12
_MISREAD = str.maketrans("258", "ZSB")


def new_code(length: int) -> str:
    return "".join(secrets.choice(LETTERS) for _ in range(length))


def new_class_code() -> str:
    return new_code(CLASS_CODE_LENGTH)


def grouped(code: str) -> str:
    return "-".join(code[start : start + 3] for start in range(0, len(code), 3))


def tidied(typed: str) -> str:
    """As it is stored, whatever the case, the spaces and dashes, or the keyboard's width."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed))).upper().translate(_MISREAD)
