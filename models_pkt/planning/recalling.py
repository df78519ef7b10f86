"""Every card that could come next, as recall judges it."""

from functools import lru_cache
from itertools import chain

import numpy as np

from models_pkt.events import EX, KINDS, MC, NO_RESPONSE, TP, Observation
from models_pkt.facets import FACETS
from models_pkt.numeric import sigmoid
from models_pkt.planning.terms import FeedbackRules, Horizon
from models_pkt.recall.features import MEMORY, choice_features, memory_features, strength
from models_pkt.recall.model import Recall, RecallModel
from models_pkt.recall.parts import ITEM, PARTS, STEM, UNSHARED
from models_pkt.recall.record import ItemRecord
from models_pkt.recall.traces import LIFETIMES, TRACES, UNTIMED_CARD, Reading, trace_of


def _event(kind: int, *, right: bool = False, revealed: bool = False) -> Observation:
    return Observation(kind, 0, 0, np.zeros(0), 0 if right else NO_RESPONSE, kind != EX, revealed)


# The ways in which a card can end. The last two leave the same record.
_EVENTS = (
    _event(EX, revealed=True),
    _event(MC, right=True),
    _event(TP, right=True),
    _event(TP, revealed=True),
    _event(TP),
)
_LEAVES = np.array([[trace_of(event) == trace for trace in range(len(TRACES))] for event in _EVENTS], float)
_FACET_OF_PART = np.eye(len(FACETS))[
    [FACETS.index(name) for name in ("phrase", "phrase", "lemma", "word", "ending", "ending")]
]


class RecallOutlook:
    """What recall expects of some items, and what each way of ending a card would add at the horizon.

    A learner's form stays as it is: an answer tells of it, and does not teach it.

    Attributes:
        now, at_once, later: (items,) The log odds of typing each: now, just after the last card, and at the
            horizon were nothing more to be learned.
    """

    def __init__(self, recall: Recall, prompts: np.ndarray, now: float, horizon: Horizon) -> None:
        self.model, self.prompts, self._reading = recall.model, prompts, recall.traces.read(prompts)
        self._moment, self._idle = now, now - recall.traces.clock
        self._wait = horizon.cards * UNTIMED_CARD + horizon.seconds
        moments = np.array([recall.traces.clock] * (self._idle > 0) + [now, now + self._wait])
        # One call for all, since most of the time of each is overhead.
        rows = Reading(*(np.concatenate([column] * len(moments)) for column in self._reading))
        found = self.model.from_memory(rows, moments.repeat(len(prompts))).reshape(len(moments), -1)
        self.at_once, self.now, self.later = found[[0, -2, -1]] + self.model.from_form(
            recall.form.read(prompts)
        )

    def choosing(self, options: int, distractors: np.ndarray) -> np.ndarray:
        """(items,) What a choice adds to the log odds, among (items, n) answers or a random part of them."""
        features = choice_features(self.model.parts, self.prompts, options, distractors)
        return features @ self.model.card_weights

    def gains(self, right: np.ndarray, rules: FeedbackRules) -> tuple[np.ndarray, np.ndarray]:
        """(items, kinds) given the chances of a right first attempt, and (items, facets) of typing."""
        chosen, typed = right[:, MC], right[:, TP]
        # After a wrong choice, to hit on the answer at the next try is to be shown it.
        retried = rules.retry_chance * (rules.options > 2) * np.maximum(chosen, 1 / max(rules.options - 1, 1))
        told = retried + (1 - retried) * rules.choice_reveal_chance
        by_part = self._by_part()
        shown, chose, recalled, revealed, missed = by_part.sum(axis=0).T
        gain = np.empty((len(right), len(KINDS)))
        gain[:, EX] = shown
        gain[:, MC] = chosen * chose + (1 - chosen) * (missed + told * (revealed - missed))
        gain[:, TP] = typed * recalled + (1 - typed) * (missed + rules.reveal_chance * (revealed - missed))
        return gain, by_part[..., 2].T @ _FACET_OF_PART

    def _by_part(self) -> np.ndarray:
        """(parts, items, events) What is added to the item itself, and to the others that share each part."""
        count, weights = len(self.prompts), self.model.trace_weights
        lifetimes = np.resize(LIFETIMES, weights.size)
        traces = self._reading.traces.reshape(count, -1) * np.exp(-(self._idle + self._wait) / lifetimes)
        added = (strength(traces + np.exp(-self._wait / lifetimes)) - strength(traces)) * weights.ravel()
        by_trace = added.reshape(-1, len(LIFETIMES)) @ np.ones(len(LIFETIMES))
        raised = (by_trace.reshape(-1, len(TRACES)) @ _LEAVES.T).reshape(count, len(PARTS), -1).swapaxes(0, 1)
        chance = sigmoid(self.later)[:, None]
        # To first order for the others, whose changes are small.
        gains = _sharing(self.model, tuple(self.prompts.tolist())) @ (raised * (chance * (1 - chance)))
        gains[ITEM] = sigmoid(self.later[:, None] + raised[ITEM] + self._from_record().T) - chance
        return gains / count

    def _from_record(self) -> np.ndarray:
        """(events, items) What the item's new record adds to its log odds at the horizon, traces apart."""
        reading = self._reading
        records, places = _records_after(reading.records, self._moment)
        blank = np.zeros((len(records), *reading.traces.shape[1:]))
        rows = Reading(np.zeros(len(records), np.intp), blank, records, *np.zeros((2, len(records))))
        weights, ease = self.model.parameters
        found = (memory_features(rows, self._moment + self._wait) @ weights[: len(MEMORY)]).take(places)
        return found[1:] - found[0] - ease[self.prompts, 1] * (1 - reading.record.met)


def _records_after(records: np.ndarray, now: float) -> tuple[np.ndarray, np.ndarray]:
    """Distinct records, and (1 + events, items) which each item has now, and would have after each event."""
    distinct: dict[tuple[float, ...], int] = {}  # all that were never met have the same
    places = np.array([distinct.setdefault(tuple(record), len(distinct)) for record in records.tolist()])
    before = list(map(ItemRecord._make, distinct))
    after = [record.after(event, now, now) for event in _EVENTS[:-1] for record in before]
    table = np.fromiter(chain.from_iterable(before + after), float).reshape(-1, records.shape[1])
    return table, places + len(before) * np.arange(1 + len(_EVENTS)).clip(max=len(_EVENTS) - 1)[:, None]


@lru_cache(maxsize=16)
def _sharing(model: RecallModel, prompts: tuple[int, ...]) -> np.ndarray:
    """(parts, items, items) 1 where two items have that part in common."""
    parts = model.parts.of_item[list(prompts)].T
    return ((parts[:, :, None] == parts[:, None]) & (parts != UNSHARED)[:, None]) * (1 - np.eye(len(prompts)))


def has_met(recall: Recall, prompts: np.ndarray) -> np.ndarray:
    """Whether each item's word has been shown or answered right, in any of its forms."""
    words = recall.model.parts.of_item[prompts, : STEM + 1]
    return (recall.traces.values[words, :, -1].any(axis=2) & (words != UNSHARED)).any(axis=1)
