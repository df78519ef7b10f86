"""The `synonyms` policy: weak words come back soonest, and with the more helpful sentence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from random import Random
from typing import Any

from cards.attempt import SYN
from cards.errors import InputError
from cards.policies import Choice, Setup, Turn
from scoring.verdict import ACCEPTED
from synonyms.knowledge import KNOWN, PARTIAL, UNKNOWN, WordHistory, events_so_far, word_histories

NAME = "synonyms"
CONTEXTS = ("adaptive", "high", "low", "mixed")
MOST_WORDS = 500
NEW = "new"
WEIGHTS = {NEW: 6, UNKNOWN: 8, PARTIAL: 4, KNOWN: 1}
GAP = 2  # cards between two showings of a word, so that its meaning is recalled and not just copied


@dataclass(frozen=True)
class Options:
    """A protocol's `policy_settings`."""

    context: str = field(
        default="adaptive",
        metadata={
            "label": "Sentences",
            "help": "Adaptive shows weak words in the high-constraint one; mixed, half of the words.",
            "choices": CONTEXTS,
        },
    )
    words: int = field(default=8, metadata={"label": "Words in a session", "range": (1, MOST_WORDS)})
    feedback: bool = field(default=True, metadata={"label": "Tell learners how close each response came"})

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Options":
        names = [setting.name for setting in fields(cls)]
        if unknown := [name for name in given if name not in names]:
            raise InputError(
                f"The synonyms policy has no setting {unknown[0][:40]!r}. It has: {', '.join(names)}."
            )
        options = cls(**given)
        if options.context not in CONTEXTS:
            raise InputError(f"The policy setting context must be one of: {', '.join(CONTEXTS)}.")
        if type(options.words) is not int or not 1 <= options.words <= MOST_WORDS:
            raise InputError(f"The policy setting words must be a whole number from 1 to {MOST_WORDS}.")
        if not isinstance(options.feedback, bool):
            raise InputError("The policy setting feedback must be true or false.")
        return options


def _histories(setup: Setup) -> dict[str, WordHistory]:
    return word_histories(events_so_far(setup.session_id)) if setup.session_id else {}


def _state(history: WordHistory | None) -> str:
    return history.state if history else NEW


def choose_words(setup: Setup) -> list[int]:
    """A session's words: those left weak by earlier sittings, then new ones, then known ones."""
    histories, items = _histories(setup), setup.deck.items
    words = list(setup.pool)
    Random(f"{setup.seed}:words").shuffle(words)
    words.sort(
        key=lambda item: (UNKNOWN, PARTIAL, NEW, KNOWN).index(_state(histories.get(items[item].prompt)))
    )
    return words[: Options.parse(setup.protocol.policy_settings).words]


def choose(setup: Setup, history: Sequence[Turn], rng: Random) -> Choice:
    options, items = Options.parse(setup.protocol.policy_settings), setup.deck.items
    words = setup.plan.get("words") or choose_words(setup)
    recent = {turn.item for turn in history[::-1][: min(GAP, len(words) - 1)]}
    open_words = [word for word in words if word not in recent]
    if options.context != "adaptive":
        # In an experiment every word is met equally often, or schedule and context would be confounded.
        shown = Counter(turn.item for turn in history)
        fewest = min(shown[word] for word in words)
        due = [word for word in open_words if shown[word] == fewest] or open_words
        word = rng.choice(due)
        context = ("high", "low")[words.index(word) % 2] if options.context == "mixed" else options.context
        return Choice(word, SYN, 1 / len(due), context=_available(setup, word, context))

    histories = _histories(setup)
    weights = {word: WEIGHTS[_state(histories.get(items[word].prompt))] for word in open_words}
    word = rng.choices(open_words, list(weights.values()))[0]
    past = histories.get(items[word].prompt)
    context = "low" if past and past.levels[-1] >= ACCEPTED else "high"
    chance = weights[word] / sum(weights.values())
    reason = {"state": _state(past), "text": f"This learner’s state for the word: {_state(past)}."}
    return Choice(word, SYN, chance, reason=reason, context=_available(setup, word, context))


def _available(setup: Setup, word: int, wanted: str) -> str:
    """A deck may give a word only one sentence, and the log must name the one that was shown."""
    item = setup.deck.items[word]
    if not item.high_context:
        return "low" if item.low_context else ""
    return wanted if item.low_context else "high"
