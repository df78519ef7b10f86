"""A design's conditions, factors, visits and blocks, as sentences of a methods section."""

from collections.abc import Iterator, Sequence

from cards.blocks.citing import is_cite
from cards.blocks.parts import PRACTICE, TEST, Block
from cards.deck import Deck
from cards.protocol import Protocol
from studies.analysis.vocabulary import runs
from studies.design.describing import describe
from studies.itinerary import Itinerary
from studies.reporting.wording import count, listed
from studies.schema import Design


def of_design(design: Design, decks: dict[str, Deck]) -> Iterator[str]:
    """Between and within people."""
    conditions = design.conditions
    if len(conditions) > 1:
        names = listed(f"“{each.name}”" for each in conditions)
        yield f"There were {len(conditions)} conditions between people: {names}."
        yield "Each person was given one at random, among those that were least full at the time."
    else:
        yield "Everyone was in one condition."
    for factor in design.within:
        how = "by a Latin square across people" if factor.assign == "latin" else "at random for each person"
        some = "Some of each person’s items" if factor.items else "Each person’s items"
        matched = f", matched on {factor.match}" * bool(factor.match)
        yield f"{some} were dealt into the levels {listed(factor.levels)} of “{factor.name}”, {how}{matched}."
    if (cells := max(Itinerary(design, each).cells for each in conditions)) > 1:
        yield f"Counterbalancing made {'up to ' * (len(conditions) > 1)}{cells} cells."
    sizes = {each.deck: len(decks[each.name].items) for each in conditions}
    named = listed(f"“{name}” ({count(size, 'item')})" for name, size in sizes.items())
    yield f"The materials were the deck{'s' * (len(sizes) > 1)} {named}."
    gradings = {Protocol.parse(each.protocol).grading for each in conditions}
    if "synonym" in {each.respond for each in design.trials.values()} or _policies(design) == {"synonyms"}:
        yield "Synonyms were scored automatically on four levels."
    elif any(each.respond in ("type", "auto") for each in design.trials.values()):
        yield f"Typed answers were graded automatically, by Melil’s {listed(sorted(gradings), 'or')} rules."


def _policies(design: Design) -> set[str]:
    return {Protocol.parse(each.protocol).policy for each in design.conditions}


def of_visits(design: Design) -> Iterator[str]:
    """Each visit's timing and blocks. What differs between conditions is said for each."""
    itineraries = {each.name: Itinerary(design, each).occasions for each in design.conditions}
    protocols = {each.name: Protocol.parse(each.protocol) for each in design.conditions}
    for visit in design.visits:
        timings: dict[str, list[str]] = {}
        contents: dict[str, list[str]] = {}
        for name, occasions in itineraries.items():
            if own := [each for each in occasions if each.visit.name == visit.name]:
                last = own[-1]
                timing = []
                if last.since:
                    since = f"“{visit.since}”" if visit.since else "the one before"
                    verb = "was due every" if len(own) > 1 and visit.since else "opened"
                    timing.append(f"{verb} {_days(last.visit.after_days)} after {since}")
                    timing += [f"stayed open for {_days(last.visit.window_days)}"] * bool(
                        last.visit.window_days
                    )
                    timing += ["was optional"] * (not last.visit.required)
                repeats = [f"took place {len(own)} times"] * (len(own) > 1)
                timings.setdefault(listed(repeats + timing), []).append(name)
                contents.setdefault(_blocks(last.visit.blocks, protocols[name]), []).append(name)
        title = f"the visit “{visit.name}”" if len(design.visits) > 1 else "the one visit"
        for said in (timings, {f"had {text}": names for text, names in contents.items()}):
            for text, names in said.items():
                where = "" if len(names) == len(itineraries) else f"In {listed(f'“{n}”' for n in names)}, "
                if text:
                    yield f"{where}{title if where else title[0].upper() + title[1:]} {text}."


def _days(days: float) -> str:
    if days >= 1:
        return count(days, "day")
    minutes = days * 24 * 60
    return count(round(minutes / 60, 1), "hour") if minutes >= 60 else count(round(minutes, 1), "minute")


def _blocks(blocks: Sequence[Block], protocol: Protocol, order: str = "") -> str:
    said = [_block(each, protocol) for each in blocks if runs(each)]
    varied = {
        "latin": "in a counterbalanced order",
        "shuffled": "in a random order",
        "fixed": "in a random order",
    }
    return f"{listed(said)}, {varied[order]}" if order in varied else ", then ".join(said) or "no cards"


def _block(block: Block, protocol: Protocol) -> str:
    if block.is_page:
        asked = f" with {count(len(block.questions), 'question')}" * bool(block.questions)
        return f"a page{asked}{f' for {block.seconds:g} s' * bool(block.seconds)}"
    if block.order == "policy":
        cards = count(protocol.cards if block.cap is None else block.cap, "card")
        return f"“{block.name}” (up to {cards} chosen by the “{block.policy or protocol.policy}” policy)"
    notes = [{TEST: "a test", PRACTICE: "practice, not analysed"}.get(block.role, "")]
    if block.rounds > 1:
        notes.append(f"{'up to ' * bool(block.until or block.drop_after or block.cap)}{block.rounds} rounds")
    notes.append(f"in chunks of {block.chunk} items" * bool(block.chunk))
    for text, setting in (("until each item had", block.until), ("dropping an item after", block.drop_after)):
        if setting and not is_cite(setting):
            notes.append(f"{text} {count(setting, 'right answer')}{' in a row' * block.in_a_row}")
    notes += [f"made of {_blocks(block.blocks, protocol, block.order)}"] if block.blocks else []
    return f"“{block.name}”" + (f" ({text})" if (text := ", ".join(filter(None, notes))) else "")


def in_detail(design: Design) -> Iterator[str]:
    """Every setting, as the design page words it, in a Markdown list."""

    def nested(blocks: Sequence[Block], depth: int) -> Iterator[str]:
        for block in blocks:
            yield f"{'  ' * depth}- Block “{block.name}”: {describe(block, is_nested=depth > 1)}"
            yield from (f"{'  ' * depth}  - {describe(each)}" for each in (*block.also, *block.questions))
            yield from nested(block.blocks, depth + 1)

    for each in design.conditions:
        yield f"- Condition “{each.name}”: {describe(each)}"
    for factor in design.within:
        yield f"- Factor “{factor.name}”: {describe(factor)}"
    for index, visit in enumerate(design.visits):
        yield f"- Visit “{visit.name}”: {describe(visit, is_first=not index)}"
        yield from nested(visit.blocks, 1)
    for name, trial in design.trials.items():
        yield f"- Trial “{name}”: {' '.join(map(describe, (trial, *trial.steps)))}"
