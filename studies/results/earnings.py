"""What each participant has earned by the study's bonus rules, as the log and its scores now stand."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from functools import reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

from django.db.models import Q, QuerySet, Sum
from django.template.defaultfilters import pluralize
from django.utils import timezone

from cards.steps import QUIZ, TRAIN
from students.models import Session
from studies.design.endings import itineraries
from studies.models import Attendance, Participant, Payment, Study
from studies.results import samples
from studies.results.blocks import Marks, marks_by
from studies.results.samples import Sample, Standing
from studies.schema import Bonus
from studies.visit_schema import Visit

Rule = Payment.Rule
Claim = tuple[int, str]  # a participant's id, and a rule
NOTHING = Decimal("0.00")


class Earnings(NamedTuple):
    """A study's bonuses, whether paid or not.

    amounts: by claim, in order of finishing. None is undecided, and a claim that is not here earns nothing.
    held_back: sentences on why some are undecided.
    waits_for_idle: only idle people keep the prizes undecided, so the experimenter may go ahead.
    """

    amounts: dict[Claim, Decimal | None]
    held_back: list[str]
    waits_for_idle: bool


def earnings(study: Study, *, without_idle: bool = False) -> Earnings:
    """Each visit earns once it is finished, whatever becomes of the later ones. Prizes go to completers."""
    bonus = study.design.bonus
    earners = study.participants.real().filter(excluded_at=None)
    finished = Attendance.objects.filter(participant__in=earners, finished_at__isnull=False)
    visits = {
        (condition, each.name): each.visit
        for condition, itinerary in itineraries(study.design)
        for each in itinerary.occasions
    }
    for_visits: defaultdict[tuple[int, int], Decimal] = defaultdict(Decimal)
    facts = ("participant", "participant__learner", "participant__condition", "name")
    for pk, learner, condition, name in finished.order_by("finished_at", "pk").values_list(*facts):
        for_visits[pk, learner] += _exact(visits[condition, name].bonus)

    paying = _paying(visits)
    marks = marks_by(Session.objects.filter(attendance__in=finished.filter(paying)), "phase")
    amounts: dict[Claim, Decimal | None] = {}
    scores = {}
    for (pk, learner), earned in for_visits.items():
        quiz, train = (marks.get((learner, phase), Marks()).right for phase in (QUIZ, TRAIN))
        if quiz is None or train is None:
            amounts[pk, Rule.CORRECT] = None
        else:
            scores[pk] = quiz
            right = _exact(bonus.per_quiz_answer) * quiz + _exact(bonus.per_training_answer) * train
            amounts[pk, Rule.CORRECT] = _cents(right)
        if earned:
            amounts[pk, Rule.VISITS] = _cents(earned)

    held_back, waits_for_idle = [], False
    if unscored := len(for_visits) - len(scores):
        held_back.append(
            f"The synonyms of {unscored} participant{pluralize(unscored)} are still being scored."
        )
    if bonus.top_places:
        completers = samples.members(study.participants.all(), Sample.PAID)
        rivals = list(completers.order_by("ended_at", "pk").values_list("pk", flat=True))
        ahead = Attendance.objects.filter(paying, participant__in=completers, finished_at=None)
        reason, waits_for_idle = _why_prizes_wait(study, ahead, without_idle)
        if reason or unscored:
            held_back += [reason] if reason else []
            amounts |= {(pk, Rule.TOP): None for pk in rivals}
        else:
            prizes = top_prizes({pk: scores.get(pk, 0) for pk in rivals}, bonus)
            amounts |= {(pk, Rule.TOP): _cents(prize) for pk, prize in prizes}
    return Earnings(amounts, held_back, waits_for_idle and not unscored)


def _paying(visits: Mapping[tuple[str, str], Visit]) -> Q:
    """The attendances whose answers earn."""
    names = defaultdict(list)
    for (condition, name), visit in visits.items():
        if visit.pays_answers:
            names[condition].append(name)
    each = (Q(participant__condition=condition, name__in=own) for condition, own in names.items())
    return reduce(or_, each, Q(pk=None))


def top_prizes(scores: Mapping[int, int], bonus: Bonus) -> Iterator[tuple[int, Decimal]]:
    """`scores` is in order of finishing. A score of nothing wins nothing."""
    left, prize = bonus.top_places, _exact(bonus.top_amount)
    ranked = sorted((person for person in scores if scores[person]), key=lambda person: -scores[person])
    for _, group in groupby(ranked, scores.get):
        if left <= 0:
            return
        tied = list(group)
        winners = tied[:left] if bonus.ties == "earliest" else tied
        each = prize * min(left, len(tied)) / len(tied) if bonus.ties == "share" else prize
        yield from ((person, each) for person in winners)
        left -= len(tied)


def _why_prizes_wait(study: Study, ahead: QuerySet[Attendance], without_idle: bool) -> tuple[str, bool]:
    """The reason, if any, and whether it is idle people. Once given, prizes follow the scores.

    `ahead` are the completers' unfinished visits whose answers would count.
    """
    sent = study.payment_batches.gone_out()
    given = sent.aggregate(total=Sum("prizes", default=NOTHING))["total"]
    on_record = Payment.objects.filter(batch__in=sent, rule=Rule.TOP).values_list("amount", flat=True)
    if _cents(given) > sum(on_record):
        # Their score went with them, so ranking again would give their prize a second time.
        return "A prize winner has withdrawn, so the prizes stay as they were given.", False
    if Payment.objects.filter(batch__study=study, rule=Rule.TOP, answers_lost=True).exists():
        return "A restore lost a prize winner's score, so the prizes stay as they were given.", False
    if study.payment_batches.filter(prizes__gt=0).exists():
        return "", False
    unfinished = samples.with_standing(study.participants.exclude(status=Participant.Status.COMPLETED))
    is_taken = unfinished.filter(standing=Standing.ACTIVE).exists()
    is_taken |= ahead.filter(closes_at__gt=timezone.now()).exists()
    if study.status != Study.Status.CLOSED or is_taken:
        return "Top prizes are decided once the study is closed and nobody is still taking it.", False
    overdue = ahead.filter(opens_at__isnull=False, closes_at=None).order_by().values("participant").distinct()
    if not without_idle and (
        idle := unfinished.filter(standing=Standing.ABANDONED).count() + overdue.count()
    ):
        people = pluralize(idle, "person,people")
        return f"Top prizes wait for {idle} idle {people}, who may still come back and finish.", True
    return "", False


def _exact(amount: float) -> Decimal:
    return Decimal(str(amount))


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(NOTHING, ROUND_HALF_UP)
