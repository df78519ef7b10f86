"""The pages of each kind of block."""

from collections.abc import Collection, Mapping
from typing import ClassVar

from cards import policies
from cards.blocks.parts import BY_ITEM, ORDERS, Block, Selection
from cards.blocks.past import RELATIVE
from cards.errors import InputError
from cards.settings import read
from studies.design import arranging, references
from studies.pages.part_forms import Need
from studies.pages.parts import PartSection
from studies.pages.sections import Document

_SELECTING = ("items", "past", "past_in")
_CRITERION = ("rounds", "until", "drop_after", "in_a_row", "count_from", "at_cap")
_NEEDS = {
    "past_in": Need("past"),
    "in_a_row": Need("until drop_after"),
    "count_from": Need("until drop_after"),
    "at_cap": Need("until"),
}


class SelectionSection(PartSection):
    title, needs = "Further items", _NEEDS
    schema: ClassVar[type] = Selection
    about = "The block also takes these items, beside those that its own filter gives."
    common: tuple[str, ...] = (*_SELECTING, "sample")

    def choices(self) -> dict[str, Mapping[str, str]]:
        scopes = {each: each.replace("_", " ").replace("last", "the last").capitalize() for each in RELATIVE}
        own = self.holder.lineage[:1] if self.holder else []
        for part in self.outline.parts("visits", "blocks"):
            path = references.path_of(part)
            is_near = part.key == "blocks" and part.lineage[:1] == own
            scopes[path.partition(".")[2] if is_near else path] = f"The {arranging.NOUNS[part.key]} {path}"
        return {"past_in": self.among("past_in", scopes, "All that came before")}


class BlockSection(SelectionSection):
    title, schema, list_key, by_item = "Block {name}", Block, "blocks", BY_ITEM
    needs = _NEEDS | {"by": Need("order", "sorted alternating")}
    specimen: ClassVar[Document]  # of its kind
    orders: ClassVar[Collection[str]] = ()

    @property
    def only(self) -> Collection[str]:
        in_use = read(Block, {"name": "any", **self.specimen}).settings_in_use
        return in_use if self.orders else in_use - {"order"}

    @property
    def _trials(self) -> list[str]:
        return [each.name for each in self.outline.root.lists["trials"]]

    def choices(self) -> dict[str, Mapping[str, str]]:
        return super().choices() | {
            "trial": self.among("trial", self._trials, "The policy chooses" * (self.key == "policy")),
            "first_trial": self.among("first_trial", self._trials, "The same"),
            "order": self.among("order", {each: ORDERS[each] for each in self.orders}),
            "by": self.among("by", list(self.offers.columns), "None"),
            "policy": self.among("policy", policies.names(), "The condition’s"),
        }


class CardsSection(BlockSection):
    about = "One trial, run over some of the items."
    specimen, orders = {"trial": "any"}, ("", "shuffled", "fixed", "listed", "sorted", "alternating")
    common = ("name", "trial", "role", *_SELECTING, "order", "by", *_CRITERION)

    @property
    def start(self) -> Document:
        return {"trial": next(iter(self._trials), "")}


class GroupSection(BlockSection):
    about = "It chooses items, and runs the blocks inside it over them, round after round."
    specimen = {"blocks": [{"name": "any", "trial": "any"}]}
    orders = [each for each in ORDERS if each != "policy"]
    common = ("name", "role", *_SELECTING, "order", "by", *_CRITERION)

    @property
    def start(self) -> Document:
        return {"blocks": [{"name": each, "trial": each} for each in self._trials[:1]]}


class PolicySection(BlockSection):
    about = "A card policy chooses each item from the answers so far. Its settings are the condition’s."
    specimen = {"order": "policy"}
    common = ("name", "policy", "cap", "trial", *_SELECTING)

    @property
    def start(self) -> Document:
        return dict(self.specimen)


class PageSection(BlockSection):
    about = "A lesson, a pause or a filler. You can add questions to it in the outline."
    specimen = {"text": "any"}
    common = ("name", "text", "seconds")

    def values(self) -> Document:
        values = super().values()
        if not (values["text"] or (self.part and self.part.lists["questions"])):
            raise InputError("A page needs its text, unless it has questions.")
        return values
