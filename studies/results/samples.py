"""Each participant has one standing, and a sample is a set of standings."""

from typing import Any

from django.db.models import (
    BooleanField,
    Case,
    Exists,
    F,
    Func,
    OuterRef,
    Q,
    QuerySet,
    TextChoices,
    Value,
    When,
)

from students.models import Event
from studies.models import Participant

Status = Participant.Status


class Standing(TextChoices):
    """Whether somebody counts, or else the first reason why not."""

    COUNTED = "counted"
    OVER_QUOTA = "over_quota", "Over quota"
    RULED_OUT = "ruled_out", "Excluded by a rule"
    POLICY_FAILED = "policy_failed", "Policy failed"
    ACTIVE = Status.ACTIVE.value, Status.ACTIVE.label
    ABANDONED = Status.ABANDONED.value
    FAILED_ATTENTION = Status.FAILED_ATTENTION.value, "Failed attention"
    MISSED_VISIT = Status.MISSED_VISIT.value, "Missed a visit"
    STOPPED = Status.STOPPED.value, "Below criterion"
    EXCLUDED = "excluded"
    NO_PLACE = "no_place", "Got no place"
    PREVIEW = "preview"


class Sample(TextChoices):
    COUNTED = "counted", "Counted: the sample to analyse"
    PAID = "paid", "Paid: completed, and not excluded"
    KEPT = "kept", "Kept: counted, paid or unfinished"


LEFT_OUT = (
    Standing.EXCLUDED,
    Standing.FAILED_ATTENTION,
    Standing.OVER_QUOTA,
    Standing.POLICY_FAILED,
    Standing.RULED_OUT,
)
CUT_SHORT = (Standing.MISSED_VISIT, Standing.STOPPED)
_PAID = (Standing.COUNTED, Standing.RULED_OUT, Standing.OVER_QUOTA, Standing.POLICY_FAILED)
_MEMBERS: dict[str, tuple[Standing, ...]] = {
    Sample.COUNTED: (Standing.COUNTED,),
    Sample.PAID: _PAID,
    Sample.KEPT: (*_PAID, Standing.ACTIVE, Standing.ABANDONED, *CUT_SHORT),
}


class _FellBack(Func):
    """`reason__has_key`, with the key written out: given a parameter, SQLite passes over its index."""

    template = "%(expressions)s ? 'fallback_from'"
    output_field = BooleanField()

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        template = """JSON_TYPE(%(expressions)s, '$."fallback_from"') IS NOT NULL"""
        return self.as_sql(compiler, connection, template=template)


def policy_failed() -> Exists:
    """Of a participant: the paper's policy chose some of their cards, in place of their condition's."""
    return Exists(Event.objects.filter(_FellBack("reason"), session__learner=OuterRef("learner")))


def with_standing(people: QuerySet[Participant]) -> QuerySet[Any]:
    """Annotates `standing`."""
    return people.annotate(standing=_standing())


def members(people: QuerySet[Participant], sample: str) -> QuerySet[Participant]:
    return people.alias(standing=_standing()).filter(standing__in=_MEMBERS[sample])


def counted_as_frozen(people: QuerySet[Participant]) -> QuerySet[Participant]:
    """Those who would count with the frozen rules, and nobody excluded by hand."""
    completed = people.filter(preview=False, status=Status.COMPLETED, over_quota=False)
    return completed.filter(~policy_failed(), ruled_out_as_frozen="")


def counted_visits() -> Q:
    """The rule behind `students.counting`. Later visits are left out: the paper's models know no time."""
    counted = members(Participant.objects.filter(session=OuterRef("pk")), Sample.COUNTED)
    return ~Exists(Participant.objects.filter(learner=OuterRef("learner"))) | Q(Exists(counted))


def _standing() -> Case:
    return Case(
        When(preview=True, then=Value(Standing.PREVIEW)),
        When(excluded_at__isnull=False, then=Value(Standing.EXCLUDED)),
        When(Q(condition=""), then=Value(Standing.NO_PLACE)),
        When(~Q(status=Status.COMPLETED), then=F("status")),
        When(policy_failed(), then=Value(Standing.POLICY_FAILED)),
        When(over_quota=True, then=Value(Standing.OVER_QUOTA)),
        When(~Q(ruled_out=""), then=Value(Standing.RULED_OUT)),
        default=Value(Standing.COUNTED),
    )
