"""What rescoring decided."""

from django.db import models

from students.models import Event


class Leniency(models.Model):
    """Whether a wrong typed answer is `accepted`. Its text stays in the `event`, and is erased with that."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True, related_name="+")
    accepted = models.BooleanField()

    def __str__(self) -> str:
        return f"Leniency on event {self.pk}"
