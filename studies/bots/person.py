"""A simulated learner who can answer any card of any design. No HTTP and no database."""

from datetime import datetime, timedelta
from random import Random

import numpy as np

from cards.blocks.scenes import Scene
from cards.deck import Deck
from cards.kinds import FLIP
from cards.outcomes import NO_FEEDBACK
from cards.questions import Question, span
from cards.steps import NO_ITEM, QUIZ, Card, Turn
from knowledge.observations import lexicon_of, observations
from knowledge.versions import model_named, shipped_name
from models_pkt.events import EX, NO_RESPONSE, TP, Observation, kind_id
from models_pkt.simulation import SimulatedLearner

# The chance that a sentence gives a word's meaning away. The model knows no sentences; chosen by judgement.
_TELLS = {"high": 0.5, "low": 0.05, "": 0.0}
_USUAL_NUMBER = 20


class SimulatedPerson:
    """Draws answers from the shipped model, learns from every card and forgets as time passes.

    The model knows one direction of a deck, so an item's other sides and options share that one memory.
    """

    def __init__(self, deck: Deck, rng: Random) -> None:
        """`deck` faces the condition's direction. Equal generators give the same person."""
        self.deck, self.rng = deck, rng
        self.learner = SimulatedLearner(model_named(shipped_name(), deck), rng)
        self._last_answered: datetime | None = None

    def begin_visit(self, gap: timedelta) -> None:
        """For a caller whose times of one visit cannot be compared with those of the last."""
        self.learner.wait(gap)
        self._last_answered = None

    def respond(self, card: Card, scene: Scene, at: datetime) -> str:
        self._wait_until(at)
        kind, items = card.kind, scene.deck.items
        if kind.answers_question:
            return answer_to(scene.question, self.rng) if scene.question else ""
        if not kind.asks:
            return items[self.rng.choice(card.options)].answer if card.options else ""
        if self._is_modelled(card, scene):
            return self._drawn(card)
        chance = self._chance(card)
        if self.rng.random() < chance + (1 - chance) * _TELLS[card.context]:
            return kind.right_response(scene.shown)
        if card.options:
            return items[self.rng.choice(card.options)].answer
        return "again" if kind == FLIP else ""

    def rating(self, card: Card, scene: Scene) -> str:
        """After a response, and before learning from it. The scale is taken to rise with confidence."""
        if card.kind.answers_question or not (question := scene.question):
            return ""
        chance = self._chance(card)
        return question.options[sum(self.rng.random() < chance for _ in question.options[1:])]

    def learn(self, turn: Turn, scene: Scene) -> None:
        self._wait_until(turn.served_at)
        self._last_answered = turn.answered_at
        if turn.item == NO_ITEM or not (turn.kind.asks or turn.revealed):
            return
        if self._is_modelled(turn, scene) or (turn.kind == FLIP and not scene.direction):
            [event] = observations(self.deck, lexicon_of(self.deck), [turn])
        else:
            event = self._as_typed(turn, scene)
        self.learner.learn(event)

    def _wait_until(self, at: datetime | None) -> None:
        """Cards take their usual time however fast they are sent, and breaks take what the log says."""
        if at and self._last_answered:
            self.learner.wait(max(at - self._last_answered, timedelta()))
        self._last_answered = at

    def _is_modelled(self, card: Card | Turn, scene: Scene) -> bool:
        has_own_options = scene.trial and scene.trial.options
        return card.kind.is_traced and not (scene.direction or has_own_options)

    def _drawn(self, card: Card) -> str:
        deck = self.learner.deck
        options = deck.answer_of[np.array(card.options)] if card.options else deck.every_answer
        answer = self.learner.respond(card.item, kind_id(card.kind), options, quiz=card.phase == QUIZ)
        return deck.answers[answer] if answer >= 0 else ""

    def _chance(self, card: Card) -> float:
        """Of recalling its item unaided."""
        return self.learner.state.chance(card.item, TP, self.learner.deck.every_answer)

    def _as_typed(self, turn: Turn, scene: Scene) -> Observation:
        deck = self.learner.deck
        answer = int(deck.answer_of[turn.item])
        is_right = (
            turn.response in scene.shown.answers if turn.kind.is_scored_later else turn.outcome.is_right
        )
        return Observation(
            kind=TP if turn.kind.asks else EX,
            prompt=turn.item,
            answer=answer,
            options=deck.every_answer,
            response=answer if is_right else NO_RESPONSE,
            judged=turn.feedback != NO_FEEDBACK,
            revealed=turn.revealed or (is_right and bool(turn.context)),
            quiz=turn.phase == QUIZ,
            session=str(turn.session),
        )


def answer_to(question: Question, rng: Random) -> str:
    """One that passes, where any can fail."""
    if question.kind == "number":
        low, high = span(question.accept[0] if question.accept else "0..")
        return f"{min(max(rng.randrange(_USUAL_NUMBER, 2 * _USUAL_NUMBER), low), high):g}"
    return rng.choice(question.accept or question.options or ["A bot wrote this."])
