"""Each experimenter's own token. A copy of the database is no use without the site's secret key."""

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.views.decorators.debug import sensitive_variables
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from cards.errors import InputError
from studies.prolific.models import ProlificToken

_FORMAT = b"\x01"


@sensitive_variables()
def keep_token(user: User, token: str) -> None:
    sealed = _FORMAT + _box(user).encrypt(token.encode())
    ProlificToken.objects.update_or_create(user=user, defaults={"sealed": sealed, "saved_at": timezone.now()})


@sensitive_variables()
def token_of(user: User) -> str:
    if not (stored := stored_token(user)):
        raise InputError("Add your own Prolific token first, under your account.")
    try:
        return _box(user).decrypt(bytes(stored.sealed).removeprefix(_FORMAT)).decode()
    except CryptoError:
        raise InputError("Your Prolific token was stored under another secret key. Add it again.") from None


def stored_token(user: User | None) -> ProlificToken | None:
    return ProlificToken.objects.filter(user=user, user__is_active=True, user__is_staff=True).first()


def forget_token(user: User) -> None:
    ProlificToken.objects.filter(user=user).delete()


def _box(user: User) -> SecretBox:
    """Each account has a key of its own, so a row that is moved to another opens nothing."""
    return SecretBox(salted_hmac("prolific token", str(user.pk), algorithm="sha256").digest())
