"""What a design has for its forms to offer: columns and their values, and what settings may cite."""

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from itertools import islice

from django import forms

from cards import store
from cards.blocks.citing import as_text
from cards.blocks.sides import OWN_SIDES
from cards.blocks.trials import DIRECTIONS, FEEDBACKS, RESPONSES
from cards.deck import Deck
from cards.questions import number_in
from cards.text import split_cell, truth
from studies.models import Study

MOST_OFFERED = 100  # values of one column; more would not be read
_LONGEST_OFFERED = 60  # characters


class Offers:
    """Of one study's design as it stands."""

    def __init__(self, study: Study) -> None:
        self._study, self._design = study, study.design

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """The factors' and the decks', each with some of its values."""
        dealt = [factor.columns for factor in self._design.within]
        versions = dict.fromkeys(self._study.conditions.values_list("deck_version", flat=True))
        return _merged([*dealt, *(_columns_of(store.load(each)) for each in versions)])

    @cached_property
    def values(self) -> dict[str, list[str]]:
        """The conditions'."""
        conditions = self._design.conditions
        own = [{name: [as_text(value)] for name, value in each.values.items()} for each in conditions]
        return _merged([*own, *({"condition": [each.name]} for each in conditions if len(conditions) > 1)])

    @cached_property
    def sources(self) -> dict[str, tuple[str, list[str]]]:
        """By its cite, the label and the values of each thing that is the same for all of a visit's items."""
        found = {f"{{{name}}}": (f"The condition’s {name}", values) for name, values in self.values.items()}
        if "{condition}" in found:
            found["{condition}"] = ("The condition’s name", self.values["condition"])
        if any(visit.repeat != 1 for visit in self._design.visits):
            found["{number}"] = ("Which time this visit takes place", ["2"])
            found["{previous}"] = ("One less than that", ["2"])
        return found

    @property
    def suggestions(self) -> dict[str, list[tuple[str, str]]]:
        """For a filter on each column: values, and cites with their labels."""
        cites = [(cite, label) for cite, (label, _) in self.sources.items()]
        return {
            name: [*((each, "") for each in values if len(each) <= _LONGEST_OFFERED), *cites]
            for name, values in self.columns.items()
        }

    @property
    def spellings(self) -> dict[str, list[str]]:
        """By a setting's label, what a value must be to stand in for it."""
        listed = {"Direction": DIRECTIONS, "Response": RESPONSES, "Feedback": FEEDBACKS}
        named = {label: list(filter(None, keys)) for label, keys in listed.items()}
        return named | ({"Trial": sorted(self._design.trials)} if self._design.trials else {})

    def citable(self, field: forms.Field, *, by_item: bool, in_turn: bool = False) -> dict[str, str]:
        """The cites whose every value would do in this field, with their labels. `in_turn` allows lists."""
        sources = dict(self.sources)
        for name, values in self.columns.items() if by_item else ():
            if name not in (*OWN_SIDES, "quiz", "tags"):
                is_factor = any(each.name == name for each in self._design.within)
                parts = [part for each in values for part in split_cell(each)] if in_turn else values
                sources[f"{{{name}}}"] = (f"The {'factor' if is_factor else 'item’s'} {name}", parts)
        return {
            cite: label
            for cite, (label, values) in sources.items()
            if all(_fits(field, each) for each in values)
        }


def _fits(field: forms.Field, text: str) -> bool:
    if not text:
        return True
    if isinstance(field, forms.ChoiceField):
        return field.valid_value(text) or field.valid_value(text.lower())
    if isinstance(field, forms.BooleanField):
        return truth(text) is not None
    if isinstance(field, forms.IntegerField):
        return (number := number_in(text)) is not None and (
            isinstance(field, forms.FloatField) or not number % 1
        )
    return True


def _merged(tables: Iterable[Mapping[str, Iterable[str]]]) -> dict[str, list[str]]:
    merged: dict[str, dict[str, None]] = {}
    for table in tables:
        for name, values in table.items():
            merged.setdefault(name, {}).update(dict.fromkeys(values))
    return {name: list(values) for name, values in merged.items()}


@lru_cache(maxsize=8)
def _columns_of(deck: Deck) -> dict[str, list[str]]:
    def values(name: str) -> Iterable[str]:
        cells = (item.cell(name).text for item in deck.items)
        return (tag for cell in cells for tag in cell.split(";")) if name == "tags" else cells

    names = [*deck.columns, *["quiz"] * bool(deck.quiz)]
    return {name: list(islice(filter(None, dict.fromkeys(values(name))), MOST_OFFERED)) for name in names}
