"""What an analysis can name in a design: conditions, their values, levels, columns and blocks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from cards.blocks.citing import as_text, is_cite
from cards.blocks.filters import ByColumn, fitting
from cards.blocks.parts import PRACTICE, TEST, Block
from cards.deck import Deck
from cards.errors import InputError
from cards.protocol import Protocol
from cards.steps import QUIZ, TRAIN
from studies.analysis.formulas import Mention
from studies.analysis_schema import ACCURACY, ENTROPY, LEVEL, RATING, TIME, TO_CRITERION
from studies.itinerary import Itinerary, Occasion
from studies.schema import Design

# The facts of a card. Those of its item's columns begin with `COLUMN`.
CONDITION, VISIT, PLACE, PHASE, COLUMN = "condition", "visit", "place", "phase", "column:"
# From each fact that matters to the values that it may have.
Selector = dict[str, frozenset[str]]
_JUDGED = {ACCURACY, TIME, TO_CRITERION}
_MEASURES = {"none": set(), "rate": {TIME}, "synonym": _JUDGED | {LEVEL}}
_MOST_LISTED = 12


class Spot(NamedTuple):
    """A block of cards in one condition.

    Attributes:
        facts: Its condition, visit, place (`visit.block`) and phase.
        names: All that it answers to: its own, and those of the blocks and the visit around it.
        measures: Those that its cards can give.
        filters: Those that all of its items pass.
    """

    facts: dict[str, str]
    names: set[str]
    measures: set[str]
    filters: list[ByColumn]

    def can_hold(self, selector: Selector) -> bool:
        for fact, values in selector.items():
            column, held = fact.removeprefix(COLUMN), list(values)
            for wanted in self.filters if fact.startswith(COLUMN) else ():
                held = fitting(held, column, wanted[column]) if column in wanted else held
            if not held or (fact in self.facts and self.facts[fact] not in values):
                return False
        return True


class Vocabulary:
    """`decks` is by the condition's name.

    Attributes:
        spots: Every block of cards but practice.
        values, columns: By name, each condition's value, and all that an item's column can hold.
        scales: The points of each rating, by its trial's name.
    """

    def __init__(self, design: Design, decks: Mapping[str, Deck]) -> None:
        self.design, self.conditions = design, [each.name for each in design.conditions]
        self.spots: list[Spot] = []
        self.values: dict[str, dict[str, str]] = defaultdict(dict)
        self.scales: dict[str, Sequence[str]] = {}
        self._decks = list({id(deck): deck for deck in decks.values()}.values())
        self._dealt = {name: own for factor in design.within for name, own in factor.columns.items()}
        self.columns = list(dict.fromkeys([*self._dealt, *(n for deck in self._decks for n in deck.columns)]))
        for condition in design.conditions:
            for name, value in condition.values.items():
                self.values[name][condition.name] = as_text(value)
            scores_synonyms = Protocol.parse(condition.protocol).policy == "synonyms"
            for occasion in Itinerary(design, condition).occasions:
                self.spots += _spots(condition.name, occasion, scores_synonyms)
                self.scales |= {name: each.scale for name, each in occasion.trials.items() if each.scale}

    @property
    def retests(self) -> list[str]:
        """The optional later visits that only test. Not all who count take them, so each stands apart."""
        phases: dict[str, set[str]] = defaultdict(set)
        for spot in self.spots:
            phases[spot.facts[VISIT]].add(spot.facts[PHASE])
        optional = (each.name for each in self.design.visits[1:] if not each.required)
        return [name for name in optional if phases[name] == {QUIZ}]

    def cards(self, name: str) -> Selector:
        """Of a visit or a block. With no name, the quiz: every test but the `retests`."""
        if not name:
            visits = {each.facts[VISIT] for each in self.spots} - set(self.retests)
            return {PHASE: frozenset([QUIZ]), VISIT: frozenset(visits)}
        if places := frozenset(each.facts[PLACE] for each in self.spots if name.casefold() in each.names):
            return {PLACE: places}
        there = _listed(each.facts[PLACE] for each in self.spots)
        raise InputError(f"There is no block or visit “{name}” with cards that count. There are: {there}.")

    def items(self, wanted: ByColumn) -> Selector:
        selector = {}
        for column, values in wanted.items():
            if column not in self.columns:
                raise InputError(f"There is no column “{column}”. There are: {_listed(self.columns)}.")
            held = self._dealt.get(column) or dict.fromkeys(
                item.cell(column).text for deck in self._decks for item in deck.items
            )
            if values == () or not (passing := fitting(held, column, values)):
                raise InputError(f"No item has such a {column}. That column has: {_listed(held)}.")
            selector[COLUMN + column] = frozenset(passing)
        return selector

    def meaning(self, mention: Mention) -> Selector:
        column, value = mention
        if not column:
            return self._of_name(value)
        if column in self.values:
            own = self.values[column]
            passing = fitting(own.values(), column, value)
            if names := frozenset(name for name, each in own.items() if each in passing):
                return {CONDITION: names}
            raise InputError(f"No condition has such a {column}. They have: {_listed(own.values())}.")
        if column == CONDITION:
            if names := self._conditions_named(value):
                return {CONDITION: names}
            raise InputError(f"There is no condition “{value}”. There are: {_listed(self.conditions)}.")
        is_place = column in ("block", VISIT) and column not in self.columns
        return self.cards(value) if is_place else self.items({column: value})

    def _conditions_named(self, name: str) -> frozenset[str]:
        return frozenset(each for each in self.conditions if each.casefold() == name.casefold())

    def _of_name(self, name: str) -> Selector:
        found = {CONDITION: {CONDITION: names}} if (names := self._conditions_named(name)) else {}
        for factor in self.design.within:
            for level in factor.levels:
                if level.casefold() == name.casefold():
                    found[factor.name] = {COLUMN + factor.name: frozenset([level])}
        if len(found) > 1:
            raise InputError(f"“{name}” is ambiguous. Write {' or '.join(f'{n}={name}' for n in found)}.")
        if found:
            return next(iter(found.values()))
        if any(name.casefold() in each.names for each in self.spots):
            return self.cards(name)
        known = _listed([*self.conditions, *(level for each in self.design.within for level in each.levels)])
        hint = " Put spaces around a minus." if "-" in name else ""
        raise InputError(f"“{name}” is no condition, level or block. There are: {known}.{hint}")


def both(one: Selector, other: Selector) -> Selector:
    return one | other | {fact: one[fact] & other[fact] for fact in one.keys() & other.keys()}


def _listed(names: Iterable[str]) -> str:
    some = list(islice(filter(None, dict.fromkeys(names)), _MOST_LISTED + 1))
    return ", ".join(each[:40] for each in some[:_MOST_LISTED]) + ", …" * (len(some) > _MOST_LISTED) or "none"


def runs(block: Block) -> bool:
    has_items = any(each.when and each.sample != 0 for each in (block, *block.also))
    return block.when and has_items and 0 not in (block.cap, block.rounds, block.times)


def running_blocks(blocks: Sequence[Block], around: tuple[Block, ...] = ()) -> Iterator[tuple[Block, ...]]:
    """Each block that holds no others and is not switched off, after those around it."""
    for block in blocks:
        if runs(block):
            yield from running_blocks(block.blocks, (*around, block)) if block.blocks else [(*around, block)]


def role_of(chain: Sequence[Block]) -> str:
    return next((each.role for each in reversed(chain) if each.role), "")


def _spots(condition: str, occasion: Occasion, scores_synonyms: bool) -> Iterator[Spot]:
    for chain in running_blocks(occasion.visit.blocks):
        block, role, path = chain[-1], role_of(chain), [each.name for each in chain]
        if block.is_page or role == PRACTICE:
            continue
        left_to_policy = _JUDGED | ({LEVEL} if scores_synonyms else set())
        measures = set() if block.trial else set(left_to_policy)
        for name, trial in occasion.trials.items():
            if any(name == each or is_cite(each) for each in (block.trial, block.first_trial)):
                if trial.respond == "auto" or is_cite(trial.respond):
                    measures |= left_to_policy | ({LEVEL} if is_cite(trial.respond) else set())
                else:
                    measures |= _MEASURES.get(trial.respond, _JUDGED if trial.answer else {TIME})
                measures |= {RATING} if trial.rating else set()
                measures |= {ENTROPY} if trial.respond == "choose" else set()
        starts: tuple[list[str], ...] = ([], [occasion.name], [occasion.visit.name])
        names = {".".join(start + path[:end]) for start in starts for end in range(len(path) + 1)}
        place, phase = ".".join([occasion.name, *path]), QUIZ if role == TEST else TRAIN
        yield Spot(
            {CONDITION: condition, VISIT: occasion.name, PLACE: place, PHASE: phase},
            {each.casefold() for each in (*names, *path) if each},
            measures,
            [each.items for each in chain if not (each.also or each.fillers)],
        )
