"""Carrying payment files across a restore, so that nobody is paid twice and nobody in a file is dropped."""

from decimal import Decimal

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max
from django.utils import timezone

from students.erasure.erasing import erased_among
from students.models import Learner
from studies.enrolment.hashing import person_hash
from studies.models import Participant, Payment, PaymentBatch, Study
from studies.results.earnings import earnings

ANSWERS_LOST = "Their answers were lost when an earlier backup was restored."


class CarriedPayments:
    """Every batch with its payments and payees, at the moment this is made."""

    def __init__(self) -> None:
        self.batches = list(PaymentBatch.objects.select_related("study"))
        self.payments = list(Payment.objects.select_related("participant__learner").order_by("pk"))

    def apply(self, studies: dict[str, Study]) -> list[str]:
        """`studies` are the restored ones, by code. Returns what the admin should know."""
        notes, carried = [], {}
        for batch in self.batches:
            number, code = batch.pk, batch.study.code
            if code not in studies:
                if not batch.cancelled_at:
                    notes.append(
                        f"{batch.study} is not in the backup, so its batch of {batch.total} went with it."
                    )
            elif _replace(batch, studies[code]):
                carried[number] = batch
        payments = [payment for payment in self.payments if payment.batch_id in carried]
        earned = {study: earnings(study).amounts for study in {batch.study for batch in carried.values()}}
        erased, lost = erased_among(each.participant.learner.label for each in payments), set()
        for payment in payments:
            if payment.participant.learner.label not in erased:
                batch = carried[payment.batch_id]
                payee = _payee(payment.participant, batch.study)
                amount = earned[batch.study].get((payee.pk, payment.rule), 0)
                # A prize that is undecided belongs to someone whose quiz the backup has.
                is_undecided = amount is None and payment.rule == Payment.Rule.TOP
                filed = sum(payee.payments.filter(rule=payment.rule).values_list("amount", flat=True))
                if (amount or 0) < filed + payment.amount and not is_undecided:
                    payment.answers_lost = True
                    lost.add(payee)
                _refile(payment, batch, payee)
        if carried:
            notes.append(f"Payment files made or changed since, and kept: {len(carried):,}.")
        if lost:
            notes.append(
                f"People in them whose answers the backup lacks: {len(lost):,}. Their bonuses stand."
            )
        return notes


def _progress(batch: PaymentBatch) -> tuple[bool, int, int, Decimal]:
    """A file only ever shrinks, and what has left it may since have been paid in another way."""
    stage = ["", *PaymentBatch.Transfer.values].index(batch.transfer)
    return bool(batch.cancelled_at), batch.downloads, stage, -batch.total


def _replace(batch: PaymentBatch, study: Study) -> bool:
    """Store it without payments, unless the backup's own copy has come as far."""
    if restored := study.payment_batches.filter(created_at=batch.created_at).first():
        if _progress(restored) >= _progress(batch):
            return False
        batch.pk = restored.pk
        restored.delete()
    elif PaymentBatch.objects.filter(pk=batch.pk).exists():
        batch.pk = PaymentBatch.objects.aggregate(last=Max("pk"))["last"] + 1
    # Its number is kept where it is free: it is in the references by which a platform spots a repeat.
    batch.study = study
    batch.save(force_insert=True)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), [PaymentBatch]):
            cursor.execute(statement)
    return True


def _payee(person: Participant, study: Study) -> Participant:
    """Their restored record. If there is none, theirs without the answers, so that they cannot come again."""
    hashed = person_hash(person.recruiter_id)
    same = study.participants.filter(learner__label=person.learner.label)
    if found := (same | study.participants.filter(person_hash=hashed or None)).first():
        return found
    person.pk, person.study, person.person_hash = None, study, hashed
    person.learner = Learner.objects.create(label=person.learner.label)
    person.session = None
    if not person.has_ended:  # between visits, and the next would need their answers
        person.end(Participant.Status.MISSED_VISIT)
    person.excluded_at, person.exclusion_reason = timezone.now(), ANSWERS_LOST
    person.save(force_insert=True)
    return person


def _refile(payment: Payment, batch: PaymentBatch, payee: Participant) -> None:
    last = payee.payments.filter(rule=payment.rule).aggregate(last=Max("instalment", default=0))["last"]
    payment.pk, payment.batch, payment.participant, payment.instalment = None, batch, payee, last + 1
    payment.save(force_insert=True)
