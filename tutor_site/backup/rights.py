"""A restore gives nobody back a way in that was closed since the backup."""

from datetime import datetime

from django.contrib.auth.models import User

from cards.models import StoredDeck
from practice.passwords import unused_codes
from students.models import AuditRecord, Cohort
from studies.models import Participant, Study
from tutor_site.accounts.models import ApiToken, Invitation, ResetSalt
from tutor_site.accounts.revoking import end_reset_link
from tutor_site.backup.archive import Header
from tutor_site.backup.class_rights import CarriedClasses

_STANDING = ("password", "is_active", "is_staff", "is_superuser")


class CarriedRights:
    """Who may do what, at the moment this is made.

    Attributes:
        is_later: Whether this database made the backup or has loaded it before. Any other, such as a
            standby that loads each night's, may be the one that is out of date.
    """

    def __init__(self, header: Header) -> None:
        made = datetime.fromisoformat(header.created_at)
        since = AuditRecord.objects.filter(action__in=["backup", "restore"], at__gte=made)
        self.is_later = since.filter(detail__rows=sum(header.rows.values())).exists()
        loaded = [datetime.fromisoformat(record.detail["made"]) for record in since.filter(action="restore")]
        whole_until = min((each for each in loaded if each < made), default=None)
        self.accounts = {
            (name, joined): dict(zip(_STANDING, standing, strict=True))
            for name, joined, *standing in User.objects.values_list("username", "date_joined", *_STANDING)
        }
        self.secrets = {
            model: set(model.objects.values_list("digest", flat=True)) for model in (ApiToken, Invitation)
        }
        self.members = set(Cohort.objects.values_list("created_at", "members__username"))
        self.classes = CarriedClasses(whole_until)
        self.private_decks = set(StoredDeck.objects.filter(public=False).values_list("name", flat=True))
        self.stopped = list(
            Study.objects.filter(status__in=(Study.Status.PAUSED, Study.Status.CLOSED)).values(
                "code", "status", "closed_at"
            )
        )
        excluded = Participant.objects.exclude(excluded_at=None)
        self.exclusions = list(excluded.values("token", "excluded_at", "exclusion_reason"))

    def apply(self) -> list[str]:
        """After the audit trail has been carried. Returns what the admin should know."""
        unused_codes().delete()  # no database can tell whether one has been used or replaced since
        if not self.is_later:
            return []
        had_admin = _has_admin()
        changes = {
            "Accounts that keep a newer password, role or deactivation": self._keep_accounts(),
            "API tokens and invitations that stay ended": self._end_secrets(),
            "Colleagues who stay out of a study": self._unshare_again(),
            **self.classes.apply(),
            "Decks that stay private": self._hide_decks(),
            "Studies that stay paused or closed": self._stop_studies(),
            "Participants who stay excluded": self._exclude_again(),
        }
        notes = [f"{what}: {count:,}." for what, count in changes.items() if count]
        if had_admin and not _has_admin():
            notes.append("No admin in the backup is one still. Make one with `melil createsuperuser`.")
        return notes

    def _keep_accounts(self) -> int:
        changed = 0
        for user in User.objects.all():
            now = self.accounts.get((user.username, user.date_joined), {})
            if any(getattr(user, field) != value for field, value in now.items()):
                changed += User.objects.filter(pk=user.pk).update(**now)
        for salt in ResetSalt.objects.exclude(made_by=None):
            end_reset_link(salt.user)
        return changed

    def _end_secrets(self) -> int:
        ended = [
            secret
            for model, live in self.secrets.items()
            for secret in model.objects.all()
            if secret.digest not in live
        ]
        for secret in ended:
            secret.delete()
        return len(ended)

    def _unshare_again(self) -> int:
        removed = 0
        for record in AuditRecord.objects.filter(action="unshare").select_related("cohort"):
            cohort, name = record.cohort, record.detail["with"]
            if cohort and (cohort.created_at, name) not in self.members:
                colleagues = list(cohort.members.filter(username=name))
                cohort.members.remove(*colleagues)
                removed += len(colleagues)
        return removed

    def _hide_decks(self) -> int:
        public = StoredDeck.objects.filter(public=True)
        hidden = self.private_decks.intersection(public.values_list("name", flat=True))
        return public.filter(name__in=hidden).update(public=False)

    def _stop_studies(self) -> int:
        still_open = Study.objects.filter(status=Study.Status.OPEN)
        return sum(still_open.filter(code=now["code"]).update(**now) for now in self.stopped)

    def _exclude_again(self) -> int:
        included = Participant.objects.filter(excluded_at=None)
        return sum(included.filter(token=now["token"]).update(**now) for now in self.exclusions)


def _has_admin() -> bool:
    return User.objects.filter(is_superuser=True, is_active=True).exists()
