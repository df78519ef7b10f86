"""The faults that can be read off a design and its deck, whatever anyone answers."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from cards import policies
from cards.blocks.citing import cited, is_cite
from cards.blocks.dealing import Factor
from cards.blocks.filters import ByColumn, Columns, texts
from cards.blocks.parts import BY_ITEM, Block, every_block
from cards.blocks.past import RELATIVE, is_named
from cards.deck import Deck
from cards.errors import InputError
from cards.policies import Setup
from cards.protocol import Protocol
from cards.settings import Place, fields_of
from studies.design.checks import trials, wording
from studies.design.checks.finding import Finding, Located, located, visit_place
from studies.itinerary import Itinerary, Occasion
from studies.schema import Design

_MOST_COMBINATIONS = 64  # of factors' levels that are tried; far above what a study crosses


def findings(design: Design, itinerary: Itinerary, deck: Deck, protocol: Protocol) -> Iterator[Finding]:
    if not itinerary.occasions:
        yield Finding(("visits",), "No visit takes place.")
        return
    if found := list(_of_factors(design.within, deck)):
        yield from found
        return
    dealings = list(islice(_each_level(design.within, deck), _MOST_COMBINATIONS))
    yield from wording.of_study(design)
    before: list[tuple[str, str]] = []
    for number, occasion in enumerate(itinerary.occasions):
        yield from _of_visit(occasion, visit_place(design, occasion), is_first=not number)
        yield from wording.findings(design, occasion, dealings[0])
        before += [(occasion.name, path) for path, _ in every_block(occasion.visit.blocks)]
        for each in located(design, occasion):
            if found := [*_of_cites(each, dealings[0]), *_of_items(each, dealings)]:
                yield from found
                continue
            yield from _of_rules(each, occasion, before)
            yield from _of_policy(each, deck, protocol)
            for columns in () if each.block.is_page else dealings:
                items, fillers = _candidates(each, columns), _fillers(each.block, columns)
                yield from trials.findings(each, occasion.trials, columns, items, fillers, protocol)


def _of_factors(factors: Sequence[Factor], deck: Deck) -> Iterator[Finding]:
    columns = Columns(deck, {})
    for index, factor in enumerate(factors):
        place, title = ("within", index), f"The factor {factor.name}"
        for name in factor.columns:
            if name in columns:
                yield Finding(place, f"{title} makes a column {name}, which the deck has already. Rename it.")
        if lacking := _lacking(filter(None, (factor.by, factor.match, *factor.items)), columns):
            yield Finding(place, f"{title} {lacking}")
            continue
        if mismatch := _mismatch(factor.items, [columns]):
            yield Finding(place, f"{title} {mismatch}")
            continue
        items = columns.matching(range(len(deck.items)), factor.items)
        units = {(factor.by and columns.text(item, factor.by)) or item for item in items}
        crossed = [each for each in factors[: index + 1] if each.items == factor.items]
        if len(units) < (
            needed := len(factor.levels) if factor.by else math.prod(len(f.levels) for f in crossed)
        ):
            dealt = f"values of {factor.by}" if factor.by else "items"
            yield Finding(place, f"{title} needs at least {needed} {dealt} to deal, and has {len(units)}.")


def _each_level(factors: Sequence[Factor], deck: Deck) -> Iterator[Columns]:
    """Any item can be dealt any level, so each combination is tried on all of them."""
    everything = range(len(deck.items))
    dealt_to = [set(Columns(deck, {}).matching(everything, factor.items)) for factor in factors]
    for levels in product(*(range(len(factor.levels)) for factor in factors)):
        yield Columns(
            deck,
            {
                name: [values[level] if item in items else "" for item in everything]
                for factor, level, items in zip(factors, levels, dealt_to, strict=True)
                for name, values in factor.columns.items()
            },
        )


def _of_visit(occasion: Occasion, place: Place, *, is_first: bool) -> Iterator[Finding]:
    visit, title = occasion.visit, f"The visit {occasion.visit.name}"
    if is_first and visit.repeat == 1 and (visit.after_days or visit.since):
        yield Finding((*place, "after_days"), f"{title} comes first, so it can have no delay.")
    elif visit.since and not occasion.since:
        yield Finding(
            (*place, "since"), f"{title} counts its delay from {visit.since}, which is no earlier visit."
        )


def _of_cites(where: Located, columns: Columns) -> Iterator[Finding]:
    block = where.block
    for part in (block, *block.also):
        for name in fields_of(type(part)).keys() - {"text", "notice", "questions", "blocks", "also"}:
            for cite in cited(getattr(part, name)):
                if name not in BY_ITEM or cite not in columns:
                    sources = "condition's value or item's column" if name in BY_ITEM else "condition's value"
                    text = f"{where.title} takes “{name}” from {{{cite}}}, which is no {sources}."
                    yield Finding((*where.place, name), text)


def _of_items(where: Located, dealings: Sequence[Columns]) -> Iterator[Finding]:
    block = where.block
    filters = [
        ("items", block.items),
        ("fillers", block.fillers),
        *(("also", each.items) for each in block.also),
    ]
    if block.by and (lacking := _lacking([block.by], dealings[0])):
        yield Finding((*where.place, "by"), f"{where.title} {lacking}")
    for setting, wanted in filters:
        if lacking := _lacking(wanted, dealings[0]):
            yield Finding((*where.place, setting), f"{where.title} {lacking}")
        elif wanted and not block.is_switched_off and (mismatch := _mismatch(wanted, dealings)):
            yield Finding((*where.place, setting), f"{where.title} {mismatch}")


def _lacking(names: Iterable[str], columns: Columns) -> str:
    known = ", ".join([*columns.deck.columns, *columns.dealt])
    return next(
        (f"names a column {name}, but there are only: {known}." for name in names if name not in columns), ""
    )


def _mismatch(wanted: ByColumn, dealings: Sequence[Columns]) -> str:
    everything = range(len(dealings[0].deck.items))
    for column, values in wanted.items():
        if values == ():  # it lets every item through, which designs that are already open may rely on
            return f"gives an empty list for {column}. Name a value, or leave that column out."
        for given in texts(values):
            value = given.removeprefix("!")
            verb = "asks for" if value == given else "leaves out"
            # The chapters before the first are none, and a deck need keep nothing for the quiz.
            may_be_empty = ".." in value or column == "quiz" or given in ("!", "!0")
            if not may_be_empty and not any(each.matching(everything, {column: value}) for each in dealings):
                held = dict.fromkeys(each.text(item, column) for each in dealings for item in everything)
                some = ", ".join(f"“{text[:30]}”" for text in islice(filter(None, held), 8)) or "no values"
                return f"{verb} items whose {column} is “{value}”, and none is. That column has {some}."
    return ""


def _candidates(where: Located, columns: Columns) -> Sequence[int]:
    """The items that its filters let through, whatever the person's past."""
    items: Sequence[int] = range(len(columns.deck.items))
    for block in (*where.around, where.block):
        chosen = [each for each in (block, *block.also) if each.when and each.sample != 0]
        items = list(dict.fromkeys(item for each in chosen for item in columns.matching(items, each.items)))
    return items


