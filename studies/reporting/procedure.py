"""A design's conditions, factors, visits and blocks, as sentences of a methods section."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from cards.blocks.citing import is_cite
from cards.blocks.filters import texts
from cards.blocks.parts import PRACTICE, TEST, Block, every_block
from cards.blocks.trials import Trial
from cards.deck import Deck
from cards.protocol import Protocol
from studies.analysis.vocabulary import role_of, runs
from studies.design.describing import describe
from studies.itinerary import Itinerary, Occasion
from studies.reporting.wording import count, listed
from studies.schema import Design

_ORDERS = {"latin": "a counterbalanced", "shuffled": "a random", "fixed": "a random"}
_RESPONSES = {
    "none": "presentation only",
    "flip": "self-graded flash cards",
    "type": "typed answers",
    "auto": "typed answers",
    "choose": "choices among options",
    "synonym": "typed synonyms",
    "rate": "ratings",
}
_FEEDBACKS = {
    "none": "no feedback",
    "verdict": "right-or-wrong feedback",
    "answer": "feedback with the answer",
}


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
        timings: dict[str, list[str]] = defaultdict(list)
        contents: dict[str, list[str]] = defaultdict(list)
        for name, occasions in itineraries.items():
            if own := [each for each in occasions if each.visit.name == visit.name]:
                timings[_timing(own)].append(name)
                contents[f"had {VisitText(own, protocols[name])}"].append(name)
        title = f"the visit “{visit.name}”" if len(design.visits) > 1 else "the one visit"
        for text, names in (*timings.items(), *contents.items()):
            where = "" if len(names) == len(itineraries) else f"In {listed(f'“{n}”' for n in names)}, "
            if text:
                yield f"{where}{title if where else title[0].upper() + title[1:]} {text}."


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


class VisitText:
    """One condition's blocks in a visit. Where that repeats, a filter that changes goes unsaid."""

    def __init__(self, occasions: Sequence[Occasion], protocol: Protocol) -> None:
        self._last, self._protocol = occasions[-1], protocol
        self._at_first = dict(every_block(occasions[0].visit.blocks))

    def __str__(self) -> str:
        return self._blocks(self._last.visit.blocks, ())

    def _blocks(self, blocks: Sequence[Block], around: tuple[Block, ...]) -> str:
        said = [self._block((*around, each)) for each in blocks if runs(each)]
        varied = _ORDERS.get(around[-1].order if around else "")
        return f"{listed(said)}, in {varied} order" if varied else ", then ".join(said) or "no cards"

    def _block(self, chain: tuple[Block, ...]) -> str:
        block = chain[-1]
        if block.is_page:
            asked = f" with {count(len(block.questions), 'question')}" * bool(block.questions)
            return f"the page “{block.name}”{asked}{f' for {block.seconds:g} s' * bool(block.seconds)}"
        notes = [{TEST: "a test", PRACTICE: "practice, not analysed"}.get(block.role, "")]
        if block.order == "policy":
            cards = count(self._protocol.cards if block.cap is None else block.cap, "card")
            notes.append(f"up to {cards} chosen by the “{block.policy or self._protocol.policy}” policy")
        if trial := self._last.trials.get(block.trial):
            notes += _trial(trial, role_of(chain))
        notes += [self._items(chain), "with fillers" * bool(block.fillers), *_pacing(block)]
        notes += [f"made of {self._blocks(block.blocks, chain)}"] if block.blocks else []
        return f"“{block.name}”" + (f" ({text})" if (text := "; ".join(filter(None, notes))) else "")

    def _items(self, chain: Sequence[Block]) -> str:
        block, earlier = chain[-1], self._at_first[".".join(each.name for each in chain)]
        wanted = [
            f"{column} {listed(texts(values), 'or')}"
            for column, values in block.items.items()
            if earlier.items[column] == values and not any(each.startswith("!") for each in texts(values))
        ]
        return f"on items with {listed(wanted)}".replace("..", "–") if wanted and not block.also else ""


def _trial(trial: Trial, role: str) -> Iterator[str]:
    """What the trial takes from each item goes unsaid."""
    is_judged = trial.answer and trial.respond in ("type", "choose", "auto")
    yield _RESPONSES.get(trial.respond, "")
    if trial.seconds and not is_cite(trial.seconds):
        yield f"{trial.seconds:g} s {'each' if trial.respond == 'none' else 'at most'}"
    if trial.rating and trial.respond != "rate":
        yield f"a rating on {len(trial.scale)} points"
    if is_judged:
        yield _FEEDBACKS.get(trial.feedback or ("none" if role == TEST else "answer"), "")


def _pacing(block: Block) -> Iterator[str]:
    if block.rounds > 1:
        yield f"{'up to ' * bool(block.until or block.drop_after or block.cap)}{block.rounds} rounds"
    if not is_cite(block.times) and block.times > 1:
        yield f"{block.times} cards an item"
    yield f"in chunks of {block.chunk} items" * bool(block.chunk)
    for text, setting in (("until each item had", block.until), ("dropping an item after", block.drop_after)):
        if setting and not is_cite(setting):
            yield f"{text} {count(setting, 'right answer')}{' in a row' * block.in_a_row}"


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
