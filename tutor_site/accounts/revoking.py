"""Ending for good what an account holds or handed out, so that none of it returns with its rights."""

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session as BrowserSession
from django.utils import timezone

from practice.passwords import unused_codes
from students.models import new_token
from studies.prolific.tokens import forget_token
from tutor_site.accounts.models import ResetSalt


class ResetTokens(PasswordResetTokenGenerator):
    """The tokens of reset links. Unlike Django's own, they can be ended while the password stands."""

    def _make_hash_value(self, user: User, timestamp: int) -> str:
        salt = ResetSalt.objects.filter(user=user).values_list("salt", flat=True).first()
        return super()._make_hash_value(user, timestamp) + (salt or "")


reset_tokens = ResetTokens()


def end_reset_link(user: User, next_made_by: User | None = None) -> None:
    ResetSalt.objects.update_or_create(user=user, defaults={"salt": new_token(), "made_by": next_made_by})


def end_links_made_by(user: User) -> None:
    user.invitations.all().delete()
    ResetSalt.objects.filter(made_by=user).update(salt=new_token(), made_by=None)
    unused_codes().filter(made_by=user).delete()


def end_tokens(user: User) -> None:
    """Melil's own, and the one that spends their money on Prolific."""
    user.api_tokens.all().delete()
    forget_token(user)


def end_all_access(user: User) -> None:
    """All but the password."""
    end_tokens(user)
    end_links_made_by(user)
    end_reset_link(user)
    unused_codes().filter(user=user).delete()
    # Django keeps no index of an account's logins. Reading them all is slow, but this is rare.
    live = BrowserSession.objects.filter(expire_date__gt=timezone.now()).values_list("pk", "session_data")
    decode = SessionStore().decode
    own = [key for key, data in live.iterator() if decode(data).get(SESSION_KEY) == str(user.pk)]
    BrowserSession.objects.filter(pk__in=own).delete()
