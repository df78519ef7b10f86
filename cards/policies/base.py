"""What a card policy is given, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from cards.deck import Deck
from cards.flipping import may_distract
from cards.grading import is_also_right
from cards.kinds import SYN, TP, Kind
from cards.protocol import Protocol
from cards.settings import read, settings, under
from cards.steps import Turn
from cards.text import normalise


class Choice(NamedTuple):
    """The card that a policy wants next.

    Attributes:
        item: A position in the deck.
        kind: A kind of card, or its code.
        probability: Of this item and kind, so that logs can judge other policies.
        distractors: Items to offer as wrong options. They are drawn at random when left empty.
        reason: JSON, shown to staff.
        context: The sentence to show: "high" or "low".
    """

    item: int
    kind: str
    probability: float
    distractors: Sequence[int] = ()
    reason: Mapping[str, Any] | None = None
    context: str = ""


class Aside(NamedTuple):
    """An item that left a sitting under way.

    Attributes:
        item: Its position.
        step: The one that was spent on that.
        card: The number of the first card without it.
        spared: How many cards shorter the sitting became.
    """

    item: int
    step: int
    card: int
    spared: int


class Plan(NamedTuple):
    """What was settled about a session's items when it started. Each is a position in the deck.

    Attributes:
        pool: Those to train on. Empty: all that are not kept for the quiz.
        part: The part of the deck that its learner chose, as `practice.parts` names it.
        seen: Those met in earlier sittings.
        guessable: New ones that need no teaching.
        model: The version of the knowledge model that chooses, if one does.
        own_answers: What this learner has added as right, each after its item. None where they may add none.
        promised: Whether the learner was told that the session would get to every item of the pool.
        amendments: How often they have changed its record or its plan since it started.
        asides: The fields of an `Aside`, for each item that they have set aside since.
        owns_deck: Whether its cards offer to be edited.
    """

    pool: Sequence[int] = ()
    seen: Sequence[int] = ()
    guessable: Sequence[int] = ()
    model: str = ""
    own_answers: Sequence[tuple[int, str]] | None = None
    amendments: int = 0
    promised: bool = False
    asides: Sequence[Sequence[int]] = ()
    owns_deck: bool = False
    part: str = ""


NO_PLAN = Plan()


@dataclass(frozen=True)
class Setup:
    """All that is fixed when a session starts.

    Attributes:
        deck: Already facing the protocol's direction.
        protocol: Its rules.
        seed: Of every draw.
        plan: Its items.
    """

    deck: Deck
    protocol: Protocol
    seed: int
    plan: Plan = NO_PLAN

    @property
    def pool(self) -> Sequence[int]:
        return self.plan.pool or self.deck.training

    @property
    def asides(self) -> list[Aside]:
        return [Aside(*each) for each in self.plan.asides]

    @property
    def cards(self) -> int:
        """Its protocol's training cards, less those that were spared."""
        return self.protocol.cards - sum(aside.spared for aside in self.asides)

    def is_own_answer(self, item: int, typed: str) -> bool:
        added = (text for position, text in self.plan.own_answers or () if position == item)
        return any(self.deck.key.spelling.keys(text) & self.deck.key.spelling.keys(typed) for text in added)


@settings
class NoSettings:
    """For a policy that takes none."""


Settings = TypeVar("Settings")


class Policy(Generic[Settings]):
    """Chooses one session's training cards. It is handed all that it may know, and reads nothing else.

    An instance may keep tallies in `observe`, so that a choice costs the same at any card. It can be thrown
    away at any time: the next one observes the same turns, and must choose the same.

    Attributes:
        settings_type: The `cards.settings.settings` class that a protocol's `policy_settings` must fit.
        looks_back: Whether it wants `earlier`, which takes time to read.
        keeps_promises: Whether it sees to a `promised` plan itself. If not, the last cards are taken from it.
        setup: The session's.
        earlier: The learner's turns in earlier sessions on this deck.
    """

    settings_type: ClassVar[type] = NoSettings
    looks_back = False
    keeps_promises = False

    def __init__(self, setup: Setup, earlier: Sequence[Turn] = ()) -> None:
        self.setup = setup

    @classmethod
    def plan(cls, setup: Setup, earlier: Sequence[Turn]) -> Plan:
        """Called once, as a session starts. What it returns is stored with the session."""
        return setup.plan

    @classmethod
    def read_settings(cls, protocol: Protocol) -> Settings:
        with under("policy_settings"):
            return read(cls.settings_type, protocol.policy_settings)

    @classmethod
    def quiz_kind(cls, deck: Deck) -> Kind:
        return SYN if deck.sentence_share == 1 else TP

    @cached_property
    def settings(self) -> Settings:
        return self.read_settings(self.setup.protocol)

    def observe(self, turn: Turn) -> None:
        """Called with each of the session's turns, in order, before the next choice."""

    def choose(self, turns: Sequence[Turn], rng: Random) -> Choice:
        """`turns` are this session's, with the scores that have come by now."""
        raise NotImplementedError


def draw_distractors(setup: Setup, item: int, rng: Random) -> list[int]:
    """Training items whose answers differ from each other and are all wrong for this one."""
    deck, wanted = setup.deck, setup.protocol.options - 1
    taken: set[str] = set()
    chosen: list[int] = []
    # A small sample nearly always does, which keeps a card cheap on a large deck.
    for source, size in (
        (setup.pool, 4 * wanted),
        (deck.training, 4 * wanted),
        (deck.training, len(deck.items)),
    ):
        for other in rng.sample(source, min(size, len(source))):
            shown = normalise(deck.items[other].answer)
            is_fit = shown not in taken and may_distract(setup.protocol, deck.items[item], deck.items[other])
            if is_fit and not is_also_right(deck, item, other, setup.protocol.grading):
                taken.add(shown)
                chosen.append(other)
                if len(chosen) == wanted:
                    return chosen
    return chosen
