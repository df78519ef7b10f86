"""The log: attempts at cards, their scores, and the guesses that were refused."""

from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from cards.ids import ID_LENGTH
from students.models.amendments import Amendment
from students.models.sessions import Session


def withdrawn(*by: models.Q) -> models.Exists:
    """Of an event: whether its learner took it back with Undo, `by` any amendment or only by such ones."""
    undos = Amendment.objects.filter(*by, kind=Amendment.Kind.WITHDRAWN)
    return models.Exists(undos.filter(event=models.OuterRef("pk")))


class EventQuerySet(models.QuerySet["Event"]):
    def counted(self, *by: models.Q) -> Self:
        """Without the answers that were `withdrawn`, which only the log and a learner's own download have."""
        return self.filter(~withdrawn(*by))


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
