"""The rules of a session. No database and no clock: the same setup and answers always give the same cards."""

import logging
from collections.abc import Sequence
from random import Random
from typing import Any

from cards import policies
from cards.grading import is_also_right
from cards.kinds import KINDS, TP, Kind
from cards.outcomes import NO_FEEDBACK, Outcome
from cards.policies import Choice, Policy, Setup
from cards.policies.base import draw_distractors
from cards.policies.paper import PaperPolicy
from cards.steps import QUIZ, TRAIN, Card, Turn
from cards.text import normalise

logger = logging.getLogger(__name__)


class Play:
    """A session under way.

    Attributes:
        setup: What was fixed when it started.
        turns: Its answered attempts, in order. Callers may append to it, and put in a turn's score.
        policy: The one that chooses its cards, or what was raised in making it. None once training is over.
    """

    def __init__(self, setup: Setup, turns: Sequence[Turn] = (), earlier: Sequence[Turn] = ()) -> None:
        self.setup, self.turns = setup, list(turns)
        self.policy: Policy[Any] | Exception | None = None
        self._observed = 0
        if self._next_number <= setup.protocol.cards:
            try:
                self.policy = policies.find(setup.protocol.policy)(setup, earlier)
            except Exception as error:
                self.policy = error

    def answer(self, card: Card, typed: str, **stamps: Any) -> Card | None:
        """Grade a response, add its turn with these further fields, and give the next card.

        An empty response passes an example, and means "I don't know" elsewhere.
        """
        deck, protocol, kind = self.setup.deck, self.setup.protocol, card.kind
        response, outcome = kind.grade(deck, protocol, card.item, card.options, typed)
        retry, revealed, feedback = False, False, NO_FEEDBACK
        if card.phase == TRAIN:
            coins = _generator(self.setup, "feedback", len(self.turns))
            retry = outcome is Outcome.WRONG and kind.retries(protocol, card.attempt, card.options, coins)
            revealed = not retry and coins.random() < kind.reveal_chance(protocol, outcome)
            feedback = kind.feedback(outcome)
        self.turns.append(
            Turn(
                number=card.number,
                attempt=card.attempt,
                phase=card.phase,
                kind=kind,
                item=card.item,
                options=tuple(card.options),
                response=response,
                outcome=outcome,
                feedback=feedback,
                revealed=revealed,
                context=card.context,
                **stamps,
            )
        )
        if not retry:
            return self.next_card()
        still_open = [option for option in card.options if deck.items[option].answer != response]
        return card._replace(attempt=card.attempt + 1, options=still_open)

    def next_card(self) -> Card | None:
        """The card after a finished one, or the first. None when the session is over."""
        number = self._next_number
        if number <= self.setup.protocol.cards:
            return self._training_card(number)
        self.policy = None
        questions = quiz_items(self.setup, self.turns)
        position = number - self.setup.protocol.cards - 1
        if position >= len(questions):
            return None
        return Card(number, 1, QUIZ, quiz_kind(self.setup), questions[position])

    @property
    def _next_number(self) -> int:
        return self.turns[-1].number + 1 if self.turns else 1

    def _training_card(self, number: int) -> Card:
        rng = _generator(self.setup, "card", len(self.turns))
        policy = self.setup.protocol.policy
        try:
            choice = self._choose(rng)
        except Exception as error:
            # A broken policy must not strand a paid participant. The log says that the paper's stood in.
            logger.exception("The %s policy failed", policy)
            reason = {"fallback_from": policy, "error": f"{type(error).__name__}: {error}"[:200]}
            stand_in = PaperPolicy(self.setup)
            for turn in self.turns:
                stand_in.observe(turn)
            policy, choice = "paper", stand_in.choose(self.turns, rng)._replace(reason=reason)

        kind, options = KINDS[choice.kind], []
        if kind.has_options:
            options = [choice.item, *(choice.distractors or draw_distractors(self.setup, choice.item, rng))]
            rng.shuffle(options)
            if len(options) == 1:  # the deck has no wrong answer to offer
                kind, options = TP, []
        return Card(
            number=number,
            attempt=1,
            phase=TRAIN,
            kind=kind,
            item=choice.item,
            options=options,
            policy=policy,
            probability=choice.probability,
            reason=choice.reason,
            context=choice.context,
        )

    def _choose(self, rng: Random) -> Choice:
        if not isinstance(self.policy, Policy):
            raise self.policy or RuntimeError("training is over")
        for turn in self.turns[self._observed :]:
            self.policy.observe(turn)
            self._observed += 1
        choice = self.policy.choose(self.turns, rng)
        _check(self.setup, choice)
        return choice


def quiz_items(setup: Setup, turns: Sequence[Turn]) -> list[int]:
    rng, protocol = _generator(setup, "quiz", 0), setup.protocol
    items = list(setup.plan.quiz or ())
    if setup.plan.quiz is None:
        if protocol.quiz_trained:
            trained = sorted({turn.item for turn in turns if turn.phase == TRAIN})
            items = rng.sample(trained, min(protocol.quiz_trained, len(trained)))
        items += setup.deck.quiz if protocol.quiz else ()
    rng.shuffle(items)
    return items


def quiz_kind(setup: Setup) -> Kind:
    """Also the kind whose progress the session's results show."""
    name = setup.protocol.policy
    # A policy's package may have been removed since the session began.
    return (policies.find(name) if name in policies.names() else PaperPolicy).quiz_kind(setup.deck)


def _generator(setup: Setup, purpose: str, step: int) -> Random:
    return Random(f"{setup.seed}:{purpose}:{step}")


def _check(setup: Setup, choice: Choice) -> None:
    deck = setup.deck
    if choice.kind not in KINDS:
        raise ValueError(f"unknown kind of card {choice.kind!r}")
    if any(deck.items[item].quiz for item in (choice.item, *choice.distractors)):
        raise ValueError("a quiz item was chosen for training")
    wrong = {
        normalise(deck.items[other].answer)
        for other in choice.distractors
        if not is_also_right(deck, choice.item, other, setup.protocol.grading)
    }
    if len(wrong) < len(choice.distractors):
        raise ValueError("a distractor is right, or appears twice")
