"""A study, and its conditions."""

import json
from functools import cached_property, lru_cache

from django.db import models
from django.urls import reverse
from django.utils import timezone

from cards.blocks.dealing import cell_count
from cards.settings import read
from students.models import Cohort, new_token
from studies.analysis_schema import Analysis
from studies.itinerary import Itinerary
from studies.schema import Design


class Study(models.Model):
    """An experiment.

    Its experimenters are the members of its cohort. Once it opens, its design can only be corrected.
    """

    EXPLORATION_FORMAT = 1

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    name = models.CharField(max_length=100, unique=True)
    cohort = models.OneToOneField(Cohort, models.PROTECT, related_name="study")
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    document = models.JSONField()  # the design, as its file has it
    exploration = models.JSONField(null=True)  # the analysis, where it was changed after opening
    # A practice run: all who enter it are simulated, and count in it.
    rehearsal = models.BooleanField(default=False)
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

    @classmethod
    def lock(cls, pk: int) -> "Study":
        """The study as it now stands, held until the transaction ends.

        Every change to who is in a study takes this one lock first, so none can deadlock with another.
        """
        return cls.objects.select_for_update(no_key=True).get(pk=pk)

    @cached_property
    def design(self) -> Design:
        return Design.parse(self.document)

    @property
    def analysis(self) -> Analysis:
        """As it stands. The design has the frozen one."""
        if self.exploration is None:
            return self.design.analysis
        return read(Analysis, {name: each for name, each in self.exploration.items() if name != "format"})

    def itinerary(self, condition: str) -> Itinerary:
        return _itinerary(json.dumps(self.document), condition)

    @property
    def is_counterbalanced(self) -> bool:
        blocks = (block for visit in self.design.visits for block in visit.blocks)
        return cell_count(self.design.within, blocks) > 1

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def join_path(self) -> str:
        return reverse("join:arrive", args=[self.code])

    @property
    def preview_path(self) -> str:
        return reverse("join:arrive", args=[self.preview_code])


@lru_cache(maxsize=128)  # every page of every participant asks, and a term of visits takes long to spell out
def _itinerary(document: str, condition: str) -> Itinerary:
    design = Design.parse(json.loads(document))
    return Itinerary(design, next(each for each in design.conditions if each.name == condition))


class Condition(models.Model):
    """A condition of the design, with its deck enciphered and pinned and its protocol spelled out.

    `model` names the knowledge model that it opened with, which plans its cards and draws its grids.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="conditions", db_index=False)
    name = models.CharField(max_length=100)
    quota = models.PositiveIntegerField(null=True)
    deck_version = models.ForeignKey("cards.DeckVersion", models.PROTECT, related_name="+")
    protocol = models.JSONField()
    model = models.CharField(max_length=40)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_condition_per_name")]

    def __str__(self) -> str:
        return self.name
