"""The fitted weights, and what they make of one learner's traces and form."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np

from models_pkt.events import EX, FLIP, MC, TP, Observation
from models_pkt.lexicon import Lexicon
from models_pkt.numeric import sigmoid
from models_pkt.recall.features import CARD, MEMORY, card_features, memory_features
from models_pkt.recall.form import FORM, Form
from models_pkt.recall.mix_ups import MixUps
from models_pkt.recall.parts import PARTS, PartTable, part_table
from models_pkt.recall.traces import LIFETIMES, TRACES, Reading, Traces

TERMS = (*MEMORY, *CARD, *FORM)
EXPECTING = len(MEMORY) + len(CARD)  # the terms from which a learner's form is measured
_CARD_TERMS = slice(len(MEMORY), EXPECTING)
AT_ONCE = 4096  # events, whose readings take 10 MB
FIRST_BREAK = 3600  # seconds without a card that end a learner's first sitting; chosen by judgement


class RecallParameters(NamedTuple):
    """The fitted numbers of recall.

    Attributes:
        weights: Of `TERMS`.
        ease: (items, 2) Each item's, and what is added at its first card for those who knew it beforehand.
    """

    weights: np.ndarray
    ease: np.ndarray


class Foreseen(NamedTuple):
    """What was expected of each of some cards.

    Attributes:
        served, at_once: The log odds of a right answer when it was served, and just after the card before.
        idle: The seconds between those two moments.
    """

    served: np.ndarray
    at_once: np.ndarray
    idle: np.ndarray


class RecallModel:
    """The `parameters` of recall, on one `deck`."""

    def __init__(self, deck: Lexicon, parameters: RecallParameters) -> None:
        if [part.shape for part in parameters] != [(len(TERMS),), (len(deck.items), 2)]:
            raise ValueError("the parameters do not suit the deck")
        self.deck, self.parameters = deck, parameters

    @cached_property
    def parts(self) -> PartTable:
        return part_table(self.deck)

    @property
    def trace_weights(self) -> np.ndarray:
        """(parts, traces, lifetimes)"""
        shape = len(PARTS), len(TRACES), len(LIFETIMES)
        return self.parameters.weights[: math.prod(shape)].reshape(shape)

    @property
    def card_weights(self) -> np.ndarray:
        return self.parameters.weights[_CARD_TERMS]

    def start(self) -> "Recall":
        return Recall(self)

    def ease(self, reading: Reading) -> np.ndarray:
        always, at_first = self.parameters.ease[reading.items].T
        return always + at_first * (1 - reading.record.met)

    def from_memory(self, reading: Reading, at: np.ndarray | float) -> np.ndarray:
        """The log odds of typing each item, for a learner in average form."""
        return memory_features(reading, at) @ self.parameters.weights[: len(MEMORY)] + self.ease(reading)

    def from_form(self, form: np.ndarray) -> np.ndarray:
        return form @ self.parameters.weights[EXPECTING:]

    def from_card(self, item: int, kind: int, options: np.ndarray) -> float:
        """What another kind of card adds to the log odds of typing."""
        return float(
            np.dot(card_features(self.parts, item, kind, options), self.parameters.weights[_CARD_TERMS])
        )

    def from_kind(self, kind: int) -> float:
        """The same, where a choice is among five unlike answers."""
        return float(np.dot((kind == MC, kind == FLIP), self.parameters.weights[_CARD_TERMS][:2]))


class Recall:
    """One learner's recall of a deck.

    Attributes:
        ceilings: (items,) The log odds that each item had before its latest run of misses. See `standing`.
        flips: How many more cards they have flipped than typed.
        mix_ups: The wrong answers that they have not got over.
        in_first_sitting: Until a card has come after a break.
    """

    def __init__(self, model: RecallModel) -> None:
        self.model, self.traces, self.form = model, Traces(model.parts), Form(model.parts)
        self.ceilings, self.flips = np.full(len(model.deck.items), np.inf), 0
        self.mix_ups, self.in_first_sitting = MixUps(), True

    @property
    def usual_kind(self) -> int:
        """How this learner is asked to recall an item without help."""
        return FLIP if self.flips > 0 else TP

    def moment(self, at: datetime | None) -> float:
        return self.traces.moment(at)

    def log_odds(self, items: np.ndarray, at: np.ndarray | float) -> np.ndarray:
        """Of typing each item."""
        return self.model.from_memory(self.traces.read(items), at) + self.model.from_form(
            self.form.read(items)
        )

    def extend(self, events: Sequence[Observation]) -> Foreseen:
        """Add these, in order. Many at once are much quicker than one by one, and end the same."""
        found = [self._extend(piece) for piece in pieces(events)]
        return Foreseen(*np.concatenate([np.zeros((3, 0)), *found], axis=1))

    def _extend(self, events: Sequence[Observation]) -> np.ndarray:
        model, weights = self.model, self.model.parameters.weights
        reading, served = self.traces.walk(events)
        features, ease = expecting_features(model.parts, events, reading, served), model.ease(reading)
        form = model.from_form(
            self.form.walk(events, reading.record, sigmoid(features @ weights[:EXPECTING] + ease))
        )
        card = features[:, _CARD_TERMS] @ weights[_CARD_TERMS]
        typed = features[:, : len(MEMORY)] @ weights[: len(MEMORY)] + ease + form
        self._cap(events, reading, form)
        self.mix_ups.extend(events)
        self.in_first_sitting &= bool((served - reading.clock).max() < FIRST_BREAK)
        at_once = (
            typed if (served == reading.clock).all() else model.from_memory(reading, reading.clock) + form
        )
        return np.array([typed + card, at_once + card, served - reading.clock])

    def _cap(self, events: Sequence[Observation], reading: Reading, form: np.ndarray) -> None:
        """A card may have lain open for days, so its item's chance is taken when the miss came."""
        flipped, typed = self.model.from_kind(FLIP), form.copy()
        misses = np.array([bool(event.grade) and not event.correct for event in events])
        if misses.any():
            answered = np.append(reading.clock[1:], self.traces.clock)[misses]
            typed[misses] += self.model.from_memory(Reading(*(part[misses] for part in reading)), answered)
        for event, is_miss, before in zip(events, misses.tolist(), typed.tolist(), strict=True):
            if is_miss:
                before += flipped * (self.usual_kind == FLIP)
                self.ceilings[event.prompt] = min(self.ceilings[event.prompt], before)
            elif event.kind == EX or (event.correct and event.attempt == 1):
                self.ceilings[event.prompt] = np.inf
            self.flips += (event.kind == FLIP) - (event.kind == TP)

    def as_arrays(self) -> dict[str, np.ndarray]:
        """All of this state, in a size that follows what was met and not the deck."""
        traces, items = self.traces, np.flatnonzero(self.traces.records[:, 0])
        parts, forms = np.unique(traces.parts.of_item[items]), np.flatnonzero(self.form.sums[:, 1])
        return {
            "scalars": np.array(
                [traces.clock, traces.origin, traces.cards, self.flips, self.in_first_sitting]
            ),
            **{"items": items, "records": traces.records[items], "ceilings": self.ceilings[items]},
            **{"parts": parts, "values": traces.values[parts], "stamps": traces.stamps[parts]},
            **{"forms": forms, "sums": self.form.sums[forms]},
            "mix_ups": self.mix_ups.as_array(),
        }

    @classmethod
    def from_arrays(cls, model: RecallModel, arrays: dict[str, np.ndarray]) -> "Recall":
        """`model` must be the very one that made them."""
        recall = cls(model)
        traces, items, parts = recall.traces, arrays["items"], arrays["parts"]
        traces.clock, traces.origin, cards, flips, first = arrays["scalars"].tolist()
        traces.cards, recall.flips, recall.in_first_sitting = int(cards), int(flips), bool(first)
        traces.records[items], recall.ceilings[items] = arrays["records"], arrays["ceilings"]
        traces.values[parts], traces.stamps[parts] = arrays["values"], arrays["stamps"]
        recall.form.sums[arrays["forms"]] = arrays["sums"]
        recall.mix_ups = MixUps(arrays["mix_ups"].tolist())
        return recall


def pieces(events: Sequence[Observation]) -> Iterator[Sequence[Observation]]:
    return (events[start : start + AT_ONCE] for start in range(0, len(events), AT_ONCE))


def expecting_features(
    parts: PartTable, events: Sequence[Observation], reading: Reading, served: np.ndarray
) -> np.ndarray:
    """(events, `EXPECTING`)"""
    cards = [card_features(parts, event.prompt, event.kind, event.options) for event in events]
    return np.concatenate([memory_features(reading, served), np.array(cards, float)], axis=1)
