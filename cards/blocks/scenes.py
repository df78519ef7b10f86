"""How one item is put in one slot: all that is needed to show its card, to grade it and to log it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random
from typing import NamedTuple

from cards import policies
from cards.blocks import sides
from cards.blocks.citing import cited, filled
from cards.blocks.parts import TEST
from cards.blocks.running import Run, Slot
from cards.blocks.sides import OWN_SIDES, Sides
from cards.blocks.trials import Trial
from cards.cells import Cell
from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.errors import InputError
from cards.flipping import suited
from cards.item import Item
from cards.kinds import EX, KINDS, MC, SYN, TP, Kind
from cards.policies import Plan, Setup
from cards.policies.base import draw_distractors
from cards.policies.paper import PaperPolicy
from cards.protocol import Protocol
from cards.questions import Question
from cards.steps import NO_ITEM, QUIZ, TRAIN

OTHER = "other"  # the direction of a card whose sides are not a deck's prompt and answer
_KINDS = {"none": EX, "flip": KINDS["FLIP"], "type": TP, "choose": MC, "synonym": SYN, "rate": KINDS["RATE"]}


class Scene(NamedTuple):
    """A card's setting.

    Attributes:
        slot: Its place in the script.
        deck: With the sides that it shows and asks.
        item: A position in that deck.
        protocol: The rules of its grading, and of its feedback where a policy chose its kind.
        earlier: The places among the person's cards of those on this item, and then this card's own.
        trial_name, trial: With every cite filled. None where a policy chose the kind, and on a page.
        direction: Empty where it is the session's.
        source: The item with all its columns, and its own sides.
        levels: What the factors dealt to it.
    """

    slot: Slot
    deck: Deck
    item: int
    protocol: Protocol
    earlier: Sequence[int] = ()
    trial_name: str = ""
    trial: Trial | None = None
    direction: str = ""
    source: Item | None = None
    levels: Mapping[str, str] = {}

    @property
    def shown(self) -> Item:
        return self.deck.items[self.item]

    @property
    def phase(self) -> str:
        return QUIZ if self.slot.role == TEST else TRAIN

    @property
    def feedback(self) -> str:
        """As a trial spells it. Empty where the protocol decides."""
        if self.slot.role == TEST:
            return (self.trial and self.trial.feedback) or "none"
        return (self.trial.feedback or "answer") if self.trial else ""

    @property
    def question(self) -> Question | None:
        """A page's, or the trial's rating."""
        return self.trial.question if self.trial else self.slot.question

    @property
    def exposure(self) -> int | None:
        """Which of the item's cards in the study this is, from 1."""
        return len(self.earlier) or None

    @property
    def lag(self) -> int | None:
        """The cards since the item's last."""
        return self.earlier[-1] - self.earlier[-2] - 1 if len(self.earlier) > 1 else None

    @property
    def particulars(self) -> dict[str, str]:
        """The item's columns that differ by person or by card: its levels, and the values taken in turn."""
        if not (self.trial and self.trial.in_turn and self.source):
            return dict(self.levels)
        names = [*self.trial.columns, *[f"{self.trial.context}_context"] * bool(self.trial.context)]
        taken = {name: self.cell(name).text for name in names if self.cell(name) != self.source.cell(name)}
        return {**self.levels, **taken}

    def cell(self, column: str) -> Cell:
        """By the deck's own names, whatever the trial's sides."""
        if column in self.levels:
            return Cell(self.levels[column])
        return (self.source if self.source and column in OWN_SIDES else self.shown).cell(column)

    def seconds(self, kind: Kind) -> float:
        """The deadline, or how long a card with no response stays. 0: self-paced."""
        if self.trial or self.item == NO_ITEM:
            return (self.trial or self.slot.block).seconds
        return self.protocol.example_seconds if kind == EX else 0

    def feedback_seconds(self, kind: Kind) -> float:
        """How long its feedback stays, or the blank in its place where the trial itself says none."""
        if self.trial and (self.trial.feedback == "none" or (kind.is_reviewed and self.feedback != "none")):
            return self.trial.feedback_seconds
        return 0


