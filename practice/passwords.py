"""A teacher's code with which a pupil picks a new password.

Whoever makes a code could use it themselves. So it is made only for an account that their class's link made,
and works only while that account would open nothing to them but the pupil's own practice.
"""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from cards.errors import InputError
from cards.models import StoredDeck
from cards.store import usable_decks
from practice.classes import taught_by
from practice.codes import PASSWORD_CODE_LENGTH, new_code
from practice.models import Membership, PasswordCode

LIFETIME = timedelta(hours=1)

NOT_MADE_HERE = (
    "You can reset a password only where this class’s link or code made the account, "
    "and its owner has not since left the class or turned that off."
)
# It does not say which, since that is no more the teacher's to know than the rest.
HOLDS_MORE = (
    "This account is now more than a place in your class: it may have decks of its own, another teacher’s "
    "class, or a role on the site."
)


def refusal(seat: Membership, teacher: User) -> str:
    """Why this teacher may not reset this pupil's password. Empty if they may."""
    pupil, own_classes = seat.learner.user, taught_by(teacher)
    teaches = teacher.is_active and own_classes.filter(pk=seat.classroom_id).exists()
    if not (pupil and seat.may_reset_password and teaches):
        return NOT_MADE_HERE
    if not pupil.is_active:
        return "An admin has deactivated this account."
    known_decks = usable_decks(teacher) | StoredDeck.objects.filter(classrooms__in=own_classes)
    beyond: list[QuerySet] = [
        pupil.cohorts.all(),
        pupil.decks.all(),
        pupil.api_tokens.all(),
        seat.learner.memberships.exclude(classroom__in=own_classes),
        # A class that the pupil has left, whose cards are still in their record.
        seat.learner.sessions.exclude(deck_version__deck__in=known_decks.values("pk")),
    ]
    is_more = pupil.is_staff or pupil.is_superuser or any(each.exists() for each in beyond)
    return HOLDS_MORE if is_more else ""


@transaction.atomic
def make_code(seat: Membership, teacher: User, now: datetime) -> str:
    """It replaces any earlier one, and cannot be read again. The password stands until it is used."""
    if why := refusal(seat, teacher):
        raise InputError(f"{why} An admin of this site can help.")
    pupil = User.objects.select_for_update(no_key=True).get(learner=seat.learner_id)
    unused_codes().filter(user=pupil).delete()
    code = new_code(PASSWORD_CODE_LENGTH)
    pupil.password_codes.create(made_by=teacher, made_at=now, digest=digest_of(code), stamp=_stamp(pupil))
    return code


def working_code(digest: str, now: datetime) -> PasswordCode | None:
    """All that was checked as it was made is checked again."""
    live = unused_codes().filter(digest=digest, made_at__gt=now - LIFETIME)
    found = live.select_related("user", "made_by").first()
    if not (found and found.made_by and found.stamp == _stamp(found.user)):
        return None
    seat = resetting_seat(found.user)
    return found if seat and not refusal(seat, found.made_by) else None


def spend(code: PasswordCode, now: datetime) -> bool:
    """Of two who use it at once, only one gets True."""
    return bool(unused_codes().filter(pk=code.pk).update(used_at=now, digest="", stamp=""))


def unused_codes() -> QuerySet[PasswordCode]:
    return PasswordCode.objects.filter(used_at=None)


def resetting_seat(user: User) -> Membership | None:
    seats = Membership.objects.filter(learner__user=user, may_reset_password=True)
    return seats.select_related("classroom__cohort", "learner__user").first()


def end_resets(user: User) -> None:
    """For good: nothing gives the right back."""
    Membership.objects.filter(learner__user=user).update(may_reset_password=False)


def digest_of(code: str) -> str:
    """Keyed, since a code is short enough to be found from a plain hash."""
    return salted_hmac("practice.passwords", code, algorithm="sha256").hexdigest()


def _stamp(pupil: User) -> str:
    """A pupil who has since logged in, or changed their password, needs the code no longer."""
    return digest_of(f"{pupil.password} {pupil.last_login and pupil.last_login.timestamp()}")
