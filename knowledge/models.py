"""Fitted knowledge models, and the work under way on them."""

import secrets
from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Count, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from cards import store
from cards.skills import skill
from jobs.models import Job
from models_pkt.registry import BASELINES, DEFAULT_MODEL, model_title
from students.counting import counted_sessions
from students.models import Cohort


class Fit(models.Model):
    """Some models cross-validated on stored sessions, and the best of them fitted to all those sessions.

    A finished fit never changes, so its id names a model version.

    Attributes:
        last_event: Later ones are left out, so that every fold reads one log while learners go on answering.
        candidates: The names of the models.
        job: The one before or after the folds. While they run there is none.
        rows_left_out: Those on items that this version of the deck does not have.
        model, file, checksum: The best model's name, its file, and that file's SHA-256.
        results: Its scores, learning curve, gates and verdict. See `tasks.finish`.
        adopted: Whether it beat the model in use, and so serves its classes and imported logs.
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
    adopted = models.BooleanField(default=False)

    def __str__(self) -> str:
        names = self.contenders
        subject = f"Comparison of {len(names)} models" if len(names) > 1 else f"{model_title(names[0])} model"
        return f"{subject} (fit {self.pk})"

    def get_absolute_url(self) -> str:
        return reverse("knowledge:fit", args=[self.pk])

    @property
    def name(self) -> str:
        """See `versions`."""
        return f"fit-{self.pk}-{self.checksum[:12]}"

    @property
    def skill(self) -> str:
        return skill(store.load(self.deck_version_id), self.direction)

    @cached_property
    def is_stale(self) -> bool:
        """It has read a learner who does not count now, or who has been erased."""
        counts = Q(pk__in=counted_sessions(self.sessions.all()))
        found = self.sessions.aggregate(
            everyone=Count("learner", distinct=True), counted=Count("learner", distinct=True, filter=counts)
        )
        return bool(found["counted"] < max(found["everyone"], self.learners))

    @property
    def is_personal(self) -> bool:
        return self.model == DEFAULT_MODEL

    @property
    def servable_cohorts(self) -> QuerySet[Cohort]:
        """A study keeps the model that it opened with."""
        return self.cohorts.exclude(kind=Cohort.Kind.STUDY)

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


class StateSnapshot(models.Model):
    """A learner's state on a deck, as far as it was last read. See `knowledge.states`.

    Attributes:
        first_session: Of the history that it was made from, and so also whose it is and in which direction.
        began_at: When that session began, since an id alone may come to mean another row.
        model: The name of the one that made it, and a checksum.
        arrays: An .npz file of that `format`.
    """

    first_session = models.ForeignKey("students.Session", models.CASCADE, related_name="+", db_index=False)
    deck_version = models.ForeignKey("cards.DeckVersion", models.CASCADE, related_name="+")
    began_at = models.DateTimeField()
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


def new_refit_name() -> str:
    """Not from a row's id, which a restore may give to another."""
    return f"refit-{secrets.token_hex(8)}"


class RefitQuerySet(models.QuerySet["RecallRefit"]):
    def in_use(self) -> "RefitQuerySet":
        return self.filter(adopted=True, retired_at=None)


class RecallRefit(models.Model):
    """Recall fitted again by a worker, unasked, for a deck or for one learner of it.

    Attributes:
        learner: Whose own it is, and with whom it is erased. None for a deck's.
        answers: How many there were to read when it was queued. The next waits until they have grown.
        learners, learner_count: Those whom it read, and how many, so that an erasure shows.
        rival: The name of the model in use, which it had to beat.
        verdict: An `evaluation.verdicts.RefitVerdict`. Empty if the later answers were too few for one.
        parameters: See `refit_parameters`. Only an adopted one has them, and only while they are needed.
        fitted_until: When the last answer that it was fitted to was asked for.
        retired_at: When it went out of use.
    """

    name = models.CharField(max_length=30, unique=True, default=new_refit_name)
    deck = models.ForeignKey("cards.StoredDeck", models.CASCADE, related_name="refits", db_index=False)
    direction = models.CharField(max_length=12)
    learner = models.ForeignKey("students.Learner", models.CASCADE, null=True, related_name="refits")
    answers = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")

    finished_at = models.DateTimeField(null=True)
    learners = models.ManyToManyField("students.Learner", related_name="+")
    learner_count = models.PositiveIntegerField(default=0)
    rival = models.CharField(max_length=40, blank=True)
    verdict = models.JSONField(default=dict)
    adopted = models.BooleanField(default=False)
    parameters = models.JSONField(default=dict)
    fitted_until = models.DateTimeField(null=True)
    retired_at = models.DateTimeField(null=True)

    objects = RefitQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["deck", "learner"], name="refit_by_subject")]

    def __str__(self) -> str:
        return self.name

    @property
    def skill(self) -> str:
        return skill(self.deck.latest, self.direction)