def _fillers(block: Block, columns: Columns) -> Sequence[int]:
    return columns.matching(range(len(columns.deck.items)), block.fillers) if block.fillers else ()


def _of_policy(where: Located, deck: Deck, protocol: Protocol) -> Iterator[Finding]:
    """A block's own. Were it to fail, another would stand in, and nobody would be counted."""
    name, place = where.block.policy, (*where.place, "policy")
    if name and name not in policies.names():
        known = ", ".join(policies.names())
        yield Finding(place, f"{where.title} names a policy {name}, but there are only: {known}.")
    elif name not in ("", protocol.policy):
        try:
            policies.find(name).plan(Setup(deck, replace(protocol, policy=name, policy_settings={}), 0), ())
        except InputError as error:
            yield Finding(place, f"{where.title}: {error}")


def _of_rules(where: Located, occasion: Occasion, before: Sequence[tuple[str, str]]) -> Iterator[Finding]:
    block = where.block

    def fault(setting: str, text: str) -> Finding:
        return Finding((*where.place, setting), f"{where.title} {text}")

    for scope in {each.past_in for each in (block, *block.also)} - {"", *RELATIVE}:
        if not any(is_named(scope, visit, path, occasion.name) for visit, path in before):
            yield fault("past_in", f"looks back at {scope}, which is no earlier block or visit.")
    if block.past_in and not block.past:
        yield fault("past", "looks back, but does not say for what: missed items, say, or those not met.")
    if block.at_cap != "go_on" and not block.until:
        yield fault("until", "says what happens if its criterion is not met, but has no criterion.")
    if block.fillers and block.lag is None:
        yield fault("lag", "has fillers, but no lag for them to hold.")
    if block.first_trial and block.lag is None:
        yield fault("lag", "has a trial for first cards, but no lag. Give it one, or put a block before it.")
    is_fixed = not (block.blocks or is_cite(block.until) or is_cite(block.times))
    if block.until and is_fixed and block.rounds * block.times < max(block.until, 2):
        most = f"{block.rounds} round{'s' * (block.rounds != 1)}"
        yield fault(
            "rounds", f"repeats until each item has {block.until} right, but for at most {most}. Allow more."
        )
