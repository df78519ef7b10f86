"""The sentences beside a grid. Each is read off its cells and the learner's record, so none can disagree."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from cards.deck import Deck
from cards.media.drawing import mentioned
from knowledge.grid import KNOWN, Cell
from knowledge.morphemes import ENDING, LEMMA, Morpheme, morphology, shortened
from models_pkt.events import AGAIN
from models_pkt.recall.mix_ups import MixUp
from models_pkt.recall.model import Recall
from models_pkt.recall.record import ItemRecord
from models_pkt.recall.standing import REST

# All these were chosen by judgement.
_MOST_NAMED = 4  # in one statement
_MOST_MIX_UPS = 3
_MOST_MARKERS = 3  # each comes with its meaning, which is long

_MARKS = {"good": "✓", "warn": "⇄", "bad": "✗", "muted": "…", "unlocked": "+"}


class Statement(NamedTuple):
    """A sentence about what a learner knows.

    Attributes:
        tone: A key of `_MARKS`, and a class of the style sheet.
    """

    tone: str
    html: SafeString

    @property
    def mark(self) -> str:
        return _MARKS[self.tone]


def is_known(recall: Recall, items: np.ndarray, percents: np.ndarray) -> np.ndarray:
    """A high chance is not enough where it comes of having just been shown the answer after a miss."""
    record = ItemRecord(*recall.traces.records[items].T)
    is_proven = (record.rights > 0) & ((record.grade > AGAIN) | (record.misses == 0))
    return (percents >= KNOWN) & is_proven & ~_missed_last(recall, items)


def _missed_last(recall: Recall, items: np.ndarray) -> np.ndarray:
    return np.isfinite(recall.ceilings[items])


def statements(deck: Deck, cells: Sequence[Cell], recall: Recall, at: float, who: str) -> list[Statement]:
    """`at` is the cells' moment on the learner's clock, and `who` is "You" or "They"."""
    return list(_Summary(deck, cells, recall, at, who).statements())


class _Summary:
    """The cells that a learner has met, sorted by what can be said of them.

    Attributes:
        mix_ups: Those to be named. Each has one or more items, the one mixed up most often first.
        missed: Wrong when last asked, and in none of those.
        known, faded, learning: The others. All but the known have the weakest first.
    """

    def __init__(self, deck: Deck, cells: Sequence[Cell], recall: Recall, at: float, who: str) -> None:
        self.deck, self.parts, self.recall, self.who = deck, morphology(deck), recall, who
        self.met = {cell.item: cell for cell in cells if cell.seen}
        self.unseen = len(cells) - len(self.met)
        self.mix_ups = self._grouped(recall.mix_ups.unresolved())[:_MOST_MIX_UPS]
        mixed = {mix_up.item for group in self.mix_ups for mix_up in group}
        others = sorted(
            (cell for cell in self.met.values() if cell.item not in mixed), key=attrgetter("chance")
        )
        items = np.array([cell.item for cell in others], np.intp)
        percents, record = (
            np.array([cell.percent for cell in others]),
            ItemRecord(*recall.traces.records[items].T),
        )
        missed = _missed_last(recall, items)
        weak = ~missed & (percents < KNOWN)
        faded = weak & (record.grade > AGAIN) & (at - record.asked_at >= REST)
        self.missed, self.faded, self.learning = (
            list(compress(others, chosen)) for chosen in (missed, faded, weak & ~faded)
        )
        self.known = list(compress(others, is_known(recall, items, percents)))
        self.known.sort(key=attrgetter("item"))

    def statements(self) -> Iterator[Statement]:
        who = self.who
        for group in self.mix_ups:
            yield Statement("warn", self._mix_up(group))
        if self.missed:
            yield Statement("bad", format_html("{} missed {} last time.", who, _named(self.missed)))
        if self.known:
            yield Statement("good", format_html("{} know {}.", who, _named(self.known)))
        if markers := self._known_markers():
            verb, link = ("use", "for") if self.parts.forms_are_answers else ("read", "as")
            meanings = [format_html("{} {} {}", _form(part.text), link, part.gloss) for part in markers]
            yield Statement("good", format_html("{} {} {}.", who, verb, _listed(meanings)))
        if self.faded:
            verb = "has" if len(self.faded) == 1 else "have"
            text = "{} had {} right last time, but {} {} faded since."
            subject = "it" if len(self.faded) == 1 else "these"
            yield Statement("muted", format_html(text, who, _named(self.faded), subject, verb))
        if self.learning:
            yield Statement("muted", format_html("{} are still learning {}.", who, _named(self.learning)))
        if not (self.unseen or markers) and (ahead := self._ahead()):
            yield Statement("unlocked", ahead)

    def _grouped(self, mix_ups: list[MixUp]) -> list[list[MixUp]]:
        """To take one ending for another on several words is one mix-up. The commonest come first.

        An item leads only one, or a word that is missed in many ways would crowd out the others.
        """
        groups: defaultdict[object, list[MixUp]] = defaultdict(list)
        for mix_up in sorted(mix_ups, key=lambda mix_up: (-mix_up.times, mix_up.rights_since)):
            # A correction of the deck may have made the answer right.
            if mix_up.item in self.met and self._given(mix_up) not in self.deck.items[mix_up.item].answers:
                groups[self._endings(mix_up) or mix_up].append(mix_up)
        led_by: dict[int, list[MixUp]] = {}
        for group in sorted(groups.values(), key=lambda group: -sum(mix_up.times for mix_up in group)):
            led_by.setdefault(group[0].item, group)
        return list(led_by.values())

    def _given(self, mix_up: MixUp) -> str:
        return self.recall.model.deck.answers[mix_up.given]

    def _endings(self, mix_up: MixUp) -> tuple[str, str] | None:
        """The item's and that of the form given, where nothing else sets the two apart."""
        pair = mix_up.item, self.deck.item_showing[self._given(mix_up)]
        asked, given = (self.deck.endings[item] for item in pair)
        same_word = self.parts.lemma_of(pair[0]) is self.parts.lemma_of(pair[1])
        return (asked, given) if same_word and asked and given and asked != given else None

    def _mix_up(self, group: list[MixUp]) -> SafeString:
        first, item = group[0], self.deck.items[group[0].item]
        texts = item.prompt, self._given(first), item.answer
        asked, given, right = (_form(mentioned(text, self.deck)) for text in texts)
        case = format_html(
            "{} answered {} with {} {}. It is {}.",
            *(self.who, asked, given, _times(first.times), right),
        )
        if len(group) == 1 or not (endings := self._endings(first)):
            return case
        asked, given = (_form(f"-{ending}") for ending in endings)
        text, times = "{} {} mixed up {} and {} {}, on {} words.", _times(sum(each.times for each in group))
        words = len({self.parts.lemma_of(mix_up.item) for mix_up in group})
        return format_html(text, case, self.who, asked, given, times, words) if words > 1 else case

    def _known_markers(self) -> list[Morpheme]:
        """Endings and little words, all of whose met forms are known. One word alone shows no rule."""
        known, found = {cell.item for cell in self.known}, []
        for part in dict.fromkeys(part for cell in self.known for part in self.parts.of_item[cell.item]):
            own = [item for item in part.items if item in self.met] if part.kind != LEMMA else []
            if known.issuperset(own) and len(set(map(self.parts.lemma_of, own))) > 1:
                found.append(part)
        return found[:_MOST_MARKERS]

    def _ahead(self) -> SafeString | None:
        """For a beginner, who can work out no form yet: what the known endings will be good for."""
        met = ItemRecord(*self.recall.traces.records.T).met
        carried = (part for cell in self.known for part in self.parts.of_item[cell.item])
        unmet = {part: len(part.items) - int(met[list(part.items)].sum()) for part in set(carried)}
        endings = [part for part, count in unmet.items() if count and part.kind == ENDING]
        if not endings:
            return None
        count = sum(unmet[part] for part in endings)
        texts = dict.fromkeys(part.text for part in sorted(endings, key=lambda part: part.items[0]))
        return format_html(
            "The {} {} will help with {} {} still to come.",
            *("ending" if len(texts) == 1 else "endings", _some(list(texts))),
            *(f"{count:,}", "form" if count == 1 else "forms"),
        )


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def _named(cells: list[Cell]) -> SafeString:
    return _some([cell.name for cell in cells])


def _some(texts: list[str]) -> SafeString:
    if len(texts) <= _MOST_NAMED + 1:
        return _listed(list(map(_form, texts)))
    return _listed([*map(_form, texts[:_MOST_NAMED]), format_html("{} more", len(texts) - _MOST_NAMED)])


def _form(text: str) -> SafeString:
    shown = text if isinstance(text, SafeString) else shortened(text)
    return format_html('<i><bdi translate="no">{}</bdi></i>', shown)


def _listed(parts: list[SafeString]) -> SafeString:
    if len(parts) == 1:
        return parts[0]
    return format_html("{} and {}", format_html_join(", ", "{}", zip(parts[:-1])), parts[-1])
