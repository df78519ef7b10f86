"""The scoring models that staff fit to their own labels, which of them scores whom, and disputed scores."""

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from scoring.embeddings import FORMAT
from students.models import Cohort, Event


class Refit(models.Model):
    """The bundled model fitted again with more labels. It has no version until its job is done."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    title = models.CharField(max_length=200)
    uploaded = models.JSONField(default=list)  # rows of scoring.pairs.Labelled
    use_corrections = models.BooleanField(default=True)
    cohorts = models.ManyToManyField(Cohort, related_name="+")  # whose corrections it learned from
    embeddings = models.BooleanField(default=False)  # it can use the language model
    format = models.PositiveSmallIntegerField(default=FORMAT)  # of its content; it says which language model
    version = models.CharField(max_length=100, blank=True)
    content = models.BinaryField(default=b"")
    comparison = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("synonyms:refit", args=[self.pk])


class Adoption(models.Model):
    """Which model scores a cohort, so that one experimenter's refit never alters another's study.

    cohort: None for the site's default.
    refit: None for the bundled model.
    embeddings: whether a study is scored with the language model, as its first response fixed it. None
        until then, and for other cohorts: the language model is used whenever it is at hand.
    """

    cohort = models.OneToOneField(Cohort, models.CASCADE, null=True, related_name="+")
    refit = models.ForeignKey(Refit, models.PROTECT, null=True, related_name="adoptions")
    embeddings = models.BooleanField(null=True)

    def __str__(self) -> str:
        return f"{self.refit or 'The bundled model'} for {self.cohort or 'the site'}"


class Dispute(models.Model):
    """A learner's word that a response deserved more. It is open until staff set that response's level."""

    event = models.OneToOneField(Event, models.CASCADE, related_name="dispute")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Dispute of event {self.event_id}"
