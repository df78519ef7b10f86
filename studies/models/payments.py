"""What was paid to whom."""

from django.db import models
from django.utils import timezone

from studies.models.people import Participant
from studies.models.study import Study


class BatchQuerySet(models.QuerySet["PaymentBatch"]):
    def gone_out(self) -> "BatchQuerySet":
        """Those that may have been paid, and so can no longer change."""
        return self.exclude(downloads=0, transfer="")


class PaymentBatch(models.Model):
    """One file for a platform's bulk upload, or one payment through Prolific.

    transfer, reference: how far such a payment has come, and Prolific's id for it. Empty for a file.
    people, total, prizes: its figures, which outlive a payee's withdrawal once it has been downloaded.
    cancelled_at: set when its payments were deleted, so that they are due again.
    cancelled_by: empty when nothing in it was earned any longer.
    """

    class Transfer(models.TextChoices):
        """In the order in which they can follow each other."""

        SENT = "sent", "Sent, with no reply"
        ACCEPTED = "accepted", "Accepted by Prolific"
        PAID = "paid", "Paid through Prolific"
        REFUSED = "refused", "Refused by Prolific"
        FOUND = "found", "Found paid on Prolific"

    study = models.ForeignKey(Study, models.CASCADE, related_name="payment_batches")
    created_at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=200)
    people = models.PositiveIntegerField()
    total = models.DecimalField(max_digits=14, decimal_places=2)
    prizes = models.DecimalField(max_digits=14, decimal_places=2, default=0)
    downloads = models.PositiveIntegerField(default=0)
    cancelled_at = models.DateTimeField(null=True)
    cancelled_by = models.CharField(max_length=200, blank=True)
    transfer = models.CharField(max_length=10, choices=Transfer, blank=True)
    reference = models.CharField(max_length=200, blank=True)

    objects = BatchQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class Payment(models.Model):
    """What one batch gives one participant by one rule.

    instalment: from 1. A later one is a top-up.
    answers_lost: a restore lost the answers that earned it, so it stands as it is.
    """

    class Rule(models.TextChoices):
        CORRECT = "correct", "Correct answers"
        TOP = "top", "Top quiz score"
        VISITS = "visits", "Finished visits"

    batch = models.ForeignKey(PaymentBatch, models.CASCADE, related_name="payments")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="payments", db_index=False)
    rule = models.CharField(max_length=10, choices=Rule)
    amount = models.DecimalField(max_digits=10, decimal_places=2)
    instalment = models.PositiveIntegerField(default=1)
    answers_lost = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "rule", "instalment"], name="each_instalment_once")
        ]

    def __str__(self) -> str:
        return f"{self.amount} for {self.rule}"
