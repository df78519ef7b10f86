"""The people in a study. A participant points at a learner, so recruiter ids stay out of the log."""

import base64
import hashlib

from django.db import models
from django.urls import reverse
from django.utils import timezone

from students.models import Learner, Session, new_token
from studies.models.study import Study


class ParticipantQuerySet(models.QuerySet["Participant"]):
    def real(self) -> "ParticipantQuerySet":
        """Those who take part for real: no previews, and bots only in a rehearsal."""
        return self.filter(preview=False)

    def counted(self) -> "ParticipantQuerySet":
        """Those who fill a quota for good."""
        return self.real().filter(status=Participant.Status.COMPLETED, excluded_at=None, over_quota=False)


class Participant(models.Model):
    class Status(models.TextChoices):
        ARRIVED = "arrived"  # has no condition yet
        ACTIVE = "active", "In progress"
        ABANDONED = "abandoned"  # idle for so long that the place was freed; may still come back
        COMPLETED = "completed"
        NO_CONSENT = "no_consent", "Did not consent"
        SCREENED_OUT = "screened_out", "Screened out"
        FAILED_ATTENTION = "failed_attention", "Failed attention checks"
        INELIGIBLE = "ineligible", "Took an earlier study"
        FULL = "full", "Found the study full"
        MISSED_VISIT = "missed_visit", "Missed a required visit"
        STOPPED = "stopped", "Did not meet a criterion"

    class Stage(models.TextChoices):
        """The furthest page reached, in order."""

        CONSENT = "consent"
        SCREENING = "screening"
        INSTRUCTIONS = "instructions"
        CARDS = "cards"  # of any visit up to the last that is required, and the days between
        CLOSING = "closing"
        DONE = "done"

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants", db_index=False)
    learner = models.OneToOneField(Learner, models.CASCADE, related_name="participant")
    token = models.CharField(max_length=64, unique=True, default=new_token)
    preview = models.BooleanField(default=False)
    # A bot. Outside a rehearsal it is a preview too, as are its sessions, so that nothing counts it.
    simulated = models.BooleanField(default=False)
    status = models.CharField(max_length=20, choices=Status, default=Status.ARRIVED)
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.CONSENT)
    condition = models.CharField(max_length=100, blank=True)
    cell = models.PositiveIntegerField(default=0)  # of those that counterbalance the condition
    session = models.OneToOneField(
        Session, models.SET_NULL, null=True, related_name="+"
    )  # of the first visit
    # Came back after their place was given away: paid on finishing, and counted once a place opens.
    over_quota = models.BooleanField(default=False)

    # These identify a person. Exports leave them out unless an admin asks.
    recruiter_id = models.CharField(max_length=200, blank=True)
    assignment_id = models.CharField(max_length=200, blank=True)
    project_id = models.CharField(max_length=200, blank=True)
    submit_to = models.CharField(max_length=200, blank=True)
    person_hash = models.CharField(max_length=64, blank=True)

    answers = models.JSONField(default=dict)  # by question name
    attention_failures = models.PositiveIntegerField(default=0)
    excluded_at = models.DateTimeField(null=True)
    exclusion_reason = models.TextField(blank=True)
    # The exclusion rule that leaves them out, today and as frozen; and a stamp of what was judged.
    ruled_out = models.CharField(max_length=100, blank=True, db_default="")
    ruled_out_as_frozen = models.CharField(max_length=100, blank=True, db_default="")
    ruled_on = models.CharField(max_length=60, blank=True, db_default="")

    arrived_at = models.DateTimeField(default=timezone.now)
    consented_at = models.DateTimeField(null=True)
    assigned_at = models.DateTimeField(null=True)
    active_at = models.DateTimeField(default=timezone.now)  # on the study's own pages; cards have their own
    held_until = models.DateTimeField(null=True)  # between visits they keep their place, though idle
    released_at = models.DateTimeField(null=True)  # the platform said that they had left
    ended_at = models.DateTimeField(null=True)

    objects = ParticipantQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["study", "status"], name="participant_by_status")]
        constraints = [
            models.UniqueConstraint(
                fields=["person_hash", "study"],
                condition=~models.Q(person_hash=""),
                name="one_entry_per_person",
            )
        ]

    def __str__(self) -> str:
        return self.learner.label

    def get_absolute_url(self) -> str:
        return reverse("join:page", args=[self.token])

    @property
    def return_key(self) -> str:
        """Reopens the pages of someone whose link has only their id, which others may know."""
        if not self.recruiter_id or self.assignment_id:
            return ""
        key = base64.b32encode(hashlib.sha256(f"return {self.token}".encode()).digest()).decode().lower()
        return f"{key[:4]}-{key[4:8]}"  # unlike a completion code, so that nobody hands in the wrong one

    @property
    def may_skip(self) -> bool:
        """Not a bot, since anyone can claim to be one."""
        return self.preview and not self.simulated

    @property
    def may_hurry(self) -> bool:
        """Whether they need not wait for a visit. A bot gets no code, so claiming to be one gains nothing."""
        return self.preview or self.simulated

    @property
    def was_cut_short(self) -> bool:
        """Whether the study has ended for them without their completing it."""
        return self.has_ended and self.status != self.Status.COMPLETED

    @property
    def has_ended(self) -> bool:
        return self.ended_at is not None

    def come_back(self) -> None:
        """Someone whose place was freed is over the quota until one is found for them."""
        if self.status == self.Status.ABANDONED:
            self.status, self.over_quota = self.Status.ACTIVE, True

    def end(self, status: Status) -> None:
        self.status, self.ended_at = status, timezone.now()


class Withdrawal(models.Model):
    """All that is kept of someone who withdrew: enough to turn them away if they come again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawals")
    person_hash = models.CharField(max_length=64, blank=True, db_index=True)

    def __str__(self) -> str:
        return f"Withdrawal {self.pk}"


class HashKey(models.Model):
    """The key of the person hashes.

    `masked` is the key, masked with the site's secret; `fingerprint` shows whether the secret is the same.
    """

    masked = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return "Hash key"
