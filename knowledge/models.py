"""Fitted knowledge models, and the work under way on them."""

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from cards import store
from cards.deck import Deck
from jobs.models import Job
from models_pkt.registry import BASELINES, model_title


class Fit(models.Model):
    """Some models cross-validated on stored sessions, and the best of them fitted to all those sessions.

    A finished fit never changes, so its id names a model version.
    """

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="fits")
    deck_version = models.ForeignKey("cards.DeckVersion", models.PROTECT, related_name="fits")
    direction = models.CharField(max_length=12)
    cohorts = models.ManyToManyField("students.Cohort", related_name="fits")
    sessions = models.ManyToManyField("students.Session", related_name="+")
    # Later events are left out, so that every fold reads the same log while learners go on answering.
    last_event = models.BigIntegerField()
    candidates = models.JSONField()  # names of models
    created_at = models.DateTimeField(default=timezone.now)
    # The job before or after the folds. While they run there is none.
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")

    learners = models.PositiveIntegerField(default=0)
    rows = models.PositiveIntegerField(default=0)
    rows_left_out = models.PositiveIntegerField(default=0)  # they belong to other versions of the deck

    finished_at = models.DateTimeField(null=True)
    model = models.CharField(max_length=20, blank=True)
    results = models.JSONField(default=dict)  # see tasks.finish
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
    def deck(self) -> Deck:
        return store.load(self.deck_version_id).facing(self.direction)

    @property
    def contenders(self) -> list[str]:
        return [name for name in self.candidates if name not in BASELINES]

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(Q(pk=self.job_id) | Q(pk__in=self.folds.values("job")))

    @property
    def status(self) -> str:
        """One of `Job.Status`."""
        if self.finished_at:
            return Job.Status.DONE
        found = set(self.jobs.values_list("status", flat=True))
        if Job.Status.FAILED in found:
            return Job.Status.FAILED
        return Job.Status.QUEUED if found == {Job.Status.QUEUED} and not self.rows else Job.Status.RUNNING


class Fold(models.Model):
    """One model on one fold. It holds learners' scores, so it is deleted when its fit finishes."""

    fit = models.ForeignKey(Fit, models.CASCADE, related_name="folds")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    model = models.CharField(max_length=20)
    number = models.PositiveSmallIntegerField()

    done = models.BooleanField(default=False)
    records = models.BinaryField(default=b"")  # an .npy array of `evaluation.folds.RECORD`
    parameters = models.PositiveIntegerField(default=0)
    refusal = models.TextField(blank=True)  # why this model cannot be fitted here

    def __str__(self) -> str:
        return f"{model_title(self.model)}, fold {self.number + 1}"
