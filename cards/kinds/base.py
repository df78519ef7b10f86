"""What every kind of card can be asked."""

from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar, NamedTuple, Self

from cards.deck import PRODUCTION, Deck
from cards.errors import InputError
from cards.explaining import explain
from cards.item import Item
from cards.outcomes import CORRECT, INCORRECT, NO_FEEDBACK, Outcome
from cards.protocol import Protocol


class Refused(InputError):
    """The protocol does not take this response. The card stays."""


class Graded(NamedTuple):
    """A judged response.

    Attributes:
        response: As the log will hold it.
        outcome: How it ended.
    """

    response: str
    outcome: Outcome


PASS = Graded("", Outcome.PASSED)


class Kind(str):
    """A way to show an item and take a response. It equals its code, so it is stored and compared as that.

    Attributes:
        code: Its name in logs and in the API. Its partial is `templates/kinds/CODE.jinja`.
        description: Its name in words.
        action: What the learner does, in one verb.
        asks: Whether its response is right or wrong.
        answers_question: Whether its response is to a page's question or a trial's rating.
        shows_answer: Whether the card itself does.
        has_options: Whether answers of the deck are offered.
        has_deadline: Whether a time set for it is the most that it may take. If not, it stays that long.
        is_typed: Whether the response goes into the typing field.
        is_traced: Whether its response, if any, names an answer. If not, the models read it as a flip.
        is_scored_later: Whether a worker judges the response, after it is stored.
        is_reviewed: Whether a screen of feedback follows it in training.
        own_policy: The only policy that suits a deck of these cards, if there is one.
        progress: The partial that shows a learner's progress on such a deck.
    """

    code: ClassVar[str]
    description: ClassVar[str]
    action: ClassVar[str]
    asks = True
    answers_question = False
    shows_answer = False
    has_options = False
    has_deadline = True
    is_typed = False
    is_traced = True
    is_scored_later = False
    is_reviewed = True
    own_policy = ""
    progress = "knowledge/_session_knowledge.html"

    def __new__(cls, *_: object) -> Self:
        return super().__new__(cls, cls.code)

    @property
    def partial(self) -> str:
        return f"kinds/{self}.jinja"

    def task(self, item: Item, direction: str) -> str:
        """The instruction above the card."""
        if item.is_label(item.prompt):
            return f"{self.action.title()} the form"
        if not item.is_in_words or (self.shows_answer and item.is_beyond_typing):
            return f"{self.action.title()} the answer"
        return f"{self.action.title()} the {'translation' if direction == PRODUCTION else 'meaning'}"

    def face(self, item: Item, context: str) -> dict[str, Any]:
        """What is shown beside the prompt, on the page and over the API."""
        return {}

    def grade(self, deck: Deck, protocol: Protocol, item: int, options: Sequence[int], typed: str) -> Graded:
        """Raises `Refused` for a response that the protocol does not take."""
        raise NotImplementedError

    def right_response(self, item: Item) -> str:
        """For a bot or a sample participant."""
        return item.answer

    def retries(self, protocol: Protocol, attempt: int, options: Sequence[int], coins: Random) -> bool:
        """Whether a wrong response gets another try."""
        return False

    def reveal_chance(self, protocol: Protocol, outcome: Outcome) -> float:
        """Of showing the answer after the last attempt in training."""
        return 0 if outcome.is_right else protocol.reveal_chance

    def feedback(self, outcome: Outcome) -> str:
        """What the learner is told at once, in training."""
        if not self.is_reviewed or self.is_scored_later:
            return NO_FEEDBACK
        return CORRECT if outcome.is_right else INCORRECT

    def correct(self, outcome: Outcome) -> bool | None:
        """The log's `correct` column, which holds only verdicts that were reached at once."""
        return outcome.is_right if self.asks and not self.is_scored_later else None

    def hint(self, deck: Deck, protocol: Protocol, item: int, response: str) -> str | None:
        """About a wrong response."""
        explanation = explain(deck, item, response, protocol.grading) if protocol.explain_errors else None
        return explanation.text if explanation else None

    def is_slip(self, deck: Deck, item: int, response: str) -> bool:
        """Whether a wrong response shows that the answer was known."""
        return False

    def as_flip(self, response: str, outcome: Outcome, context: str) -> str | None:
        """The grade that a response amounts to, where it names no answer. None while it awaits its score."""
        return response

    def read_logged(self, response: str, answer: str, feedback: str) -> Graded:
        """A response from a log file. One that this kind cannot have is an `InputError`."""
        right = response == answer if feedback == NO_FEEDBACK else feedback == CORRECT
        return Graded(response, Outcome.of(right)) if response or right else PASS
