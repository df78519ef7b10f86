"""Learners, their sessions and the log. Everything else about a learner is derived from these."""

import secrets
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from cards import store
from cards.blocks.script import Script
from cards.deck import RECOGNITION, Deck
from cards.ids import ID_LENGTH
from cards.models import deck_with
from cards.policies import Plan, Setup
from cards.protocol import Protocol
from cards.steps import Card

STATE_FORMAT = 2
# The chances, in percent, at which a learner may have an item come back. Chosen by judgement.
TARGETS = (70, 75, 80, 85, 90, 95, 97)
USUAL_TARGET = 90

_Row = TypeVar("_Row", bound=models.Model)


def new_label() -> str:
    """An opaque id. It starts with a letter so that no spreadsheet reads it as a number."""
    return "m" + secrets.token_hex(6)


def new_token() -> str:
    """A secret for an address: 192 bits."""
    return secrets.token_urlsafe(24)


def state_of(card: Card | None, *, after_time_out: bool = False, after: str = "") -> dict[str, Any]:
    """A session's `state`. It holds only what its screen needs, since the log has the rest.

    `after` names what the last step was spent on, if that was no answer.
    """
    state = {"format": STATE_FORMAT, "card": card and card._asdict()}
    if after:
        return state | {"after": after}
    return state | {"after_time_out": True} if after_time_out else state


class ByHiding(models.Manager[_Row]):
    """An import is hidden while it is written or deleted: see `students.logs.importing.hiding`."""

    def __init__(self, *, is_hidden: bool = False) -> None:
        super().__init__()
        self.is_hidden = is_hidden

    def get_queryset(self) -> models.QuerySet[_Row]:
        return super().get_queryset().filter(is_hidden=self.is_hidden)


class Cohort(models.Model):
    """Sessions that belong together. Staff see the cohorts they are members of; admins see everything."""

    class Kind(models.TextChoices):
        STUDY = "study"
        IMPORT = "import"
        CLASS = "class"

    name = models.CharField(max_length=200)
    kind = models.CharField(max_length=10, choices=Kind)
    members = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="cohorts")
    created_at = models.DateTimeField(default=timezone.now)
    is_hidden = models.BooleanField(default=False)

    objects: ClassVar[ByHiding[Self]] = ByHiding()
    hidden: ClassVar[ByHiding[Self]] = ByHiding(is_hidden=True)

    def __str__(self) -> str:
        return self.name


class Learner(models.Model):
    label = models.CharField(max_length=200, default=new_label)
    # The import that brought this learner. Its labels are someone else's, so they may repeat ours.
    source = models.ForeignKey(Cohort, models.PROTECT, null=True, related_name="imported_learners")
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="learner")
    target = models.PositiveSmallIntegerField(null=True)  # of `TARGETS`, once they have chosen one
    time_zone = models.CharField(max_length=64, blank=True, db_default="")  # read it through `students.days`
    # The most that Today may hold, once they have chosen.
    daily_minutes = models.PositiveSmallIntegerField(null=True)
    daily_new = models.PositiveSmallIntegerField(null=True)
    left_out = models.JSONField(null=True)  # of Today: pairs of a deck's id and a direction

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["label", "source"], name="one_label_per_import"),
            models.UniqueConstraint(
                fields=["label"], condition=models.Q(source=None), name="one_label_per_site"
            ),
        ]

    def __str__(self) -> str:
        return self.label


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


class SessionScript(models.Model):
    """The blocks that a session runs. They stand apart, since an answer and a list of sessions need none."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="stored_script")
    content = models.JSONField()

    def __str__(self) -> str:
        return f"Script of session {self.pk}"


class EventQuerySet(models.QuerySet["Event"]):
    def counted(self) -> Self:
        """Without the answers that were undone, which only the log and a learner's own download have."""
        return self.exclude(amendments__kind=Amendment.Kind.WITHDRAWN)


