"""Choosing which scorer scores a cohort's responses."""

from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet

from students.access import visible_cohorts
from students.models import AuditRecord, Cohort
from synonyms.models import Adoption, Refit


class ScorerChoice(NamedTuple):
    """The scorer of a cohort.

    refit: the id of a `Refit`, or None for the bundled model.
    version: that refit's version, or None.
    embeddings: as in `Adoption`.
    """

    refit: int | None = None
    version: str | None = None
    embeddings: bool | None = None


def visible_refits(user: User) -> QuerySet[Refit]:
    """Those in use where one may look, and one's own, unless it learned from a cohort that one has left."""
    refits = Refit.objects.defer("content", "uploaded").select_related("job").order_by("-pk")
    if user.is_superuser:
        return refits
    cohorts = visible_cohorts(user)
    in_use = Adoption.objects.filter(Q(cohort__in=cohorts) | Q(cohort=None))
    own = Refit.objects.filter(owner=user).exclude(cohorts__in=Cohort.objects.exclude(pk__in=cohorts))
    return refits.filter(Q(pk__in=own) | Q(pk__in=in_use.values("refit")))


def choice_for(cohort_id: int | None) -> ScorerChoice:
    choices = Adoption.objects.filter(Q(cohort=cohort_id) | Q(cohort=None))
    own_first = choices.order_by(F("cohort").asc(nulls_last=True))
    return ScorerChoice(*own_first.values_list("refit", "refit__version", "embeddings").first() or ())


def settle(cohort: Cohort, refit: int | None, *, embeddings: bool) -> None:
    """Fix a study's scorer. If another worker or a member of staff got there first, their choice stands."""
    Adoption.objects.get_or_create(cohort=cohort, defaults={"refit_id": refit})
    Adoption.objects.filter(cohort=cohort, refit=refit, embeddings=None).update(embeddings=embeddings)


@transaction.atomic
def adopt(refit: Refit | None, cohort: Cohort | None, user: User) -> None:
    """The next score settles anew whether a study uses the language model, so a rescoring must follow."""
    Adoption.objects.update_or_create(cohort=cohort, defaults={"refit": refit, "embeddings": None})
    detail = {"model": refit.version if refit else "bundled"}
    AuditRecord.objects.create(
        actor=user.username, action="choose scoring model", cohort=cohort, detail=detail
    )
