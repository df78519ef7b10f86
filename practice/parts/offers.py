"""The parts that a deck has. One pass over each column finds them all, with their items."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from cards.blocks.filters import PLACE
from cards.blocks.relations import FORM, HAS, IS, LEVEL, LISTS, MEAN, RELATIONS, UNDER, meaning_label
from cards.deck import Deck
from cards.grammar import OTHER, analyse
from cards.importing.anki.own import LABELS, SUBDECK, TITLE_JOINT
from cards.item import DETAILS
from cards.settings import LONGEST_LINE
from cards.text import UNSTORABLE
from practice.parts.part import Part

# All these were chosen by judgement.
MOST_IN_A_SELECT = 200  # of one group
_FEWEST_ITEMS = 2
_ITEMS_PER_VALUE = 3  # on average, in a column that sorts items and does not describe each
_LONGEST_VALUE = 60
_RANGES = ((500, 20), (2500, 50))  # up to so many items, so many in a range
_WIDEST_RANGE = 100

_TAG_COLUMNS = (LABELS, "topics")  # the importer's names for Anki's tags, and for a plain list's
_GRAMMAR = {"tense": "Tenses", "mood": "Tenses", "tense and mood": "Tenses", "case": "Cases", FORM: "Forms"}
_GRAMMAR |= {"person": "Persons", "person and number": "Persons"}
IN_ORDER = "In order"
_OTHER_GRAMMAR, _WORDS, _TAGS = "Other grammar", "Words", "Tags"
_ORDER = ("Subdecks", "Tenses", "Cases", _WORDS, "Persons", _OTHER_GRAMMAR, "Forms", _TAGS)


class Offer(NamedTuple):
    """A part, and the items that it now has. A deck may have thousands, so `part` is made when asked for."""

    key: str
    value: str
    label: str
    positions: tuple[int, ...]

    @property
    def part(self) -> Part:
        return Part({self.key: self.value}, self.label)

    @property
    def size(self) -> int:
        return len(self.positions)


class OfferGroup(NamedTuple):
    """Such as "Tenses". `left_out` counts the smaller ones that did not fit."""

    name: str
    offers: list[Offer]
    left_out: int = 0

    def largest(self, most: int) -> "OfferGroup":
        """In the order that they had."""
        by_size = sorted(range(len(self.offers)), key=lambda index: -self.offers[index].size)
        kept = [self.offers[index] for index in sorted(by_size[:most])]
        return OfferGroup(self.name, kept, len(self.offers) - len(kept))


def offered(deck: Deck, most: int = MOST_IN_A_SELECT) -> list[OfferGroup]:
    """With up to `most` in a group. None of them is the whole deck."""
    return [group.largest(most) for group in all_offered(deck)]


@lru_cache(maxsize=16)
def all_offered(deck: Deck) -> tuple[OfferGroup, ...]:
    groups: dict[str, list[Offer]] = {name: [] for name in _ORDER}
    for name, offer in (*_grammar(deck), *_words(deck), *_columns(deck), *_ranges(deck)):
        if offer.size < len(deck.training) and _can_be_stored(offer.value + offer.key):
            groups.setdefault(name, []).append(offer)
    return tuple(OfferGroup(name, offers) for name, offers in groups.items() if offers)


def _can_be_stored(text: str) -> bool:
    return len(text) <= LONGEST_LINE and not UNSTORABLE.search(text)


def _offers(deck: Deck, column: str, relation: str, label: Callable[[str], str]) -> list[Offer]:
    found, values_of = defaultdict[str, list[int]](list), cache(RELATIONS[relation])
    for item in deck.training:
        for value in dict.fromkeys(values_of(deck.items[item].cell(column).text)):
            found[value].append(item)
    return [
        Offer(f"{column} {relation}", value, label(value), tuple(items))
        for value, items in found.items()
        if value and len(items) >= _FEWEST_ITEMS
    ]


def _grammar(deck: Deck) -> Iterator[tuple[str, Offer]]:
    if "tags" not in deck.columns:
        return
    offers = _offers(deck, "tags", MEAN, meaning_label)
    dimensions = [offer.value.partition(": ")[0] for offer in offers]
    place = {each: (each == FORM, " and " in each, dimensions.index(each)) for each in set(dimensions)}
    taken = set[tuple[int, ...]]()  # the same items get one name, the shortest
    for dimension, offer in sorted(zip(dimensions, offers, strict=True), key=lambda pair: place[pair[0]]):
        if offer.positions not in taken and (dimension != FORM or "lemma" in deck.columns):
            taken.add(offer.positions)
            yield _GRAMMAR.get(dimension, _OTHER_GRAMMAR), offer
    unknown = (offer for offer in _offers(deck, "tags", LISTS, str) if OTHER in analyse([offer.value]))
    yield from ((_TAGS, offer) for offer in _sorted(list(unknown)))


def _words(deck: Deck) -> Iterator[tuple[str, Offer]]:
    if "lemma" in deck.columns:
        yield from ((_WORDS, offer) for offer in _offers(deck, "lemma", IS, str))


def _columns(deck: Deck) -> Iterator[tuple[str, Offer]]:
    for column in deck.columns:
        if column in ("prompt", "answer", *DETAILS):
            continue
        cells = Counter(cell for item in deck.training if (cell := deck.items[item].cell(column)).text)
        texts = [cell.text for cell in cells]
        if column.casefold() in _TAG_COLUMNS:
            yield from ((_TAGS, offer) for offer in _sorted(_tags(deck, column, texts)))
        elif column.casefold() in (SUBDECK, "deck"):
            yield from (("Subdecks", offer) for offer in _sorted(_offers(deck, column, UNDER, _path)))
        elif _ITEMS_PER_VALUE * len(cells) <= cells.total() and all(
            cell.medium == "text" and len(cell.text) <= _LONGEST_VALUE for cell in cells
        ):
            yield from _values(deck, column)


def _values(deck: Deck, column: str) -> Iterator[tuple[str, Offer]]:
    name = column[0].upper() + column[1:].replace("_", " ")

    def label(value: str) -> str:
        if value.casefold().startswith(name.casefold()):
            return value
        return f"{name} {value}" if value[:1].isdecimal() and not name[-1].isdecimal() else f"{name}: {value}"

    return ((name, offer) for offer in _sorted(_offers(deck, column, IS, label)))


def _tags(deck: Deck, column: str, texts: list[str]) -> list[Offer]:
    """Anki puts spaces between tags. Another file may list them, or give each item one of several words."""
    words = Counter(word for text in texts for word in set(text.split()))
    if column != LABELS and any(re.search("[;,]", text) for text in texts):
        return _offers(deck, column, LISTS, str)
    if column != LABELS and max(words.values(), default=0) < 2 and not any(LEVEL in each for each in words):
        return _offers(deck, column, IS, str)
    spelling = {path.casefold(): path for word in words for path in RELATIONS[UNDER](word)}
    return _offers(deck, column, HAS, lambda value: _path(spelling.get(value, value)))


def _path(value: str) -> str:
    """Anki allows no space in a tag, so people write _."""
    return value.replace(LEVEL, TITLE_JOINT).replace("_", " ")


def _sorted(offers: list[Offer]) -> list[Offer]:
    """Lesson 2 comes before lesson 10."""

    def key(offer: Offer) -> list[str]:
        pieces = re.split(r"(\d+)", offer.label.casefold())
        return [piece.zfill(12) if piece.isdecimal() else piece for piece in pieces]

    return sorted(offers, key=key)


def _ranges(deck: Deck) -> Iterator[tuple[str, Offer]]:
    if "tags" in deck.columns and "lemma" in deck.columns:
        return  # it would cut through the words
    listed = list(deck.position_of.values())
    width = next((width for most, width in _RANGES if len(listed) <= most), _WIDEST_RANGE)
    for start in range(0, len(listed), width):
        items = listed[start : start + width]
        part = Part.of_range(start + 1, start + len(items))
        if positions := tuple(sorted({item for item in items if not deck.items[item].quiz})):
            yield IN_ORDER, Offer(PLACE, part.items[PLACE], part.label, positions)
