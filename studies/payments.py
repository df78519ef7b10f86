"""Bonuses. Melil moves no money: it writes a file for the platform's bulk upload, and remembers each one."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from itertools import groupby
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Q

from cards.attempt import QUIZ, SYN, TRAIN
from cards.errors import InputError
from cards.text import shield
from scoring.verdict import ACCEPTED
from students.models import AuditRecord, Event
from students.scores import with_scores
from studies.design.schema import Bonus
from studies.enrolment import places
from studies.models import Participant, Payment, PaymentBatch, Study

Rule = Payment.Rule


class Score(NamedTuple):
    quiz: int = 0
    training: int = 0
    unscored: int = 0  # synonyms that the worker has yet to score


class Dues(NamedTuple):
    payments: list[Payment]  # not saved
    settles_top_prizes: bool
    held_back: list[str]  # why more may come later

    @property
    def people(self) -> int:
        return len({payment.participant_id for payment in self.payments})

    @property
    def total(self) -> Decimal:
        return sum((payment.amount for payment in self.payments), Decimal("0.00"))


def dues(study: Study) -> Dues:
    """What those who completed have earned, less what earlier files hold. The excluded earn nothing."""
    places.release_abandoned(study)
    bonus = study.design.bonus
    completed = study.participants.real().filter(status=Participant.Status.COMPLETED, excluded_at=None)
    people = list(completed.select_related("learner").order_by("ended_at", "pk"))
    scores = _scores(study)
    unscored = sum(bool(scores[person.session_id].unscored) for person in people)
    held_back = [f"The synonyms of {unscored} participants are still being scored."] if unscored else []

    earned: dict[tuple[Participant, str], Decimal] = {}
    for person in people:
        if not (score := scores[person.session_id]).unscored:
            earned[person, Rule.CORRECT] = (
                _exact(bonus.per_quiz_answer) * score.quiz
                + _exact(bonus.per_training_answer) * score.training
            )
    for person in completed.filter(delayed_session__finished_at__isnull=False).select_related("learner"):
        earned[person, Rule.DELAYED] = _exact(bonus.delayed_test)

    settles = bool(bonus.top_places) and not study.payment_batches.filter(settles_top_prizes=True).exists()
    if settles and (unscored or not _is_over(study)):
        settles = False
        held_back.append("Top prizes are decided once the study is closed and nobody is still taking it.")
    if settles:
        prizes = top_prizes({person: scores[person.session_id].quiz for person in people}, bonus)
        earned |= {(person, Rule.TOP): amount for person, amount in prizes}

    exported = set(Payment.objects.filter(batch__study=study).values_list("participant", "rule"))
    payments = [
        Payment(participant=person, rule=rule, amount=cents)
        for (person, rule), amount in earned.items()
        if (person.pk, rule) not in exported and (cents := amount.quantize(Decimal("0.01"), ROUND_HALF_UP))
    ]
    return Dues(payments, settles, held_back)


def top_prizes(scores: Mapping[Participant, int], bonus: Bonus) -> Iterator[tuple[Participant, Decimal]]:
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


@transaction.atomic
def create_batch(study: Study, actor: str) -> PaymentBatch:
    due = dues(places.lock(study.pk))
    if not due.payments:
        raise InputError(" ".join(["No bonus is due that an earlier file does not hold.", *due.held_back]))
    batch = study.payment_batches.create(
        actor=actor, people=due.people, total=due.total, settles_top_prizes=due.settles_top_prizes
    )
    for payment in due.payments:
        payment.batch = batch
    Payment.objects.bulk_create(due.payments)
    return batch


@transaction.atomic
def batch_file(batch: PaymentBatch, actor: str) -> str:
    """One line a person, in the platform's format. It holds recruiter ids, so each reading is audited."""
    study = batch.study
    platform = study.design.recruiter.preset
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    if platform.header:
        writer.writerow(platform.columns)
    amounts: defaultdict[Participant, Decimal] = defaultdict(Decimal)
    for payment in batch.payments.select_related("participant__learner").order_by("participant"):
        amounts[payment.participant] += payment.amount
    for person, amount in amounts.items():
        facts = {
            "learner": person.learner.label,
            "person": person.recruiter_id,
            "assignment": person.assignment_id,
            "amount": f"{amount:.2f}",
            "reason": f"Bonus for {study.design.title}",
            "reference": f"{person.learner.label}-{batch.pk}",
        }
        writer.writerow(shield(facts[fact]) for fact in platform.columns.values())
    detail = {"batch": batch.pk, "people": batch.people, "total": str(batch.total)}
    AuditRecord.objects.create(actor=actor, action="payment-file", cohort=study.cohort, detail=detail)
    batch.downloads = F("downloads") + 1
    batch.save(update_fields=["downloads"])
    return out.getvalue()


def _is_over(study: Study) -> bool:
    in_progress = study.participants.real().filter(status=Participant.Status.ACTIVE)
    return study.status == Study.Status.CLOSED and not in_progress.exists()


def _exact(amount: float) -> Decimal:
    return Decimal(str(amount))


def _scores(study: Study) -> dict[int | None, Score]:
    """By session."""
    right = Q(attempt=1) & (Q(correct=True) | Q(score_level__gte=ACCEPTED))
    rows = with_scores(Event.objects.filter(session__cohort=study.cohort_id)).values_list("session")
    counts = rows.annotate(
        quiz=Count("pk", filter=right & Q(phase=QUIZ)),
        training=Count("pk", filter=right & Q(phase=TRAIN)),
        unscored=Count("pk", filter=Q(kind=SYN, score_level=None) & ~Q(response="")),
    )
    return defaultdict(Score, {session: Score(*figures) for session, *figures in counts})
