"""What a learner is told about a response."""

from typing import Any, NamedTuple

from cards.item import Item
from scoring.verdict import ACCEPTED, Note, is_doubtful
from students.models import STAFF, Cohort, Score, Session
from students.sessions.playing import turn_at
from synonyms import policy
from synonyms.models import Dispute


class Wording(NamedTuple):
    mark: str
    text: str
    tone: str


_BY_LEVEL = {
    4: Wording("✓", "Spot on", "good"),
    3: Wording("✓", "Very close", "good"),
    2: Wording("≈", "Loosely related", "warn"),
    1: Wording("✗", "Not related", "bad"),
}
_BY_NOTE: dict[str, Wording] = {
    Note.OPPOSITE: Wording("⇄", "That’s the opposite", "bad"),
    Note.TARGET: Wording("✗", "That’s the word itself", "bad"),
    Note.EMPTY: Wording("✗", "Passed", "bad"),
    Note.UNRECOGNISED: Wording("?", "We don’t know that as an English word", "bad"),
}


class ScoreFeedback(NamedTuple):
    graded: bool  # False in the quiz, and in a study that withholds feedback
    score: Score | None  # None until the worker has been
    meaning: Item | None  # only where the log says that it was revealed
    in_practice: bool

    @property
    def pending(self) -> bool:
        return self.graded and self.score is None

    @property
    def doubtful(self) -> bool:
        return self.score is not None and is_doubtful(self.score.p3 + self.score.p4)

    @property
    def disputable(self) -> bool:
        """A study's participants all meet the same pages, and a person's judgement is final."""
        if not self.in_practice or (score := self.score) is None:
            return False
        return score.level < ACCEPTED and score.model != STAFF and score.note != Note.EMPTY

    @property
    def disputed(self) -> bool:
        return self.score is not None and Dispute.objects.filter(event=self.score.event_id).exists()

    @property
    def wording(self) -> Wording | None:
        return (_BY_NOTE.get(self.score.note) or _BY_LEVEL[self.score.level]) if self.score else None


def is_practice(session: Session) -> bool:
    return not (session.exit_path or (session.cohort and session.cohort.kind == Cohort.Kind.STUDY))


def gives_feedback(session: Session) -> bool:
    protocol = session.setup.protocol
    return protocol.policy != policy.NAME or policy.SynonymPolicy.read_settings(protocol).feedback


def feedback_on(session: Session, step: int) -> ScoreFeedback | None:
    """None unless a synonym card was answered at that step."""
    play, turn = turn_at(session, step)
    if turn is None or not turn.kind.is_scored_later:
        return None
    scene = play.scene(turn)
    graded = scene.feedback != "none" if scene.feedback else gives_feedback(session)
    scores = Score.objects.filter(event__session=turn.session, event__sequence=step, current=True)
    meaning = scene.shown if turn.revealed else None
    return ScoreFeedback(graded, scores.first() if graded else None, meaning, is_practice(session))


def for_api(session: Session, step: int) -> dict[str, Any]:
    """`score` is null while it is pending, and absent where none will be told."""
    feedback = feedback_on(session, step)
    if feedback is None or not feedback.graded:
        return {}
    if (score := feedback.score) is None or feedback.wording is None:
        return {"score": None}
    told = {name: getattr(score, name) for name in ("level", "confidence", "note", "read_as", "model")}
    probabilities = [score.p1, score.p2, score.p3, score.p4]
    return {"score": told | {"probabilities": probabilities, "message": feedback.wording.text}}
