"""Roles, and the audit trail of changes to accounts."""

from django.contrib.auth.models import User

from students.models import AuditRecord

LEARNER, EXPERIMENTER, ADMIN = ROLES = ("learner", "experimenter", "admin")


def role_of(user: User) -> str:
    return ADMIN if user.is_superuser else EXPERIMENTER if user.is_staff else LEARNER


def give_role(user: User, role: str) -> None:
    user.is_staff, user.is_superuser = role != LEARNER, role == ADMIN


def audit_name(user: User) -> str:
    """A learner may erase their account, and the audit trail must not keep their name."""
    return user.username if user.is_staff else f"learner account {user.pk}"


def record(actor: User, action: str, **detail: str) -> None:
    AuditRecord.objects.create(actor=actor.username, action=action, detail=detail)
