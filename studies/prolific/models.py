"""What Melil knows of Prolific's side. Of a person that is a submission's id, status, code and bonus."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from studies.models import Participant, Study
from studies.prolific.money import from_cents


class ProlificToken(models.Model):
    """An experimenter's token, `sealed` as `tokens.py` does it. Backups leave this table out."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    sealed = models.BinaryField()
    saved_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return "Prolific token"


class Posting(models.Model):
    """A study on Prolific, which recruits for one visit of ours.

    Attributes:
        reference, workspace, group: Prolific's ids. The group holds those who are invited to a later visit.
        visit: A later visit's name. Empty for the first.
        follower: Whose token a worker reads it with.
        reward_cents, cost_cents: For one person, and for all with fees, where Prolific has said.
        link, codes: As they were sent. Empty for a study that was made on Prolific's own site.
        counts: Submissions by status. `withdrawn` of them await review and are of people who withdrew.
        fault: Why the last reading failed.
    """

    class Status(models.TextChoices):
        DRAFT = "UNPUBLISHED", "Draft"
        PUBLISHING = "PUBLISHING"
        SCHEDULED = "SCHEDULED"
        ACTIVE = "ACTIVE", "Recruiting"
        PAUSED = "PAUSED"
        IN_REVIEW = "AWAITING REVIEW", "Awaiting review"
        COMPLETED = "COMPLETED"
        UNKNOWN = "UNKNOWN"

    study = models.ForeignKey(Study, models.CASCADE, related_name="postings")
    reference = models.CharField(max_length=200)
    workspace = models.CharField(max_length=200, blank=True)
    group = models.CharField(max_length=200, blank=True)
    visit = models.CharField(max_length=50, blank=True)
    follower = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    places = models.PositiveIntegerField(default=0)
    minutes = models.PositiveIntegerField(default=0)
    reward_cents = models.PositiveIntegerField(default=0)
    cost_cents = models.PositiveBigIntegerField(null=True)
    link = models.TextField(blank=True)
    codes = models.JSONField(default=list)
    counts = models.JSONField(default=dict)
    withdrawn = models.PositiveIntegerField(default=0)
    invited = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)
    fault = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "reference"], name="each_posting_once")]

    def __str__(self) -> str:
        return f"Visit {self.visit}" if self.visit else "First visit"

    @property
    def reward(self) -> str:
        return f"{from_cents(self.reward_cents):,}"

    @property
    def tally(self) -> list[tuple[str, int]]:
        labels = dict(Submission.Status.choices)
        return sorted((labels.get(status, status), count) for status, count in self.counts.items())

    @property
    def is_draft(self) -> bool:
        return self.status == self.Status.DRAFT

    @property
    def is_live(self) -> bool:
        """Whether it takes people, or will without being published again."""
        return self.status in (*RECRUITING, self.Status.PAUSED)


RECRUITING = (Posting.Status.PUBLISHING, Posting.Status.SCHEDULED, Posting.Status.ACTIVE)


class Submission(models.Model):
    """One person's go at a posting. It is erased with their record.

    Attributes:
        participant: None where Melil has no record of them.
        bonus_cents: All that Prolific has paid on it beyond the reward. None until that is read.
        unrelated_cents: The part of that which an experimenter says was for something else.
    """

    class Status(models.TextChoices):
        RESERVED = "RESERVED"
        ACTIVE = "ACTIVE", "In progress"
        TIMED_OUT = "TIMED-OUT", "Timed out"
        IN_REVIEW = "AWAITING REVIEW", "Awaiting review"
        APPROVING = "APPROVING", "Being approved"  # Melil's own, until the next reading
        APPROVED = "APPROVED"
        RETURNED = "RETURNED"
        REJECTED = "REJECTED"
        SCREENED_OUT = "SCREENED OUT", "Screened out"

    posting = models.ForeignKey(Posting, models.CASCADE, related_name="submissions", db_index=False)
    reference = models.CharField(max_length=200)
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="submissions")
    status = models.CharField(max_length=40, choices=Status)
    code = models.CharField(max_length=200, blank=True)
    return_asked = models.BooleanField(default=False)
    bonus_cents = models.PositiveBigIntegerField(null=True)
    unrelated_cents = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["posting", "reference"], name="each_submission_once")]

    def __str__(self) -> str:
        return f"Submission {self.pk}"


HANDED_IN = (Submission.Status.IN_REVIEW, Submission.Status.APPROVING, Submission.Status.APPROVED)
GIVEN_UP = (Submission.Status.RETURNED, Submission.Status.TIMED_OUT)
