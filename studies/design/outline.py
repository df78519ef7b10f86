"""A design as a tree that can be rearranged. Each part has an id that lasts through renames and moves."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any

from cards.errors import InputError
from cards.settings import Place, check_distinct
from studies.schema import Design

ROOT = "design"
# The lists of parts that each kind of part holds, by the key of the list that it is in itself.
LISTS = {
    ROOT: ("conditions", "within", "trials", "visits", "screening", "closing"),
    "visits": ("blocks",),
    "blocks": ("also", "questions", "blocks"),
    "trials": ("steps",),
}
_STEM = 35  # letters of a name that leave room for a number after it


@dataclass(eq=False)
class Part:
    """A visit, block, trial or the like.

    Attributes:
        key: Of the list that holds it, as in a design file.
        settings: Its own, with its name.
        parent: None for the design itself, and for a part that is in no outline.
        id: Empty until the outline is saved.
        lists: The parts that it holds.
    """

    key: str
    settings: dict[str, Any]
    parent: "Part | None" = None
    id: str = ""
    lists: dict[str, list["Part"]] = field(default_factory=dict)

    @classmethod
    def read(cls, key: str, table: Mapping[str, Any], parent: "Part | None" = None) -> "Part":
        part = cls(key, dict(table), parent)
        for inner in LISTS.get(key, ()):
            given = part.settings.pop(inner, ())
            if isinstance(given, Mapping):  # a file has its trials by name
                given = [{"name": name, **given[name]} for name in sorted(given)]
            part.lists[inner] = [cls.read(inner, each, part) for each in given]
        return part

    @property
    def table(self) -> dict[str, Any]:
        """The reverse of `read`."""
        lists: dict[str, Any] = {key: [each.table for each in parts] for key, parts in self.lists.items()}
        if "trials" in lists:
            check_distinct("trials", (each["name"] for each in lists["trials"]))
            lists["trials"] = {each.pop("name"): each for each in lists["trials"]}
        return self.settings | lists

    @property
    def name(self) -> str:
        return self.settings.get("name", "")

    @property
    def siblings(self) -> list["Part"]:
        return self.parent.lists[self.key] if self.parent else [self]

    @property
    def lineage(self) -> list["Part"]:
        """From the outermost part down to this one."""
        return [*self.parent.lineage, self] if self.parent else []

    @property
    def place(self) -> Place:
        """As a fault gives it."""
        if not self.parent:
            return ()
        return (
            *self.parent.place,
            self.key,
            self.name if self.key == "trials" else self.siblings.index(self),
        )

    @property
    def address(self) -> str:
        return "/".join(f"{each.key}/{each.name or each.siblings.index(each)}" for each in self.lineage)

    def walk(self) -> Iterator["Part"]:
        yield self
        for parts in self.lists.values():
            for part in parts:
                yield from part.walk()

    def free_name(self, key: str, name: str) -> str:
        """For one more in that list of its own."""
        taken = {each.name.casefold() for each in self.lists[key]}
        numbered = (f"{name[:_STEM]}_{number}" for number in count(2))
        return next(each for each in chain([name], numbered) if each.casefold() not in taken)

    def add(self, part: "Part", index: int | None = None) -> None:
        part.parent, parts = self, self.lists[part.key]
        parts.insert(len(parts) if index is None else index, part)


class Outline:
    """The parts of a design.

    Attributes:
        root: The design itself, whose settings are all that is in no list of parts.
    """

    def __init__(self, design: Design, ids: Mapping[str, str], edition: int) -> None:
        """`ids` is by address. Other parts get ids that no earlier `edition` has given out."""
        self.root = Part.read(ROOT, design.to_document())
        for part in self.root.walk():
            part.id = ids.get(part.address, "")
        self._edition = edition
        self.ids()

    def ids(self) -> dict[str, str]:
        """By address, once every new part has one."""
        found = {part.address: part for part in self.root.walk()}
        taken = {part.id for part in found.values()}
        for address, part in found.items():
            if not part.id:
                fresh = (_id(f"{self._edition}:{address}:{attempt}") for attempt in count())
                part.id = next(each for each in fresh if each not in taken)
        return {address: part.id for address, part in found.items()}

    def parts(self, *keys: str) -> list[Part]:
        return [part for part in self.root.walk() if part.key in keys]

    def find(self, id: str) -> Part | None:
        return next((part for part in self.root.walk() if part.id == id), None)

    def get(self, id: str) -> Part:
        if (part := self.find(id)) is None:
            raise InputError("That part of the design has been removed since this page was opened.")
        return part

    def at(self, place: Place) -> Part:
        """The innermost part on the way there."""
        part = self.root
        for key, step in zip(place[::2], place[1::2], strict=False):
            inner = enumerate(part.lists.get(str(key), ()))
            if (found := next((each for index, each in inner if step in (index, each.name)), None)) is None:
                break
            part = found
        return part


def _id(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()[:10]
