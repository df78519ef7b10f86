"""What was paid to whom."""

from django.db import models
from django.utils import timezone

from studies.models.people import Participant
from studies.models.study import Study


class PaymentBatch(models.Model):
    """One file for a platform's bulk upload. Its figures outlive a payee's withdrawal."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="payment_batches")
    created_at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)
    people = models.PositiveIntegerField()
    total = models.DecimalField(max_digits=14, decimal_places=2)
    settles_top_prizes = models.BooleanField(default=False)
    downloads = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class Payment(models.Model):
    class Rule(models.TextChoices):
        CORRECT = "correct", "Correct answers"
        TOP = "top", "Top quiz score"
        DELAYED = "delayed", "Delayed test"

    batch = models.ForeignKey(PaymentBatch, models.CASCADE, related_name="payments")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="payments", db_index=False)
    rule = models.CharField(max_length=10, choices=Rule)
    amount = models.DecimalField(max_digits=10, decimal_places=2)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "rule"], name="each_bonus_once")]

    def __str__(self) -> str:
        return f"{self.amount} for {self.rule}"
