"""Whose answers a refit may read."""

from django.db.models import Max, Q, QuerySet, Sum

from knowledge.models import RecallRefit
from students.models import TURN_COUNT, Cohort, Session

# Of one refit, which so takes under a minute and a few hundred MB.
MOST_ROWS, MOST_LEARNERS = 100_000, 2000
ROWS = Sum(TURN_COUNT)


def for_own_refits() -> QuerySet[Session]:
    """Real people's practice. Nothing from a study, here or in an export: it was given for that study."""
    real = Session.objects.filter(preview=False, step__gt=1).exclude(origin__has_key="simulated")
    of_no_study = ~Q(origin__has_key="study") | Q(origin__study="")
    return real.filter(of_no_study).exclude(cohort__kind=Cohort.Kind.STUDY)


def for_deck_refits() -> QuerySet[Session]:
    """Accounts and imported logs. No guests, since one person can be any number of them.

    A public deck is everybody's, so it takes only logs imported by command, which have no members.
    """
    imports = Cohort.objects.filter(kind=Cohort.Kind.IMPORT)
    return for_own_refits().filter(
        Q(learner__user__is_active=True)
        | Q(cohort__in=imports, deck_version__deck__public=False)
        | Q(cohort__in=imports.filter(members=None))
    )


def sessions_of(refit: RecallRefit) -> QuerySet[Session]:
    allowed = for_own_refits().filter(learner=refit.learner_id) if refit.learner_id else for_deck_refits()
    return allowed.filter(deck_version__deck=refit.deck_id, direction=refit.direction)


def latest_learners(sessions: QuerySet[Session]) -> list[int]:
    """As many as a refit can read whole. One who would take a large part of it has a refit of their own."""
    sizes = sessions.values_list("learner").annotate(rows=ROWS, latest=Max("active_at"))
    chosen, room = [], MOST_ROWS
    for learner, rows, _ in sizes.filter(rows__lte=MOST_ROWS // 10).order_by("-latest")[:MOST_LEARNERS]:
        if (room := room - rows) >= 0:
            chosen.append(learner)
    return chosen


def is_stale(refit: RecallRefit) -> bool:
    """A deck's refit has read someone who was erased, or whom it may not read now."""
    still = sessions_of(refit).filter(learner__in=refit.learners.all())
    return still.values("learner").distinct().count() < refit.learner_count
