"""Where a bot's answers come from."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from random import Random
from typing import NamedTuple, Protocol

from cards.kinds import KINDS
from cards.outcomes import CORRECT, INCORRECT, NO_FEEDBACK
from cards.steps import QUIZ, TRAIN
from models_pkt import ModelError
from models_pkt.events import Observation, Observations, encode, kind_id
from models_pkt.lexicon import Lexicon
from models_pkt.personal import starter
from models_pkt.simulation import SimulatedLearner
from students.logs.rows import LogRow
from studies.bots.screens import SeenCard, SeenScreen


class FirstVisit(NamedTuple):
    """Its `deck` and `events`, and the `gap` since, which is at least the design's."""

    deck: Lexicon
    events: Observations
    gap: timedelta


class Mind(Protocol):
    def respond(self, card: SeenCard) -> str: ...

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None: ...

    def come_back(self, visit: FirstVisit) -> None: ...


class RoteMind:
    """Needs no deck: it remembers most of the answers it is shown, and guesses among them otherwise."""

    RECALL = 0.7

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.shown: dict[str, str] = {}

    def respond(self, card: SeenCard) -> str:
        if not KINDS[card.kind].asks:
            return ""
        known = self.shown.get(card.prompt)
        if known and (not card.options or known in card.options) and self.rng.random() < self.RECALL:
            return known
        return self.rng.choice(card.options or ["", *self.shown.values()])

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None:
        if answer := card.answer or after.revealed or (after.correct and response):
            self.shown[card.prompt] = answer

    def come_back(self, visit: FirstVisit) -> None:
        """Rote does not last."""


class SimulatedMind:
    """A simulated learner of the first deck that agrees with every card so far. With none, a rote one."""

    def __init__(
        self, decks: Sequence[Lexicon], rng: Random, on_unknown_deck: Callable[[str], object]
    ) -> None:
        self.decks, self.on_unknown_deck = list(decks), on_unknown_deck
        self._seed = rng.random()  # so that it is the same person at a later visit
        self.rote = RoteMind(rng)
        self._learner: SimulatedLearner | None = None
        self._past: list[LogRow] = []

    def respond(self, card: SeenCard) -> str:
        learner = self._learner_for(self._attempt(card))
        if learner is None or not KINDS[card.kind].asks:
            return self.rote.respond(card)
        deck = learner.deck
        options = deck.option_ids(card.options)
        answer = learner.respond(deck.prompt_id(card.prompt), kind_id(card.kind), options, quiz=card.quiz)
        return dict(zip(options.tolist(), card.options or deck.answers, strict=True)).get(answer, "")

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None:
        self.rote.learn(card, response, after)
        row = self._attempt(card)._replace(
            answer=card.answer or after.revealed or (response if after.correct else ""),
            response=response,
            feedback={True: CORRECT, False: INCORRECT, None: NO_FEEDBACK}[after.correct],
            revealed=bool(card.answer or after.revealed),
        )
        if (learner := self._learner_for(row)) and (event := _event(learner.deck, row)):
            learner.learn(event)
        self._past.append(row)

    def come_back(self, visit: FirstVisit) -> None:
        self.decks, self._learner = [visit.deck], SimulatedLearner(starter(visit.deck), Random(self._seed))
        self._learner.rng = self.rote.rng  # or the test would have the luck of the first cards
        for event in visit.events:
            self._learner.learn(event)
        self._learner.wait(visit.gap)

    def _attempt(self, card: SeenCard) -> LogRow:
        last = self._past[-1] if self._past else None
        retry = last and last.prompt == card.prompt and card.options and set(card.options) < set(last.options)
        number = last.attempt + 1 if last and retry else 1
        phase = QUIZ if card.quiz else TRAIN
        return LogRow(
            "", "", 0, number, phase, card.kind, card.prompt, card.answer, card.options, "", "", False
        )

    def _learner_for(self, row: LogRow) -> SimulatedLearner | None:
        if not self.decks:
            return None
        self.decks = [deck for deck in self.decks if _event(deck, row)]
        if not self.decks:
            self.on_unknown_deck(row.prompt)
            return None
        if self._learner is None or self._learner.deck != self.decks[0]:
            self._learner = SimulatedLearner(starter(self.decks[0]), Random(self._seed))
            for event in filter(None, (_event(self._learner.deck, earlier) for earlier in self._past)):
                self._learner.learn(event)
        return self._learner


def _event(deck: Lexicon, row: LogRow) -> Observation | None:
    """None when the card is not of this deck. A row's answer is empty until the screen has told it."""
    try:
        answer = row.answer or deck.items[deck.prompt_id(row.prompt)].answers[0]
        return encode(deck, row._replace(answer=answer))
    except ModelError:
        return None
