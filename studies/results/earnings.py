"""What each participant has earned by the study's bonus rules, as the log and its scores now stand."""

from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby
from typing import NamedTuple

from django.db.models import Sum
from django.template.defaultfilters import pluralize

from studies.models import Participant, Payment, Study
from studies.results import samples
from studies.results.blocks import blocks_of
from studies.results.samples import Sample, Standing
from studies.schema import Bonus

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
    bonus, paid = study.design.bonus, samples.members(study.participants.all(), Sample.PAID)
    people = list(
        paid.order_by("ended_at", "pk").values_list("pk", "learner", "delayed_session__finished_at")
    )
    table = blocks_of(paid)
    amounts: dict[Claim, Decimal | None] = {}
    quiz_scores = {}
    for pk, learner, took_delayed_test in people:
        quiz, train = table[learner].quiz.right, table[learner].train.right
        if quiz is None or train is None:
            amounts[pk, Rule.CORRECT] = None
        else:
            quiz_scores[pk] = quiz
            earned = _exact(bonus.per_quiz_answer) * quiz + _exact(bonus.per_training_answer) * train
            amounts[pk, Rule.CORRECT] = _cents(earned)
        if took_delayed_test:
            amounts[pk, Rule.DELAYED] = _cents(_exact(bonus.delayed_test))

    held_back, waits_for_idle = [], False
    if unscored := len(people) - len(quiz_scores):
        held_back.append(
            f"The synonyms of {unscored} participant{pluralize(unscored)} are still being scored."
        )
    if bonus.top_places:
        reason, waits_for_idle = _why_prizes_wait(study, without_idle)
        if reason or unscored:
            held_back += [reason] if reason else []
            amounts |= {(pk, Rule.TOP): None for pk, *_ in people}
        else:
            amounts |= {(pk, Rule.TOP): _cents(prize) for pk, prize in top_prizes(quiz_scores, bonus)}
    return Earnings(amounts, held_back, waits_for_idle and not unscored)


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


def _why_prizes_wait(study: Study, without_idle: bool) -> tuple[str, bool]:
    """The reason, if any, and whether it is idle people. Once given, prizes follow the scores."""
    sent = study.payment_batches.filter(downloads__gt=0)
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
    if study.status != Study.Status.CLOSED or unfinished.filter(standing=Standing.ACTIVE).exists():
        return "Top prizes are decided once the study is closed and nobody is still taking it.", False
    if not without_idle and (idle := unfinished.filter(standing=Standing.ABANDONED).count()):
        people = pluralize(idle, "person,people")
        return f"Top prizes wait for {idle} idle {people}, who may still come back and finish.", True
    return "", False


def _exact(amount: float) -> Decimal:
    return Decimal(str(amount))


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(NOTHING, ROUND_HALF_UP)
