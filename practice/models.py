"""Classes and their homework. Schedules and progress are derived from the log."""

from collections.abc import Iterable

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from cards.models import StoredDeck
from practice.codes import CLASS_CODE_LENGTH, new_class_code
from students import access
from students.models import Cohort, Learner, Session, new_token


class Classroom(models.Model):
    """Decks shared with pupils. The cohort's members are its teachers, and see the cohort's sessions."""

    cohort = models.OneToOneField(Cohort, models.CASCADE, related_name="classroom")
    decks: "models.ManyToManyField[StoredDeck, ClassDeck]" = models.ManyToManyField(
        "cards.StoredDeck", through="ClassDeck", related_name="classrooms"
    )
    code = models.CharField(max_length=64, unique=True, default=new_token)  # the secret in its link
    short_code = models.CharField(max_length=CLASS_CODE_LENGTH, unique=True, default=new_class_code)
    is_open = models.BooleanField(default=True)  # to new pupils

    def __str__(self) -> str:
        return self.cohort.name

    def get_absolute_url(self) -> str:
        return reverse("practice:class", args=[self.pk])

    @property
    def sessions(self) -> models.QuerySet[Session]:
        """All that its teachers may see."""
        return access.sessions_in([self.cohort])

    @property
    def listed_decks(self) -> list[StoredDeck]:
        """In the order in which they were added. There is always one. Prefetch `class_decks__deck`."""
        return [each.deck for each in self.class_decks.all()]

    @property
    def join_path(self) -> str:
        return reverse("practice:join", args=[self.code])


class ClassDeck(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="class_decks", db_index=False)
    deck = models.ForeignKey("cards.StoredDeck", models.PROTECT, related_name="class_decks")
    added_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["classroom", "deck"], name="a_deck_once_per_class")]

    def __str__(self) -> str:
        return f"{self.deck} in {self.classroom}"


class Membership(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="memberships", db_index=False)
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)
    # Set only as this class's link makes the account, so it ends with the seat and no rejoining renews it.
    may_reset_password = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "learner"], name="one_seat_per_learner")]

    def __str__(self) -> str:
        return f"{self.learner} in {self.classroom}"


class PasswordCode(models.Model):
    """See `practice.passwords`. One that was used stays, without its secret, to tell its pupil so."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="password_codes")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True)
    digest = models.CharField(max_length=64, db_index=True)
    stamp = models.CharField(max_length=64)  # of the account's password and last login, as it was made

    def __str__(self) -> str:
        return f"for account {self.user_id}"


class Assignment(models.Model):
    """Homework for a class, on one of its decks.

    Attributes:
        part, sample: What the teacher chose: a `Part`, and how many of its items if not all.
        items: Their ids as they then were, so that a deck's new words undo nobody's finished work.
        goal: A key of `practice.assignments.goals.GOALS`.
        contrasts: A drill's pairs of ids.
        is_untaught: Whether it tests forms that nobody in the class had been shown.
        due_on, time_zone: Its last day, and where.
    """

    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="assignments")
    deck = models.ForeignKey("cards.StoredDeck", models.CASCADE, related_name="+")
    title = models.CharField(max_length=120)
    direction = models.CharField(max_length=12)
    part = models.JSONField(default=dict)
    sample = models.PositiveSmallIntegerField(null=True)
    items = models.JSONField(default=list)
    goal = models.CharField(max_length=10)
    contrasts = models.JSONField(default=list)
    is_untaught = models.BooleanField(default=False)
    due_on = models.DateField()
    time_zone = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("practice:assignment", args=[self.classroom_id, self.pk])


class HomeworkSitting(models.Model):
    """Says which homework a session is. The rest is derived from its log, by `assignments/marks.py`.

    Attributes:
        read_at: The session's step and scorings, added up, when that was last done.
    """

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="homework")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="sittings")
    marks = models.JSONField(default=dict)
    met_before = models.JSONField(default=list)
    read_at = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Session {self.pk} of {self.assignment}"


def _made_as_a_pupil(cohorts: Iterable[Cohort]) -> models.Q:
    """One class holds a sitting. It also counts for each other that had its learner and deck as it began."""
    shared = Session.objects.filter(
        cohort__kind=Cohort.Kind.CLASS,
        learner__memberships__classroom__cohort__in=cohorts,
        learner__memberships__classroom__class_decks__deck=models.F("deck_version__deck"),
        learner__memberships__classroom__class_decks__added_at__lte=models.F("started_at"),
        learner__memberships__joined_at__lte=models.F("started_at"),
    )
    return models.Q(pk__in=shared.values("pk"))


access.shared_with.append(_made_as_a_pupil)
