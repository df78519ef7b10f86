"""Fitted knowledge models, and the work under way on them."""

from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from cards import store
from cards.skills import skill
from jobs.models import Job
from models_pkt.registry import BASELINES, model_title
from students.counting import counted_sessions


class Fit(models.Model):
    """Some models cross-validated on stored sessions, and the best of them fitted to all those sessions.

    A finished fit never changes, so its id names a model version.

    Attributes:
        last_event: Later ones are left out, so that every fold reads one log while learners go on answering.
        candidates: The names of the models.
        job: The one before or after the folds. While they run there is none.
        rows_left_out: Those on items that this version of the deck does not have.
        model, file, checksum: The best model's name, its file, and that file's SHA-256.
        results: Its scores, learning curve and gates. See `tasks.finish`.
        report: The comparison, as HTML.
    """

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="fits")
    deck_version = models.ForeignKey("cards.DeckVersion", models.PROTECT, related_name="fits")
    direction = models.CharField(max_length=12)
    cohorts = models.ManyToManyField("students.Cohort", related_name="fits")
    sessions = models.ManyToManyField("students.Session", related_name="+")
    last_event = models.BigIntegerField()
    candidates = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")

    learners = models.PositiveIntegerField(default=0)
    rows = models.PositiveIntegerField(default=0)
    rows_left_out = models.PositiveIntegerField(default=0)

    finished_at = models.DateTimeField(null=True)
    model = models.CharField(max_length=20, blank=True)
    results = models.JSONField(default=dict)
    file = models.BinaryField(default=b"")
    checksum = models.CharField(max_length=64, blank=True)
    report = models.TextField(blank=True)

    def __str__(self) -> str:
        names = self.contenders
        subject = f"Comparison of {len(names)} models" if len(names) > 1 else f"{model_title(names[0])} model"
        return f"{subject} (fit {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("knowledge:fit", args=[self.pk])

    @property
    def skill(self) -> str:
        return skill(store.load(self.deck_version_id), self.direction)

    @cached_property
    def is_stale(self) -> bool:
        """It has read a learner who does not count now, or who has been erased."""
        everyone, counted = (
            sessions.values("learner").distinct().count()
            for sessions in (self.sessions.all(), counted_sessions(self.sessions.all()))
        )
        return counted < max(everyone, self.learners)

    @property
    def contenders(self) -> list[str]:
        return [name for name in self.candidates if name not in BASELINES]

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(Q(pk=self.job_id) | Q(pk__in=self.folds.values("job")))

    @property
    def failure(self) -> str:
        """Why it stopped, or "" if it has not."""
        if self.finished_at:
            return ""
        if failed := self.jobs.filter(status=Job.Status.FAILED).first():
            return failed.error or "No cause was given."
        return "" if self.jobs.exists() else "The cause is no longer kept."

    @property
    def status(self) -> str:
        """One of `Job.Status`."""
        if self.finished_at:
            return Job.Status.DONE
        if self.failure:
            return Job.Status.FAILED
        found = set(self.jobs.values_list("status", flat=True))
        return Job.Status.QUEUED if found == {Job.Status.QUEUED} and not self.rows else Job.Status.RUNNING


class Fold(models.Model):
    """One model on one fold. It holds learners' scores, so it is deleted when its fit finishes or fails.

    Attributes:
        records: An .npy array of `evaluation.folds.RECORD`.
        parameters: How many numbers the model fitted.
        refusal: Why this model cannot be fitted here.
    """

    fit = models.ForeignKey(Fit, models.CASCADE, related_name="folds")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    model = models.CharField(max_length=20)
    number = models.PositiveSmallIntegerField()

    done = models.BooleanField(default=False)
    records = models.BinaryField(default=b"")
    parameters = models.PositiveIntegerField(default=0)
    refusal = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{model_title(self.model)}, fold {self.number + 1}"


class Snapshot(models.Model):
    """A learner's state on a deck, as far as it was last read. See `knowledge.states`.

    Attributes:
        first_session: Of the history that it was made from, and so also whose it is and in which direction.
        model: The name of the one that made it, and a checksum.
        arrays: An .npz file of that `format`.
    """

    first_session = models.ForeignKey("students.Session", models.CASCADE, related_name="+", db_index=False)
    deck_version = models.ForeignKey("cards.DeckVersion", models.CASCADE, related_name="+")
    model = models.CharField(max_length=200)
    format = models.PositiveSmallIntegerField()
    stored_at = models.DateTimeField()
    arrays = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["first_session", "deck_version", "model"], name="one_snapshot")
        ]

    def __str__(self) -> str:
        return f"From session {self.first_session_id}, by {self.model}"
