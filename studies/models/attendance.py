"""Each person's visits."""

from django.db import models
from django.urls import reverse

from students.models import Session
from studies.models.people import Participant


class Attendance(models.Model):
    """One person's part in one occasion of their itinerary. They get all of theirs with their place.

    Attributes:
        number, name: Its place from 1, and the occasion's name.
        required: Whether missing it ends the study. The last such visit completes it.
        token: A second address, which leads to this visit and to nothing else of the record.
        assignment_id: The platform's id for a later visit's submission. It identifies a person.
        opens_at, closes_at: Its window as things stand. None until the visit that it counts from has an end.
        finished_at: When its cards, and any closing questions after them, were done.
        stopped: Whether a criterion was not met in it that ends the study.
    """

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="attendances", db_index=False)
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=50)
    required = models.BooleanField()
    session = models.OneToOneField(Session, models.SET_NULL, null=True, related_name="attendance")
    token = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001
    assignment_id = models.CharField(max_length=200, blank=True)
    opens_at = models.DateTimeField(null=True)
    closes_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    stopped = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["participant", "number"], name="each_visit_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("join:visit", args=[self.token])

    @property
    def is_first(self) -> bool:
        return self.number == 1

    @property
    def cards_are_done(self) -> bool:
        return bool(self.session and self.session.finished_at)
