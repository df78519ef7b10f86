"""The one way in which a learner or an account is deleted."""

import re
from collections.abc import Iterable
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import transaction

from students.erasure.models import Erasure
from students.erasure.scrubbing import scrub_after_commit
from students.models import Event, Learner, Session

# As `new_label` makes them. An import may put a prefix before one, and an export @ and a number after it.
_OWN_LABEL = re.compile(r"(m[0-9a-f]{12})(?:@\d+)*$")


@transaction.atomic
def erase_learner(learner: Learner) -> dict[str, int]:
    """With their sessions, answers and scores, and the copies that imports hold. Returns what went."""
    # Whoever imports a log chooses its labels, so an imported learner's says nothing of their namesakes.
    is_own = learner.source_id is None
    learners = Learner.objects.filter(pk=learner.pk)
    if is_own and _OWN_LABEL.fullmatch(learner.label):
        learners |= Learner.objects.filter(source__isnull=False, label__contains=learner.label)
    # Locked, so that an answer in flight cannot add a row behind the deletion.
    sessions = list(
        Session.objects.select_for_update().filter(learner__in=learners).values_list("pk", flat=True)
    )
    erased = {"sessions": len(sessions), "rows": Event.objects.filter(session__learner__in=learners).count()}
    learners.delete()
    if is_own:
        Erasure.objects.get_or_create(digest=_digest(learner.label))
    scrub_after_commit()
    return erased


@transaction.atomic
def erase_account(user: User) -> None:
    Erasure.objects.get_or_create(digest=_account_digest(user))
    user.delete()
    scrub_after_commit()


def erased_among(labels: Iterable[str]) -> set[str]:
    """Those that name a learner who was erased, here or on a site that this one was restored from."""
    marks = _marks()
    return {label for label in labels if (own := _OWN_LABEL.search(label)) and _digest(own[1]) in marks}


def erased_accounts() -> list[User]:
    """Those that were deleted, and that a restore has brought back."""
    marks = _marks()
    return [user for user in User.objects.iterator() if _account_digest(user) in marks]


def _marks() -> set[str]:
    return set(Erasure.objects.values_list("digest", flat=True))


def _account_digest(user: User) -> str:
    # Not the name, which someone else may take, and which a list of names would find again.
    return _digest(f"account {user.pk} {user.date_joined.timestamp()}")


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
