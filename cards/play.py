"""The rules of a session. No database and no clock: the same setup and answers always give the same cards."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from random import Random
from typing import Any

from cards import asides
from cards.blocks.choosing import PolicyBlock
from cards.blocks.parts import TEST
from cards.blocks.past import Met
from cards.blocks.running import Run, Slot
from cards.blocks.scenes import Scene, kind_and_options, scene_of
from cards.blocks.script import Script, paper_script
from cards.flipping import may_distract, suited
from cards.kinds import KINDS, TP, Refused
from cards.outcomes import NO_FEEDBACK, Outcome
from cards.policies import Choice, Setup
from cards.policies.base import Aside, draw_distractors
from cards.steps import NO_ITEM, Card, Turn, numbered


class Play:
    """A session under way.

    Attributes:
        setup: What was fixed when it started.
        run: Its script, followed as far as the turns go. Without one it has the paper's.
        turns: Its answered attempts, in order. Callers may put in a turn's score, and `extend` them.
        earlier: Gives a policy the learner's turns up to so many of this session's, which is where its block
            begins. By default there are no earlier sessions.
    """

    def __init__(self, setup: Setup, turns: Iterable[Turn] = (), script: Script | None = None) -> None:
        self.setup, self.run = setup, Run(script or paper_script(setup.protocol), setup)
        self.turns: list[Turn] = []
        self.earlier: Callable[[int], Sequence[Turn]] | None = None
        self.policy_block: PolicyBlock | None = None
        # For each card, answered or waiting: its slot, and how many cards the person had answered before.
        self._slots: list[tuple[Slot, int]] = []
        self._scenes: dict[tuple[int, int], Scene] = {}
        self._advance()
        self.extend(turns)

    def extend(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            if turn.attempt == 1:
                if turn.item != NO_ITEM:
                    # A score may come before or after the next card is drawn, so no card may depend on one.
                    self.run.past.add(
                        self._met(turn, Outcome.UNSCORED if turn.kind.is_scored_later else None)
                    )
                self._advance()
            self.turns.append(turn)  # last, since another thread may be reading

    def scene(self, shown: Card | Turn) -> Scene:
        return self._scene(shown.number, shown.item)

    def answer(self, card: Card, typed: str, time_is_up: bool = False, **stamps: Any) -> Card | None:
        """Grade a response, add its turn with these further fields, and give the next card.

        An empty response passes an example, and means "I don't know" elsewhere. What has been typed when
        a card's time is up is never refused.
        """
        scene, kind = self.scene(card), card.kind
        is_timed = bool(scene.seconds(kind))
        is_cut_short = is_timed and time_is_up
        if kind.answers_question and (question := scene.question):
            is_excused = (is_timed and not typed.strip()) or (is_cut_short and not question.options)
            if not is_excused and (objection := question.objection(typed.strip())):
                raise Refused(objection)
        protocol = replace(scene.protocol, closed_vocabulary=False) if is_cut_short else scene.protocol
        response, outcome = kind.grade(scene.deck, protocol, card.item, card.options, typed)
        if kind == TP and outcome is Outcome.WRONG and self.setup.is_own_answer(card.item, typed):
            response, outcome = scene.deck.items[card.item].answer, Outcome.RIGHT
        retry, feedback = False, NO_FEEDBACK if scene.feedback == "none" else kind.feedback(outcome)
        if scene.feedback:
            revealed = bool(scene.shown.answer) and (
                kind.shows_answer or (kind.asks and scene.feedback == "answer")
            )
        else:
            coins = self._generator("feedback")
            retry = outcome is Outcome.WRONG and kind.retries(protocol, card.attempt, card.options, coins)
            revealed = not retry and (
                kind.shows_answer or coins.random() < kind.reveal_chance(protocol, outcome)
            )
        asked = card.number, card.attempt, card.phase, kind, card.item, tuple(card.options)
        self.extend([Turn(*asked, response, outcome, feedback, revealed, card.context, **stamps)])
        if not retry:
            return self.next_card()
        still_open = [option for option in card.options if scene.deck.items[option].answer != response]
        return card._replace(attempt=card.attempt + 1, options=still_open)

    def next_card(self) -> Card | None:
        """The card after a finished one, or the first. None when the session is over."""
        number = self.turns[-1].number + 1 if self.turns else 1
        if number > len(self._slots):
            self.policy_block = None
            return None
        slot, _ = self._slots[number - 1]
        if slot.item is None:
            return self._chosen_card(number, slot)
        self.policy_block = None
        return self._trial_card(number, slot.item)

    def again(self, turn: Turn) -> Card:
        """The card that this was the first attempt at."""
        if self.scene(turn).trial:
            return self._trial_card(turn.number, turn.item)
        return Card(turn.number, 1, turn.phase, turn.kind, turn.item, turn.options, context=turn.context)

    def redrawn(self, card: Card) -> Card:
        """A policy's card, once the deck has been edited: its kind and options may suit no longer."""
        choice = Choice(card.item, card.kind, 1, context=card.context)
        fresh = _as_chosen(card.number, card.phase, self.setup, choice, self._generator("card"))
        return card._replace(kind=fresh.kind, options=fresh.options)

    def aside(self, item: int, step: int) -> Aside:
        """What to add to the plan, for that item to be on no further card."""
        number = self.turns[-1].number + 1 if self.turns else 1
        waiting = self._slots[number - 1 :]
        spared = asides.cards_spared(waiting[0][0], self.setup, self.turns, item) if waiting else 0
        return Aside(item, step, number, spared)

    def learning_turns(self, stop: int | None = None) -> list[Turn]:
        """Those that a knowledge model can read: on an item, and in the session's direction."""
        return [turn for turn in self.turns[:stop] if not self.scene(turn).direction]

    def followed_by(self, script: Script, visit: str) -> Script:
        """A later script, with this person's levels and past. `visit` is this session's name."""
        own = [
            self._met(turn)._replace(visit=visit)
            for turn in self.turns
            if turn.attempt == 1 and turn.item != NO_ITEM
        ]
        mine = self.run.script
        return replace(
            script, dealt=mine.dealt, past=[*mine.past, *own], set_aside=sorted(self.run.set_aside)
        )

    def _advance(self) -> None:
        slots: Iterator[Slot] = self.run.slots
        if self.setup.plan.asides:
            number = len(self._slots) + 1
            slots = filter(None, (asides.narrowed(each, self.setup, number) for each in slots))
        if slot := next(slots, None):
            self._slots.append((slot, len(self.run.past.cards)))

    def _scene(self, number: int, item: int) -> Scene:
        """An answer asks several times for those of its own card and the next."""
        recent, key = self._scenes, (number, item)
        if key not in recent:
            slot, place = self._slots[number - 1]
            scene = scene_of(self.run, self.setup, slot, item, place)
            self._scenes = recent = {**dict(list(recent.items())[-1:]), key: scene}
        return recent[key]

    def _met(self, turn: Turn, outcome: Outcome | None = None) -> Met:
        slot, _ = self._slots[turn.number - 1]
        trial = slot.block.trial and self.run.for_item(slot.block.trial, turn.item)
        return Met(self.run.script.visit, slot.path, trial, turn.item, outcome or turn.outcome)

    def _trial_card(self, number: int, item: int) -> Card:
        scene = self._scene(number, item)
        kind, options = kind_and_options(scene, self.setup.seed, number)
        return Card(
            number, 1, scene.phase, kind, item, options, context=scene.trial.context if scene.trial else ""
        )

    def _chosen_card(self, number: int, slot: Slot) -> Card:
        first, rng = number - slot.position + 1, self._generator("card")
        start = bisect_left(self.turns, first, key=attrgetter("number"))
        turns, total = self.turns[start:] if start else self.turns, slot.total
        if self.setup.plan.asides and slot.role != TEST:
            gone = asides.gone_by(self.setup, number)
            total -= sum(turn.item in gone and turn.attempt == 1 for turn in turns)
            turns = numbered((turn for turn in turns if turn.item not in gone), first)
        if self.policy_block is None or self.policy_block.first != first:
            self.policy_block = PolicyBlock(self.setup, self.run, slot._replace(total=total), first)
        block = self.policy_block
        policy, choice = block.choose(turns, lambda: (self.earlier or self.learning_turns)(start), rng)
        if slot.block.trial:
            card = self._trial_card(number, choice.item)
        else:
            card = _as_chosen(number, self._scene(number, choice.item).phase, block.setup, choice, rng)
        return card._replace(policy=policy, probability=choice.probability, reason=choice.reason)

    def _generator(self, purpose: str) -> Random:
        return Random(f"{self.setup.seed}:{purpose}:{len(self.turns)}")


def _as_chosen(number: int, phase: str, setup: Setup, choice: Choice, rng: Random) -> Card:
    protocol, items = setup.protocol, setup.deck.items
    item = items[choice.item]
    kind, options = suited(protocol, item, KINDS[choice.kind]), []
    if kind.has_options:
        fit = choice.distractors and all(may_distract(protocol, item, items[i]) for i in choice.distractors)
        options = [choice.item, *(choice.distractors if fit else draw_distractors(setup, choice.item, rng))]
        rng.shuffle(options)
        if len(options) == 1:  # the deck has no wrong answer to offer
            kind, options = suited(protocol, item, TP), []
    return Card(number, 1, phase, kind, choice.item, options, context=choice.context)
