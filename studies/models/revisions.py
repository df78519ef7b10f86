"""The recent past of a draft's design."""

from django.db import models

from studies.models.study import Study


class Revision(models.Model):
    """A draft's design as one change in the pages left it. They are deleted when the study opens."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="revisions")
    document = models.JSONField()  # as in `Study`, with its format
    ids = models.JSONField()  # of its parts, by their addresses
    summary = models.TextField(blank=True)  # empty where it was not made in the pages

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.summary
