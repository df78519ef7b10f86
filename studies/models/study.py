"""A study, and its conditions."""

from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from students.models import Cohort, new_token
from studies.design.schema import Design


class Study(models.Model):
    """Its experimenters are the members of its cohort. Only a draft's design can change."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    name = models.CharField(max_length=100, unique=True)
    cohort = models.OneToOneField(Cohort, models.PROTECT, related_name="study")
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    document = models.JSONField()  # the design, as its file has it
    excluded_studies = models.ManyToManyField("self", symmetrical=False, related_name="+")
    code = models.CharField(max_length=64, unique=True, default=new_token)
    preview_code = models.CharField(max_length=64, unique=True, default=new_token)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("studies:detail", args=[self.pk])

    @cached_property
    def design(self) -> Design:
        return Design.parse(self.document)

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def join_path(self) -> str:
        return reverse("join:arrive", args=[self.code])

    @property
    def preview_path(self) -> str:
        return reverse("join:arrive", args=[self.preview_code])


class Condition(models.Model):
    """A condition of the design, with its deck enciphered and pinned and its protocol spelled out."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions", db_index=False)
    name = models.CharField(max_length=100)
    quota = models.PositiveIntegerField(null=True)
    deck_version = models.ForeignKey("cards.DeckVersion", models.PROTECT, related_name="+")
    protocol = models.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_condition_per_name")]

    def __str__(self) -> str:
        return self.name
