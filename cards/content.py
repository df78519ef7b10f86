"""A deck as the JSON that a stored version holds: whole, or as its changes from the version before.

`items` lists records, each an item, and runs, each the [start, stop] of items kept from the version before.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cards.cells import Cell
from cards.deck import Deck
from cards.errors import InputError
from cards.ids import id_from
from cards.item import Item

FORMAT = 3  # 1 had no ids and no runs, and 2 only text
SETTINGS = ("title", "prompt_language", "answer_language", "forgive_accents", "with_prompt", "after_answer")
# As in Mercurial's revlog, a version is stored whole once reading its chain would cost twice as much.
_LONGEST_CHAIN = 1000  # versions; chosen by judgement
_IDS = ("id", "known_as")

Content = dict[str, Any]


class Chain(NamedTuple):
    """The stored versions that must be read to load one.

    Attributes:
        length: How many they are, with that one.
        bytes: The size of their contents.
    """

    length: int
    bytes: int


def to_content(deck: Deck) -> Content:
    return {"format": FORMAT, "settings": _settings(deck), "items": list(map(_record, deck.items))}


def next_content(deck: Deck, before: Deck | None, chain: Chain) -> tuple[Content, int]:
    """What to store after `before`, whose chain is given, and the length of the new chain."""
    whole = to_content(deck)
    if before and chain.length < _LONGEST_CHAIN:
        changes = whole | {"items": _changes(before, deck)}
        if chain.bytes + size_of(changes) <= 2 * size_of(whole):
            return changes, chain.length + 1
    return whole, 1


def from_content(*chain: Content) -> Deck:
    """The last of these versions. The first is whole."""
    records: list[dict[str, Any]] = []
    for content in chain:
        if content["format"] > FORMAT:
            raise InputError("This deck was stored by a newer Melil. Upgrade to use it.")
        before, records = records, []
        for entry in content["items"]:
            records += before[slice(*entry)] if isinstance(entry, list) else [entry]
    settings = chain[-1]["settings"]
    lists = {name: tuple(value) for name, value in settings.items() if isinstance(value, list)}
    return Deck(tuple(map(_item, records)), **settings | lists)


def recorded_items(contents: Iterable[Content]) -> Iterator[Item]:
    """Every item that these versions wrote out."""
    return (_item(entry) for content in contents for entry in content["items"] if isinstance(entry, dict))


def size_of(content: Content) -> int:
    return len(json.dumps(content, ensure_ascii=False).encode(errors="surrogatepass"))


def checksum(content: Content) -> str:
    """Of a whole version's text, without its ids. Logs name a version by it, so it stays as in format 1."""
    items = [{name: value for name, value in item.items() if name not in _IDS} for item in content["items"]]
    return _digest({"format": 1, "settings": content["settings"], "items": items})


def fingerprint(text_checksum: str, deck: Deck) -> str:
    """Of the text and the ids: equal only for versions that load as the same deck."""
    return _digest([text_checksum, [(item.id, item.known_as) for item in deck.items]])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _settings(deck: Deck) -> dict[str, Any]:
    return {name: value for name in SETTINGS if (value := getattr(deck, name))}


def _record(item: Item) -> dict[str, Any]:
    """Empty fields are left out, so that a field added later changes no checksum."""
    record = {field: value for field, value in vars(item).items() if value}
    if item.id == id_from(item.prompt):
        del record["id"]
    return record


def _item(record: dict[str, Any]) -> Item:
    lists = {
        "answers": tuple(record["answers"]),
        "tags": tuple(record.get("tags", ())),
        "columns": tuple((name, Cell(*cell)) for name, cell in record.get("columns", ())),
    }
    return Item(**record | lists | {"id": record.get("id") or id_from(record["prompt"])})


def _changes(before: Deck, deck: Deck) -> list[Any]:
    entries: list[Any] = []
    for item in deck.items:
        place = before.position_of.get(item.id)
        if place is None or vars(before.items[place]) != vars(item):
            entries.append(_record(item))
        elif entries and isinstance(entries[-1], list) and entries[-1][1] == place:
            entries[-1][1] += 1
        else:
            entries.append([place, place + 1])
    return entries
