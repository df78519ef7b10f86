"""Credentials other than passwords, and what web processes share. No secret is stored as it was given."""

import hashlib

from django.conf import settings
from django.db import models
from django.utils import timezone


def digest(secret: str) -> str:
    """A random secret cannot be guessed, so its hash needs neither salt nor key, and survives a move."""
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100, help_text="What will use it, such as “analysis notebook”.")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)

    def __str__(self) -> str:
        return self.name


class Invitation(models.Model):
    """A link that makes one staff account. It is deleted when it is used."""

    name = models.CharField("Who is it for?", max_length=100, help_text="Only admins see this.")
    admin = models.BooleanField("Make them an admin, who sees every study", default=False)
    digest = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class ResetSalt(models.Model):
    """An account's random salt. It is signed into its reset link, so that replacing it ends the link.

    Attributes:
        made_by: The admin who made the link that now works, if one does.
    """

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    salt = models.CharField(max_length=64)
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"for account {self.pk}"


class LoginCounter(models.Model):
    """A count of tries at a password or code. It is in the database, so that web processes count together."""

    key = models.CharField(max_length=64, primary_key=True)
    attempts = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.attempts} attempts"


class FormReceipt(models.Model):
    """A record that a form was sent. See `tutor_site.repeats`.

    Attributes:
        reply: Sealed with a key that only the same request can make. Empty while the view runs.
    """

    digest = models.CharField(max_length=64, primary_key=True)
    reply = models.BinaryField(default=b"")
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.digest
