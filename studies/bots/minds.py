"""Where a bot's answers come from, when it has only the pages to go by."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from random import Random
from typing import NamedTuple

from cards.kinds import FLIP, KINDS
from cards.outcomes import CORRECT, INCORRECT, NO_FEEDBACK
from cards.steps import QUIZ, TRAIN
from models_pkt import ModelError
from models_pkt.events import Observation, encode, kind_id
from models_pkt.lexicon import Lexicon
from models_pkt.personal import starter
from models_pkt.simulation import SimulatedLearner
from students.logs.rows import LogRow
from studies.bots.screens import SeenCard, SeenScreen

NUMBER_ANSWER = "30"


class Reply(NamedTuple):
    """A `response`, and the `rating` that follows it where one is asked."""

    response: str
    rating: str = ""


class Mind:
    """Gives a bot its replies, and hears what came of them."""

    def begin(self, url: str) -> None:
        """Called with each session's address, before its first card."""

    def wait(self, gap: timedelta) -> None:
        """Called when so much time has passed on the virtual clock."""

    def respond(self, card: SeenCard) -> Reply:
        raise NotImplementedError

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None:
        raise NotImplementedError


class RoteMind(Mind):
    """Needs no deck: it remembers most of the answers it is shown, and guesses among them otherwise."""

    RECALL = 0.7

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.shown: dict[str, str] = {}

    def wait(self, gap: timedelta) -> None:
        """Rote does not last."""
        self.shown.clear()

    def respond(self, card: SeenCard) -> Reply:
        return Reply(self._response(card), self.rng.choice(card.scale) if card.scale else "")

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None:
        if answer := card.answer or after.revealed or (after.correct and response):
            self.shown[card.prompt] = answer

    def _response(self, card: SeenCard) -> str:
        kind = KINDS[card.kind]
        if not kind.asks:  # a number suits both kinds of question that take typing
            is_question = kind.answers_question and card.prompt
            return self.rng.choice(card.options or card.choices or [NUMBER_ANSWER if is_question else ""])
        known = self.shown.get(card.prompt) if self.rng.random() < self.RECALL else None
        if kind == FLIP:
            return "good" if known else "again"
        if known and (not card.options or known in card.options):
            return known
        return self.rng.choice(card.options or ["", *self.shown.values()])


class SimulatedMind(Mind):
    """A simulated learner of the first deck that agrees with every card so far. With none, a rote one."""

    def __init__(
        self, decks: Sequence[Lexicon], rng: Random, on_unknown_deck: Callable[[str], object]
    ) -> None:
        self.decks, self.on_unknown_deck = list(decks), on_unknown_deck
        self._seed = rng.random()
        self.rote = RoteMind(rng)
        self._learner: SimulatedLearner | None = None
        self._past: list[LogRow] = []

    def wait(self, gap: timedelta) -> None:
        self.rote.wait(gap)
        if self._learner:
            self._learner.wait(gap)

    def respond(self, card: SeenCard) -> Reply:
        reply, kind = self.rote.respond(card), KINDS[card.kind]
        if not (kind.asks and (learner := self._learner_for(self._attempt(card)))):
            return reply
        deck = learner.deck
        prompt, options = deck.prompt_id(card.prompt), deck.option_ids(card.options)
        answer = learner.respond(prompt, kind_id(card.kind), options, quiz=card.quiz)
        if kind == FLIP:
            return reply._replace(response="good" if answer == deck.answer_of[prompt] else "again")
        named = dict(zip(options.tolist(), card.options or deck.answers, strict=True))
        return reply._replace(response=named.get(answer, ""))

    def learn(self, card: SeenCard, response: str, after: SeenScreen) -> None:
        if not (KINDS[card.kind].asks or card.answer):
            return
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