class Event(models.Model):
    """One attempt at a card. Append-only: a row leaves only when its learner is erased."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="events", db_index=False)
    sequence = models.PositiveIntegerField()
    card = models.PositiveIntegerField()
    attempt = models.PositiveIntegerField()
    phase = models.CharField(max_length=5)
    kind = models.CharField(max_length=8)
    item = models.CharField(max_length=ID_LENGTH)  # its id; the text beside it is as it was shown
    prompt = models.TextField()
    answer = models.TextField()
    options = models.TextField(blank=True)  # joined as in the log CSV
    context = models.CharField(max_length=4, blank=True)  # a SYN card's sentence: high or low constraint
    response = models.TextField(blank=True)
    typed = models.TextField(blank=True)
    correct = models.BooleanField(null=True)  # also in the quiz, which gives no feedback
    feedback = models.CharField(max_length=9)
    revealed = models.BooleanField()

    rating = models.TextField(blank=True, db_default="")  # given after the response, where its trial asks

    # Its place in the design, as `cards.blocks.scenes.Scene` has it. A page has no item.
    block = models.TextField(blank=True, db_default="")
    trial = models.TextField(blank=True, db_default="")  # or the name of a page's question
    round = models.PositiveIntegerField(null=True)
    exposure = models.PositiveIntegerField(null=True)
    lag = models.PositiveIntegerField(null=True)
    practice = models.BooleanField(db_default=False)
    direction = models.TextField(blank=True, db_default="")  # empty where it is the session's
    particulars = models.JSONField(null=True)  # in an imported session, under the names of the log's columns

    policy = models.CharField(max_length=100, blank=True)
    probability = models.FloatField(null=True)
    reason = models.JSONField(null=True)

    # The server's clock, then what the browser reported. An imported log may have neither.
    served_at = models.DateTimeField(null=True)
    answered_at = models.DateTimeField(null=True)
    client_at = models.DateTimeField(null=True)
    client_ms = models.BigIntegerField(null=True)
    pasted = models.BooleanField(null=True)
    tabbed_away = models.BooleanField(null=True)

    # The lengths that the design set, then the browser's readings. `students.logs.details` describes each.
    steps_planned_ms = models.JSONField(null=True)
    planned_ms = models.BigIntegerField(null=True)
    feedback_planned_ms = models.BigIntegerField(null=True)
    steps_ms = models.JSONField(null=True)
    first_key_ms = models.BigIntegerField(null=True)
    timed_out = models.BooleanField(null=True)
    rating_ms = models.BigIntegerField(null=True)
    hidden_ms = models.BigIntegerField(null=True)
    interrupted = models.BooleanField(null=True)
    prior_wait_ms = models.BigIntegerField(null=True)
    prior_feedback_ms = models.BigIntegerField(null=True)

    objects = EventQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["session"],
                condition=models.Q(reason__has_key="fallback_from"),
                name="policy_failures",
            )
        ]
        constraints = [models.UniqueConstraint(fields=["session", "sequence"], name="one_event_per_step")]

    def __str__(self) -> str:
        return f"{self.kind} {self.card}.{self.attempt}"


STAFF = "staff"  # in place of a model's version, on a score that a person gave


class Score(models.Model):
    """One judgement of a response. A new one retires the current one, and none is ever rewritten."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="scores")
    current = models.BooleanField(default=True)
    model = models.CharField(max_length=100)  # the version that made it, or STAFF for a correction
    level = models.PositiveSmallIntegerField()
    p1 = models.FloatField()
    p2 = models.FloatField()
    p3 = models.FloatField()
    p4 = models.FloatField()
    confidence = models.FloatField()
    note = models.CharField(max_length=20, blank=True)  # a value of scoring.verdict.Note
    read_as = models.TextField(blank=True)  # the response with its spelling corrected, where that differs
    corrected_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["event"], condition=models.Q(model=STAFF), name="corrections")]
        constraints = [
            models.UniqueConstraint(
                fields=["event"], condition=models.Q(current=True), name="one_current_score"
            ),
            models.CheckConstraint(condition=models.Q(level__range=(1, 4)), name="score_has_a_level"),
        ]

    def __str__(self) -> str:
        return f"{self.level} by {self.model}"


class Refusal(models.Model):
    """A guess that the protocol did not take. It is no attempt, so it stands apart from the log."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="refusals")
    sequence = models.PositiveIntegerField()  # of the event that ended this step
    card = models.PositiveIntegerField()
    prompt = models.TextField()
    typed = models.TextField()
    answered_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.typed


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
    event = models.ForeignKey(Event, models.CASCADE, null=True, related_name="amendments")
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


class AuditRecord(models.Model):
    """Who exported or erased what. It names no participant."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)  # a name, so that it outlives the account
    action = models.CharField(max_length=50)
    cohort = models.ForeignKey(Cohort, models.SET_NULL, null=True, related_name="audit_records")
    detail = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"
