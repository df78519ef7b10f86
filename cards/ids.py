"""Item ids: what stays the same when an item's text is corrected."""

import hashlib
import re
import unicodedata

# The letter keeps a spreadsheet from reading a number. At 40 bits, one full deck in 5,000 has a clash.
_DIGITS = 10
ID_LENGTH = 1 + _DIGITS
# Not `id`, which people's own tables have and renumber.
ID_COLUMN = "melil_id"
_ID = re.compile(rf"i[0-9a-f]{{{_DIGITS}}}")


def id_from(text: str) -> str:
    """Stored decks leave out an id that this gives from the prompt, so it must never change."""
    encoded = unicodedata.normalize("NFC", text).encode(errors="surrogatepass")
    return "i" + hashlib.sha256(encoded).hexdigest()[:_DIGITS]


def declared_id(key: str) -> str:
    """From a file: one of Melil's ids, or any other lasting key, such as Anki's guid."""
    if _ID.fullmatch(key.lower()):
        return key.lower()
    return id_from(f"\0{key}") if key else ""


def note_id(guid: str, asked_field: int, part: str = "") -> str:
    """Of one of an Anki note's items. Asking a note from another of its fields makes other items."""
    return declared_id(f"{guid} {asked_field} {part}") if guid else ""


def free_id(prompt: str, taken: set[str]) -> str:
    """The prompt's own id, unless another item has it. It is added to `taken`."""
    found = id_from(prompt)
    while found in taken:
        found = id_from(found)
    taken.add(found)
    return found
