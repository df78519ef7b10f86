"""The answers of some sittings on one deck, gathered by item."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from cards.deck import Deck
from cards.item import Item
from cards.kinds import FLIP, KINDS, TP, Kind
from cards.outcomes import Outcome
from cards.text import normalise
from students.amendments import ACCEPTED, may_amend
from students.models import Event, Score, Session
from students.scores import standing, with_scores
from synonyms.feedback import ScoreFeedback


class GivenAnswer(NamedTuple):
    """One card's answer that stands.

    Attributes:
        text: As typed or chosen. Empty for a pass, and for a flip.
        is_overruled, is_accepted: Whether the learner said that it was right, and that it always is.
        note: What the scorer said of a synonym.
    """

    session: Session
    step: int
    kind: Kind
    text: str
    outcome: Outcome
    is_overruled: bool
    is_accepted: bool
    note: str

    @property
    def can_be_overruled(self) -> bool:
        return self.kind is TP and bool(self.text) and may_amend(self.session)


class Mistake(NamedTuple):
    """One wrong answer to an item, however often a sitting had it.

    Attributes:
        first: Stands for them all.
        steps: In the session of the first.
    """

    first: GivenAnswer
    steps: list[int]
    diagnosis: str

    @property
    def is_flip(self) -> bool:
        return self.first.kind is FLIP

    @property
    def times(self) -> str:
        return {1: "", 2: " twice"}.get(len(self.steps), f" {len(self.steps)} times")


@dataclass
class ItemAnswers:
    """One item's, in the order in which they were given."""

    deck: Deck
    position: int
    answers: list[GivenAnswer]

    @property
    def item(self) -> Item:
        return self.deck.items[self.position]

    @property
    def is_missed(self) -> bool:
        return any(each.outcome.is_miss for each in self.answers)

    @property
    def was_marked_wrong(self) -> bool:
        return self.is_missed or any(each.is_overruled for each in self.answers)

    @property
    def awaits_score(self) -> bool:
        return any(each.outcome is Outcome.UNSCORED for each in self.answers)

    @property
    def is_right(self) -> bool:
        """Every time that it was asked."""
        return self.ended_right and not (self.is_missed or self.awaits_score)

    @property
    def ended_right(self) -> bool:
        asked = [each for each in self.answers if each.kind.asks]
        return bool(asked) and asked[-1].outcome.is_right

    @property
    def mistakes(self) -> list[Mistake]:
        same: dict[object, list[GivenAnswer]] = {}
        for each in self.answers:
            if each.outcome.is_miss or each.is_overruled:
                key = each.session.pk, each.text and each.kind, normalise(each.text), each.is_overruled
                same.setdefault(key, []).append(each)
        return [
            Mistake(own[0], [each.step for each in own], self._diagnosis(own[0])) for own in same.values()
        ]

    def _diagnosis(self, given: GivenAnswer) -> str:
        # A hint quotes other items, and the text of a picture is its file's name.
        if given.outcome is not Outcome.WRONG or not (given.text and self.item.is_in_words):
            return ""
        if given.kind.is_scored_later:
            return given.note
        return given.kind.hint(self.deck, given.session.setup.protocol, self.position, given.text) or ""


def answers_by_item(sessions: Sequence[Session], deck: Deck) -> list[ItemAnswers]:
    """Items that this version of the deck lacks are left out."""
    by_id, found = {pk: each for each in sessions for pk in each.parts}, dict[int, ItemAnswers]()
    events = with_scores(Event.objects.counted().filter(session__in=by_id))
    accepted = Exists(standing(ACCEPTED).filter(event=OuterRef("pk")))
    for event in events.annotate(is_accepted=accepted).order_by("answered_at", "sequence"):
        if (position := deck.position_of.get(event.item)) is None:
            continue
        kind, outcome = KINDS[event.kind], Outcome(event.outcome)
        score = Score(level=event.score_level, note=event.score_note) if event.score_level else None
        wording = ScoreFeedback(True, score, None, True).wording
        as_typed = event.typed if kind.is_typed and event.response else ""
        given = GivenAnswer(
            session=by_id[event.session_id],
            step=event.sequence,
            kind=kind,
            text="" if kind is FLIP else as_typed or event.response,
            outcome=outcome,
            is_overruled=outcome.is_right and event.correct is False,
            is_accepted=event.is_accepted,
            note=f"{wording.text}." if wording else "",
        )
        found.setdefault(position, ItemAnswers(deck, position, [])).answers.append(given)
    return list(found.values())
