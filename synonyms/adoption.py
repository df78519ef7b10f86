"""Choosing which model scores a cohort's responses."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet

from students.access import visible_cohorts
from students.models import AuditRecord, Cohort
from synonyms.models import Adoption, Refit


def visible_refits(user: User) -> QuerySet[Refit]:
    refits = Refit.objects.defer("content", "uploaded").select_related("job").order_by("-pk")
    if user.is_superuser:
        return refits
    in_use = Adoption.objects.filter(Q(cohort__in=visible_cohorts(user)) | Q(cohort=None))
    return refits.filter(Q(owner=user) | Q(pk__in=in_use.values("refit")))


def adopted_version(cohort_id: int | None) -> str:
    """The version of the refit that scores this cohort, or "" for the bundled model."""
    choices = Adoption.objects.filter(Q(cohort=cohort_id) | Q(cohort=None))
    own_first = choices.order_by(F("cohort").asc(nulls_last=True))
    return own_first.values_list("refit__version", flat=True).first() or ""


@transaction.atomic
def adopt(refit: Refit | None, cohort: Cohort | None, user: User) -> None:
    Adoption.objects.filter(cohort=cohort).delete()
    Adoption.objects.create(cohort=cohort, refit=refit)
    detail = {"model": refit.version if refit else "bundled"}
    AuditRecord.objects.create(
        actor=user.username, action="choose scoring model", cohort=cohort, detail=detail
    )
