"""What learners said of their own records."""

from typing import Any, Self

from django.db import models
from django.utils import timezone

from cards.ids import ID_LENGTH
from students.models.learners import Learner
from students.models.sessions import Session


class Amendment(models.Model):
    """What a learner said of their own record. Append-only: one is taken back by another that `undoes` it.

    A kind that is about an item, and no one answer, has no `event`.

    Attributes:
        session, step: Where it was made, and the step that it used up, if any.
        card: The one that was waiting then, for an undo to bring back.
    """

    class Kind(models.TextChoices):
        RIGHT = "right"  # the event counts as right
        ACCEPTED = "accepted"  # `text` is right for the item from now on
        WITHDRAWN = "withdrawn"  # the event counts nowhere
        KNOWN = "known"  # the item needs no teaching, and rests
        SUSPENDED = "suspended"  # the item stays out of practice; `text` is "anki" if a package said so
        EDITED = "edited"  # its owner corrected the item from a card; `text` names the deck's new version
        UNDONE = "undone"

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="amendments")
    deck = models.ForeignKey("cards.StoredDeck", models.CASCADE, related_name="+")
    direction = models.CharField(max_length=12)
    session = models.ForeignKey(Session, models.CASCADE, null=True, related_name="amendments")
    step = models.PositiveIntegerField(null=True)
    card = models.JSONField(null=True)
    event = models.ForeignKey("students.Event", models.CASCADE, null=True, related_name="amendments")
    item = models.CharField(max_length=ID_LENGTH)
    kind = models.CharField(max_length=20)  # a value of `Kind`
    text = models.TextField(blank=True)
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.kind} {self.item}"

    @classmethod
    def made_in(cls, session: Session, **fields: Any) -> Self:
        """Unsaved."""
        course = {"deck_id": session.deck_version.deck_id, "direction": session.direction}
        return cls(session=session, learner_id=session.learner_id, **course, **fields)

    def undoing(self, **fields: Any) -> "Amendment":
        """The one that takes it back, unsaved."""
        same = {
            name: getattr(self, name) for name in ("learner_id", "deck_id", "direction", "event_id", "item")
        }
        return Amendment(kind=self.Kind.UNDONE, undoes=self, **same, **fields)
