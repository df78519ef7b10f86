"""Whose sessions they are, and what a learner has chosen."""

from django.conf import settings
from django.db import models

from students.models.cohorts import Cohort
from students.models.labels import new_label

# The chances, in percent, at which a learner may have an item come back. Chosen by judgement.
TARGETS = (70, 75, 80, 85, 90, 95, 97)
USUAL_TARGET = 90


class Learner(models.Model):
    label = models.CharField(max_length=200, default=new_label)
    # The import that brought this learner. Its labels are someone else's, so they may repeat ours.
    source = models.ForeignKey(Cohort, models.PROTECT, null=True, related_name="imported_learners")
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="learner")
    target = models.PositiveSmallIntegerField(null=True)  # of `TARGETS`, once they have chosen one
    time_zone = models.CharField(max_length=64, blank=True, db_default="")  # read it through `students.days`
    # The most that Today may hold, once they have chosen.
    daily_minutes = models.PositiveSmallIntegerField(null=True)
    daily_new = models.PositiveSmallIntegerField(null=True)
    left_out = models.JSONField(null=True)  # of Today: pairs of a deck's id and a direction

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["label", "source"], name="one_label_per_import"),
            models.UniqueConstraint(
                fields=["label"], condition=models.Q(source=None), name="one_label_per_site"
            ),
        ]

    def __str__(self) -> str:
        return self.label
