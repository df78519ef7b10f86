"""The groups in which staff see sessions, and the record of what they did with them."""

from typing import ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.utils import timezone

_Row = TypeVar("_Row", bound=models.Model)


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


class AuditRecord(models.Model):
    """Who exported or erased what. It names no participant."""

    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)  # a name, so that it outlives the account
    action = models.CharField(max_length=50)
    cohort = models.ForeignKey(Cohort, models.SET_NULL, null=True, related_name="audit_records")
    detail = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"
