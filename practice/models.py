"""Classes. Practice itself stores nothing: schedules and progress are derived from the log."""

from django.db import models
from django.urls import reverse
from django.utils import timezone

from students.models import Cohort, Learner, new_token


class Classroom(models.Model):
    """A deck shared by link. The cohort's members are its teachers, and see the cohort's sessions."""

    cohort = models.OneToOneField(Cohort, models.CASCADE, related_name="classroom")
    deck = models.ForeignKey("cards.StoredDeck", models.PROTECT, related_name="classrooms")
    code = models.CharField(max_length=64, unique=True, default=new_token)

    def __str__(self) -> str:
        return self.cohort.name

    def get_absolute_url(self) -> str:
        return reverse("practice:class", args=[self.pk])

    @property
    def join_path(self) -> str:
        return reverse("practice:join", args=[self.code])


class Membership(models.Model):
    classroom = models.ForeignKey(Classroom, models.CASCADE, related_name="memberships", db_index=False)
    learner = models.ForeignKey(Learner, models.CASCADE, related_name="memberships")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["classroom", "learner"], name="one_seat_per_learner")]

    def __str__(self) -> str:
        return f"{self.learner} in {self.classroom}"
