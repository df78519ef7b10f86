"""The `synonyms` policy: weak words come back soonest, and with the more helpful sentence."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, islice
from random import Random
from typing import Annotated

from pydantic import Field

from cards.deck import Deck
from cards.errors import InputError
from cards.kinds import SYN, Kind, recall_kind
from cards.policies import Choice, Plan, Policy, Setup, Turn
from cards.settings import OneOf, Switch, Whole, settings
from synonyms.states import KNOWN, PARTIAL, UNKNOWN, scored_by_word, state_after

NAME = SYN.own_policy
NEW = "new"
WEIGHTS = {NEW: 6, UNKNOWN: 8, PARTIAL: 4, KNOWN: 1}  # chosen by judgement, not fitted
GAP = 2  # cards between two showings of a word, so that its meaning is recalled and not just copied


@settings
class SynonymSettings:
    """The synonyms policy's `policy_settings`."""

    context: Annotated[str, OneOf(("adaptive", "high", "low", "mixed"))] = Field(
        default="adaptive",
        title="Sentences",
        description="Adaptive shows weak words in the high-constraint one; mixed, half of the words.",
    )
    words: Whole = Field(default=8, title="Words in a session", ge=1, le=500)
    feedback: Switch = Field(default=True, title="Tell learners how close each response came")


class SynonymPolicy(Policy[SynonymSettings]):
    """Trains a few words, each in the sentence that the settings or the learner's scores call for."""

    settings_type = SynonymSettings
    looks_back = True
    keeps_promises = True

    def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
        super().__init__(setup)
        self._earlier = scored_by_word(earlier)
        # Places among the turns, and not the turns themselves, whose scores come later.
        self._places: dict[int, list[int]] = defaultdict(list)
        self._observed = 0

    @classmethod
    def plan(cls, setup: Setup, earlier: Sequence[Turn]) -> Plan:
        """Words left weak by earlier sittings, then new ones, then known ones."""
        if not recall_kind(setup.deck).is_scored_later:
            raise InputError("The synonyms policy needs a deck in which most words have a sentence.")
        if setup.plan.pool:  # a course has chosen them by what is due
            return setup.plan
        scored, words = scored_by_word(earlier), list(setup.pool)
        Random(f"{setup.seed}:words").shuffle(words)
        words.sort(key=lambda word: (UNKNOWN, PARTIAL, NEW, KNOWN).index(_state(scored.get(word, ()))))
        return setup.plan._replace(pool=words[: cls.read_settings(setup.protocol).words])

    @classmethod
    def quiz_kind(cls, deck: Deck) -> Kind:
        return SYN

    def observe(self, turn: Turn) -> None:
        self._places[turn.item].append(self._observed)
        self._observed += 1

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        words, context = list(self.setup.pool), self.settings.context
        recent = {turn.item for turn in islice(reversed(turns), min(GAP, len(words) - 1))}
        open_words = [word for word in words if word not in recent]
        if context == "adaptive":
            return self._adapted(turns, self._pressing(turns) or open_words, rng)
        # In an experiment every word is met equally often, or schedule and context would be confounded.
        fewest = min(len(self._places[word]) for word in words)
        due = [word for word in open_words if len(self._places[word]) == fewest] or open_words
        word = rng.choice(due)
        wanted = ("high", "low")[words.index(word) % 2] if context == "mixed" else context
        return Choice(word, SYN, 1 / len(due), context=self._available(word, wanted))

    def _pressing(self, turns: Sequence[Turn]) -> list[int]:
        """The words that are yet to be asked, once there are only just enough cards left for them."""
        owed = set(self.setup.pool if self.setup.plan.promised else self.setup.plan.seen)
        waiting = [word for word in self.setup.pool if word in owed and not self._places[word]]
        return waiting if len(waiting) >= self.setup.protocol.cards - len(turns) else []

    def _adapted(self, turns: Sequence[Turn], words: list[int], rng: Random) -> Choice:
        latest = {word: self._last_two_scored(turns, word) for word in words}
        weights = {word: WEIGHTS[_state(latest[word])] for word in words}
        word = rng.choices(words, list(weights.values()))[0]
        state, wanted = (
            _state(latest[word]),
            "low" if latest[word] and latest[word][-1].outcome.is_right else "high",
        )
        reason = {"state": state, "text": f"This learner’s state for the word: {state}."}
        chance = weights[word] / sum(weights.values())
        return Choice(word, SYN, chance, reason=reason, context=self._available(word, wanted))

    def _last_two_scored(self, turns: Sequence[Turn], word: int) -> list[Turn]:
        own = (turns[place] for place in reversed(self._places[word]) if turns[place].level)
        return list(islice(chain(own, reversed(self._earlier.get(word, ()))), 2))[::-1]

    def _available(self, word: int, wanted: str) -> str:
        """A deck may give a word one sentence or none, and the log must name the one that was shown."""
        item = self.setup.deck.items[word]
        if not item.high_context:
            return "low" if item.low_context else ""
        return wanted if item.low_context else "high"


def _state(scored: Sequence[Turn]) -> str:
    return state_after(scored) if scored else NEW
