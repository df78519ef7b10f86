"""What was fixed when a session began, and where it stands."""

from functools import cached_property
from typing import Any, ClassVar, Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from cards import store
from cards.blocks.script import Script
from cards.deck import RECOGNITION, Deck
from cards.models import deck_with
from cards.policies import Plan, Setup
from cards.protocol import Protocol
from cards.steps import Card
from students.models.cohorts import ByHiding, Cohort
from students.models.labels import new_label
from students.models.learners import Learner

STATE_FORMAT = 2


def state_of(card: Card | None, *, after_time_out: bool = False, after: str = "") -> dict[str, Any]:
    """A session's `state`. It holds only what its screen needs, since the log has the rest.

    `after` names what the last step was spent on, if that was no answer.
    """
    state = {"format": STATE_FORMAT, "card": card and card._asdict()}
    if after:
        return state | {"after": after}
    return state | {"after_time_out": True} if after_time_out else state


class Session(models.Model):
    """One sitting. It keeps its deck version, protocol and seed, so its log never changes meaning."""

    learner = models.ForeignKey(Learner, models.CASCADE, related_name="sessions", db_index=False)
    label = models.CharField(max_length=200, default=new_label)
    # An imported session has no address, since nobody can play it.
    token = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    cohort = models.ForeignKey(Cohort, models.PROTECT, null=True, related_name="sessions")
    condition = models.CharField(max_length=200, blank=True)
    preview = models.BooleanField(default=False)
    deck_version = models.ForeignKey("cards.DeckVersion", models.PROTECT, related_name="sessions")
    direction = models.CharField(max_length=12, default=RECOGNITION)
    protocol = models.JSONField(default=dict)
    plan = models.JSONField(default=dict)
    seed = models.BigIntegerField(default=0)
    is_scripted = models.BooleanField(default=False)  # whether it has a `SessionScript`
    # Where a finished session leads, in place of the results page.
    exit_path = models.CharField(max_length=300, blank=True)

    # What an imported export said of it that this site cannot work out: "study", "simulated", "visit" and
    # "cell". Also the "columns" among its events' particulars, and "has_turned" if any asks the other way.
    origin = models.JSONField(default=dict)

    # The step that is waiting for an answer, and its card.
    step = models.PositiveIntegerField(default=1)
    state = models.JSONField(default=dict)
    # A step is never used twice, nor a card's number in the log, so after an undo both run ahead.
    spent_steps = models.PositiveIntegerField(default=0, db_default=0)  # those with no answer that counts
    card_offset = models.IntegerField(default=0, db_default=0)  # from a card's number to that in the log
    # After an edit, a sitting goes on in a session on the deck's new version. This is the one it began in.
    # The later takes over the counts of turns and cards, so that a sum over sessions has each once.
    continues = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # Kept beside the log so that lists of sessions need not read it.
    cards_done = models.PositiveIntegerField(default=0)
    scorings = models.PositiveIntegerField(default=0)  # rises whenever one of its events is scored or amended
    started_at = models.DateTimeField(default=timezone.now)
    active_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    is_hidden = models.BooleanField(default=False)

    objects: ClassVar[ByHiding[Self]] = ByHiding()
    hidden: ClassVar[ByHiding[Self]] = ByHiding(is_hidden=True)

    class Meta:
        indexes = [
            models.Index(fields=["learner", "id"], name="sessions_in_order"),
            models.Index(fields=["id"], condition=models.Q(is_hidden=True), name="hidden_sessions"),
        ]
        constraints = [models.UniqueConstraint(fields=["learner", "label"], name="one_session_per_label")]

    def __str__(self) -> str:
        return self.label

    def get_absolute_url(self) -> str:
        return reverse("students:play", args=[self.token])

    @cached_property
    def media_path(self) -> str:
        """With a stored name after it, the address of one of its deck's pictures or sounds."""
        return f"{self.get_absolute_url()}media/"

    @cached_property
    def deck_fingerprint(self) -> str:
        """The answer path reads it along with the session."""
        return store.fingerprint_of(self.deck_version_id)

    @property
    def deck(self) -> Deck:
        """The deck as this session shows it."""
        return deck_with(self.deck_fingerprint).facing(self.direction)

    @cached_property
    def account_id(self) -> int | None:
        """Its learner's user. An answer reads it with the session."""
        return self.learner.user_id

    @cached_property
    def setup(self) -> Setup:
        return Setup(self.deck, Protocol(**self.protocol), self.seed, Plan(**self.plan))

    @cached_property
    def script(self) -> Script | None:
        """None where it runs the paper's, as its protocol sets that."""
        return Script.from_json(self.stored_script.content) if self.is_scripted else None

    @property
    def card(self) -> Card | None:
        return Card.from_json(self.state["card"]) if self.state.get("card") else None

    @property
    def turn_count(self) -> int:
        return self.step - 1 - self.spent_steps

    @cached_property
    def parts(self) -> dict[int, int]:
        """The sessions of its sitting up to itself, each with its deck version. Only an edit makes more."""
        if not (first := self.continues_id):
            return {self.pk: self.deck_version_id}
        parts = Session.objects.filter(models.Q(pk=first) | models.Q(continues=first), pk__lte=self.pk)
        return dict(parts.values_list("pk", "deck_version"))


CONTINUED = models.Q(state__has_key="continued")  # of sessions: another `continues` its sitting
TURN_COUNT = models.F("step") - 1 - models.F("spent_steps")  # of sessions, without reading their events


class SessionScript(models.Model):
    """The blocks that a session runs. They stand apart, since an answer and a list of sessions need none."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="stored_script")
    content = models.JSONField()

    def __str__(self) -> str:
        return f"Script of session {self.pk}"