def scene_of(run: Run, setup: Setup, slot: Slot, item: int, place: int) -> Scene:
    """`place` is how many cards the person had answered before."""
    if item == NO_ITEM:
        name, text = (slot.question.name, slot.question.text) if slot.question else ("", "")
        page = Deck((Item(text, ("",)),))
        return Scene(slot, page, item, setup.protocol, trial_name=name, direction=OTHER)
    for group in run.script.contrasts:
        slot = slot._replace(pool=group) if item in group else slot
    earlier = run.past.places(item, place)
    levels = {column: values[item] for column, values in run.script.dealt.items()}
    deck = setup.deck if setup.protocol.show_columns else sides.bare(setup.deck)
    scene = Scene(slot, deck, item, setup.protocol, [*earlier, place], levels=levels)
    if not slot.block.trial:
        return scene
    name = run.for_item(slot.block.trial, item)
    trial = trial_for(run, name, item)
    turn = sum(run.past.cards[each].trial == name for each in earlier) if trial.in_turn else None
    facing = sides_of(trial, setup.protocol)
    return scene._replace(
        deck=sides.put(deck, Sides(*facing, trial.options, trial.show, trial.after, turn)),
        protocol=_protocol_of(trial, setup.protocol),
        trial_name=name,
        trial=trial,
        direction=OTHER if trial.respond == "rate" else _direction(facing, setup.protocol),
        source=setup.deck.items[item],
    )


def trial_for(run: Run, name: str, item: int) -> Trial:
    if (trial := run.script.trials.get(name)) is None:
        raise InputError(f"There is no trial named {name[:40]!r}.")
    return _filled(trial, tuple(run.columns.values(item, _cited(trial)).items()))


def sides_of(trial: Trial, protocol: Protocol) -> tuple[str, str]:
    """The columns that it shows and asks. A session's deck already faces the protocol's direction."""
    is_turned = trial.direction not in ("", protocol.direction) and trial.answer
    return (trial.answer, trial.prompt) if is_turned else (trial.prompt, trial.answer)


def kind_and_options(scene: Scene, seed: int, number: int) -> tuple[Kind, list[int]]:
    """Of a page or a trial. They follow from the seed and the card's number alone."""
    if (trial := scene.trial) is None:
        return KINDS["PAGE"], []
    if trial.respond == "auto":
        return suited(scene.protocol, scene.shown, recall_in_test(scene.protocol, scene.deck)), []
    if trial.respond != "choose":
        return _KINDS[trial.respond], []
    rng = Random(f"{seed}:options:{number}")
    if trial.options:
        options = sides.own_options(scene.deck, scene.item, trial.options)
    else:
        among = Setup(scene.deck, scene.protocol, seed, Plan(pool=scene.slot.pool))
        options = [scene.item, *draw_distractors(among, scene.item, rng)]
    rng.shuffle(options)
    return (MC if trial.answer else KINDS["PICK"]), options


def recall_in_test(protocol: Protocol, deck: Deck) -> Kind:
    """Also the kind whose progress a session's results show."""
    # A policy's package may have been removed since the session began.
    policy = policies.find(protocol.policy) if protocol.policy in policies.names() else PaperPolicy
    return policy.quiz_kind(deck)


@lru_cache(maxsize=1024)
def _cited(trial: Trial) -> frozenset[str]:
    return frozenset(cited(trial))


@lru_cache(maxsize=1024)
def _filled(trial: Trial, values: tuple[tuple[str, str], ...]) -> Trial:
    return filled(trial, dict(values)) if values else trial


def _protocol_of(trial: Trial, protocol: Protocol) -> Protocol:
    wanted = {"options": trial.choices, "closed_vocabulary": trial.closed_vocabulary}
    is_same = all(getattr(protocol, name) == value for name, value in wanted.items())
    return protocol if is_same else replace(protocol, **wanted)  # type: ignore[arg-type]


def _direction(facing: tuple[str, str], protocol: Protocol) -> str:
    if facing == OWN_SIDES[::-1]:
        return PRODUCTION if protocol.direction == RECOGNITION else RECOGNITION
    return "" if facing == OWN_SIDES else OTHER
