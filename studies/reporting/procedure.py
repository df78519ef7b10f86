"""A design's conditions, factors, visits and blocks, as sentences of a methods section."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cards.blocks.citing import filled
from cards.blocks.parts import Block, every_block
from cards.blocks.script import cited_by_paper
from cards.deck import Deck
from cards.protocol import NATURAL, STRICT, Protocol
from studies.design.describing import describe
from studies.itinerary import Itinerary, Occasion
from studies.reporting.visit_text import WHOLE_VISIT, VisitText
from studies.reporting.wording import count, listed
from studies.schema import Design

_TIMING = "(timing)"  # no block's path
_GRADINGS = {
    STRICT: "Melil’s “strict” rules, which forgive only letter case and spacing",
    NATURAL: "Melil’s “natural” rules, which accept variants of the answer",
}


def of_design(design: Design, decks: dict[str, Deck]) -> Iterator[str]:
    """Between and within people."""
    conditions = design.conditions
    if len(conditions) > 1:
        names = listed((f"“{each.name}”" for each in conditions), "or")
        yield f"Each participant was assigned to one of {len(conditions)} conditions: {names}."
        yield "Assignment was random among the conditions that were least full at the time."
    elif not design.within:
        yield "All participants followed the same procedure."
    for factor in design.within:
        how = "by a Latin square" if factor.assign == "latin" else "at random"
        some = "Some of each participant’s items" if factor.items else "Each participant’s items"
        matched = f", and matched on {factor.match}" * bool(factor.match)
        levels = listed(f"“{each}”" for each in factor.levels)
        yield f"The factor “{factor.name}” varied within participants."
        yield f"{some} were divided among its levels, {levels}, {how}{matched}."
    if (cells := max(Itinerary(design, each).cells for each in conditions)) > 1:
        yield f"Counterbalancing made {'up to ' * (len(conditions) > 1)}{cells} cells."
    sizes = {each.deck: len(decks[each.name].items) for each in conditions}
    named = listed(f"“{name}” ({count(size, 'item')})" for name, size in sizes.items())
    yield f"The materials were the deck{'s' * (len(sizes) > 1)} {named}."
    gradings = {Protocol.parse(each.protocol).grading for each in conditions}
    if "synonym" in {each.respond for each in design.trials.values()} or _policies(design) == {"synonyms"}:
        yield "Synonyms were scored automatically on four levels."
    elif any(each.respond in ("type", "auto") for each in design.trials.values()):
        how = ", or in other conditions by ".join(_GRADINGS[each] for each in sorted(gradings))
        yield f"Typed answers were graded automatically by {how}."


def _policies(design: Design) -> set[str]:
    return {Protocol.parse(each.protocol).policy for each in design.conditions}


def of_visits(design: Design) -> Iterator[str]:
    """Each visit's timing and blocks. What conditions share is said once, and what differs for each."""
    itineraries = {each.name: Itinerary(design, each).occasions for each in design.conditions}
    protocols = {each.name: Protocol.parse(each.protocol) for each in design.conditions}
    for visit in design.visits:
        title = f"the visit “{visit.name}”" if len(design.visits) > 1 else "the session"
        topics = (_TIMING, WHOLE_VISIT, *(path for path, _ in every_block(visit.blocks)))
        said: dict[str, dict[str, list[str]]] = {topic: defaultdict(list) for topic in topics}
        for name, occasions in itineraries.items():
            if own := [each for each in occasions if each.visit.name == visit.name]:
                if timing := _timing(own):
                    said[_TIMING][f"{title} {timing}"].append(name)
                for path, text in VisitText(own, protocols[name]).sentences(title):
                    said[path][text].append(name)
        for wordings in said.values():
            for text, names in wordings.items():
                among = f"In condition{'s' * (len(names) > 1)} {listed(f'“{each}”' for each in names)}, "
                yield f"{among}{text}." if len(names) < len(itineraries) else f"{text[0].upper()}{text[1:]}."


def _timing(occasions: Sequence[Occasion]) -> str:
    visit = occasions[-1].visit
    if not occasions[-1].since:
        return ""
    since = f"“{visit.since}”" if visit.since else "the one before"
    said = [f"opened {'every ' * bool(visit.since and occasions[1:])}{_days(visit.after_days)} after {since}"]
    said += [f"stayed open for {_days(visit.window_days)}"] * bool(visit.window_days)
    said += ["was optional"] * (not visit.required)
    each = "Each" if occasions[0].since else "Each but the first"
    return f"took place {len(occasions)} times. {each} {listed(said)}" if occasions[1:] else listed(said)


def _days(days: float) -> str:
    if days >= 1:
        return count(days, "day")
    minutes = days * 24 * 60
    return count(round(minutes / 60, 1), "hour") if minutes >= 60 else count(round(minutes, 1), "minute")


def in_detail(design: Design) -> Iterator[str]:
    """Every setting, as the design page words it, in a Markdown list. Values that never vary are put in."""

    def nested(blocks: Sequence[Block], depth: int) -> Iterator[str]:
        for written in blocks:
            block = _without_empty_sample(written)
            yield f"{'  ' * depth}- Block “{block.name}”: {describe(block, is_nested=depth > 1)}"
            yield from (f"{'  ' * depth}  - {describe(each)}" for each in (*block.also, *block.questions))
            yield from nested(block.blocks, depth + 1)

    for each in design.conditions:
        yield f"- Condition “{each.name}”: {describe(each)}"
    for factor in design.within:
        yield f"- Factor “{factor.name}”: {describe(factor)}"
    first, *others = (cited_by_paper(Protocol.parse(c.protocol)) | c.values for c in design.conditions)
    shared = {name: value for name, value in first.items() if all(each.get(name) == value for each in others)}
    for index, visit in enumerate(filled(each, shared) for each in design.visits):
        yield f"- Visit “{visit.name}”: {describe(visit, is_first=not index)}"
        yield from nested(visit.blocks, 1)
    for name, written in design.trials.items():
        trial = filled(written, shared)
        yield f"- Trial “{name}”: {' '.join(map(describe, (trial, *trial.steps)))}"


def _without_empty_sample(block: Block) -> Block:
    """A block that samples no items of its own is on those of its next selection."""
    if block.sample != 0 or not block.also or block.also[0].when is not True:
        return block
    own, *rest = block.also
    return replace(
        block, items=own.items, past=own.past, past_in=own.past_in, sample=own.sample, also=tuple(rest)
    )
