"""The terms of the log odds of a right answer, each with the prior on its weight.

A term that changes with time only ever falls, and its weight may not be negative. So no chance rises by
waiting.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_pkt.events import AGAIN, EASY, FLIP, HARD, MC, UNGRADED
from models_pkt.recall.parts import ENDING, ITEM, PARTS, STEM, TAGS, UNSHARED, WORD, PartTable
from models_pkt.recall.record import DAY
from models_pkt.recall.stability import retention
from models_pkt.recall.traces import CHOSEN, LIFETIMES, RECALLED, REVEALED, TRACES, Reading

_SINCE = np.array([10, 120, 1800, 30_000, 500_000])  # seconds, each about 15 times the one before
_STABILITIES = np.array([0.3, 3, 30])  # multiples of an item's own
_LAST = ("example", "miss", "right answer")
_GRAMMAR = [STEM, WORD, TAGS]
_SETTLED = 100  # cards, after which a learner gains no more from being used to the task; by judgement


class RecallTerm(NamedTuple):
    """One term, and a Gaussian prior on its weight.

    Attributes:
        sign: 1 where the weight may not be negative, -1 where it may not be positive, else 0.
        centre, spread: The prior's mean and standard deviation.
    """

    name: str
    sign: int
    centre: float
    spread: float


def _trace_term(part: int, trace: int, lifetime: float) -> RecallTerm:
    name = f"{PARTS[part]} {TRACES[trace]} {lifetime:g} s"
    if part in (WORD, TAGS, ENDING) and trace == REVEALED:
        return RecallTerm(name, 1, 0, 0)  # to miss an ending must not put its other forms off
    if part == ENDING and trace == RECALLED and lifetime >= DAY:
        # No real log has both endings and days. This is what the cloze learners gained from the same answer.
        return RecallTerm(name, 1, 0.1 if lifetime == DAY else 0.3, 0.1)
    return RecallTerm(name, 1, 0, 0.45 if part == ITEM else 0.2)


# Spreads were chosen on a third of the cloze learners and the first 60% of the Anki reviews.
MEMORY = (
    *(
        _trace_term(part, trace, lifetime)
        for part in range(len(PARTS))
        for trace in range(len(TRACES))
        for lifetime in LIFETIMES
    ),
    *(RecallTerm(f"{since} s since the last {last}", 1, 0, 0.75) for last in _LAST for since in _SINCE),
    *(RecallTerm(f"within {multiple:g} stabilities", 1, 0.7, 0.4) for multiple in _STABILITIES),
    *(
        RecallTerm(f"last was an {last}" if last == "example" else f"last was a {last}", 0, 0, 1.5)
        for last in _LAST
    ),
    RecallTerm("retention", 1, 1, 1),
    RecallTerm("stem and ending both known", 1, 0.3, 0.3),
    RecallTerm("warmed up", 1, 0, 0.45),
    RecallTerm("spaced right answers", 1, 0, 0.45),
    RecallTerm("spaced misses", 0, 0, 0.45),
    RecallTerm("log stability", 0, 0, 0.3),
    RecallTerm("difficulty", -1, 0, 0.45),
    RecallTerm("last was hard", -1, -0.3, 0.3),
    RecallTerm("last was easy", 1, 0.3, 0.3),
    RecallTerm("right answers", 1, 0, 0.6),
    RecallTerm("misses", -1, 0, 0.6),
    RecallTerm("share right lately", 1, 0, 0.75),
    RecallTerm("slowness", -1, 0, 0.45),
    RecallTerm("cards so far", 0, 0, 0.3),
    RecallTerm("constant", 0, 0, 3),
)
CARD = (
    RecallTerm("choice", 0, 2, 1.5),
    RecallTerm("flip", 0, 0, 1),
    RecallTerm("log distractors", -1, -1, 0.3),
    *(RecallTerm(f"distractors with the same {PARTS[part]}", -1, 0, 0.75) for part in _GRAMMAR),
)


def strength(traces: np.ndarray) -> np.ndarray:
    """Each repetition adds less than the one before, and no number of them adds more than 2."""
    return 2 * traces / (traces + 1.5)


def memory_features(reading: Reading, at: np.ndarray | float) -> np.ndarray:
    """(n, `MEMORY`), at one moment or at one for each row."""
    record, idle = reading.record, at - reading.clock
    traces = reading.traces * np.exp(-idle[:, None, None, None] / LIFETIMES)
    lasting = strength(traces[:, :, CHOSEN, -1] + traces[:, :, RECALLED, -1])
    last = (np.minimum(record.grade, AGAIN + 1)[:, None] == [UNGRADED, AGAIN, AGAIN + 1]) * record.met[
        :, None
    ]
    since = (1 + (at - record.seen_at)[:, None] / _SINCE) ** -0.7
    asked = record.stability > 0
    stability, days = np.where(asked, record.stability, 1), (at - record.asked_at) / DAY
    retained = asked * retention(days, stability)
    single = [
        retained,
        lasting[:, STEM] * lasting[:, ENDING],
        np.exp(-idle / 3600) * (reading.cards > 0),
        np.log1p(record.spaced_rights) * retained,
        np.log1p(record.spaced_misses),
        np.log(stability),
        asked * (record.difficulty - 5) / 3,
        record.grade == HARD,
        record.grade == EASY,
        np.log1p(record.rights),
        np.log1p(record.misses),
        (2 * record.recent_rights - record.recent_answers) / (record.recent_answers + 1),
        record.slowness,
        np.log((np.minimum(reading.cards, _SETTLED) + 1) / 20),
        np.ones(len(idle)),
    ]
    blocks = (
        strength(traces).reshape(len(idle), len(PARTS) * len(TRACES) * len(LIFETIMES)),
        (last[:, :, None] * since[:, None]).reshape(len(idle), len(_LAST) * len(_SINCE)),
        asked[:, None] * (1 + (days / stability)[:, None] / _STABILITIES) ** -0.7,
        last,
        np.array(single).T,
    )
    return np.concatenate(blocks, axis=1)


def card_features(parts: PartTable, item: int, kind: int, options: np.ndarray) -> Sequence[float]:
    """(`CARD`,). `options` are the answers that a choice card offers, the true one among them."""
    if kind != MC:
        return 0, kind == FLIP, 0, 0, 0, 0
    own, distractors = parts.of_item[item, _GRAMMAR], max(len(options) - 1, 1)
    alike = ((parts.of_answer[options][:, _GRAMMAR] == own).sum(axis=0) - 1).clip(min=0) * (own != UNSHARED)
    return 1, 0, np.log(distractors / 4), *(alike / distractors)


def choice_features(parts: PartTable, items: np.ndarray, options: int, rivals: np.ndarray) -> np.ndarray:
    """(items, `CARD`) The mean of `card_features`, with distractors drawn from (items or 1, n) answers."""
    own, theirs = parts.of_item[items], parts.of_answer[rivals]
    wrong = theirs[..., ITEM] != own[:, None, ITEM]
    alike = (theirs[..., _GRAMMAR] == own[:, None, _GRAMMAR]) & wrong[..., None]
    features = np.empty((len(items), len(CARD)))
    features[:, :3] = 1, 0, np.log(max(options - 1, 1) / 4)
    features[:, 3:] = alike.sum(axis=1) * (own[:, _GRAMMAR] != UNSHARED)
    features[:, 3:] /= np.maximum(wrong.sum(axis=1, keepdims=True), 1)
    return features
