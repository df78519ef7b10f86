"""What a learner is told about their last answer, on the page and over the API alike."""

from typing import NamedTuple

from cards.blocks.scenes import Scene
from cards.outcomes import Outcome
from cards.steps import Turn
from students.models import Session
from students.sessions.playing import as_it_stands


class Feedback(NamedTuple):
    """What follows an answer.

    Attributes:
        turn, scene: That answer, and the setting of its card.
        retry: Whether its card is asked again.
        answer: The right one, only where the protocol revealed it.
        hint: What was wrong, where the protocol says.
    """

    turn: Turn
    scene: Scene
    retry: bool
    answer: str | None
    hint: str | None

    @property
    def shows_rest(self) -> bool:
        """Whether the item's further columns follow. They never do where no answer is ever revealed."""
        protocol = self.scene.protocol
        may_reveal = not self.scene.feedback and (protocol.reveal_chance or protocol.choice_reveal_chance)
        return self.turn.revealed or bool(self.turn.outcome.is_right and may_reveal)

    @property
    def repeats_answer(self) -> bool:
        """After a right response: for its other meanings, its reading or its sound."""
        adds = self.turn.revealed or self.scene.protocol.explain_errors or self.scene.shown.answer_html
        return bool(adds) and self.shows_rest


def last_feedback(session: Session) -> Feedback | None:
    """None unless the last step was an answer, of a kind and in a trial that have some."""
    play, turns = as_it_stands(session)
    if (
        not turns
        or "after" in session.state
        or not (turn := turns[-1]).kind.is_reviewed
        or (scene := play.scene(turn)).feedback == "none"
    ):
        return None
    deck, card = scene.deck, session.card
    is_wrong = turn.outcome is Outcome.WRONG and not turn.kind.is_scored_later
    # A hint quotes other items, and the text of a picture is its file's name.
    has_hint = is_wrong and scene.shown.is_in_words and scene.feedback != "verdict"
    return Feedback(
        turn=turn,
        scene=scene,
        retry=card is not None and card.attempt > 1,
        answer=deck.items[turn.item].answer if turn.revealed else None,
        hint=turn.kind.hint(deck, scene.protocol, turn.item, turn.response) if has_hint else None,
    )
