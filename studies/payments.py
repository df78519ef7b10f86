"""The ledger of bonuses. A batch is a file for a platform's bulk upload, or a payment through Prolific.

What is due is always what was earned less what batches hold. A file that nobody has downloaded can still
shrink. After that it never changes, and a later one tops it up.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from cards.errors import InputError
from cards.text import shield
from students.models import AuditRecord
from studies.enrolment import places
from studies.models import Participant, Payment, PaymentBatch, Study
from studies.platforms import Platform
from studies.results.earnings import NOTHING, Claim, Earnings, earnings


class Overpayment(NamedTuple):
    """A bonus of which downloaded files hold more (`sent`) than the participant has now `earned`."""

    payment: Payment  # the latest
    sent: Decimal
    earned: Decimal


class Dues(NamedTuple):
    """How the files differ from what was earned.

    payments: what the next file would hold, not saved.
    overpaid: what cannot be put right with a file.
    held_back, waits_for_idle: as in `Earnings`.
    """

    payments: list[Payment]
    overpaid: list[Overpayment]
    held_back: list[str]
    waits_for_idle: bool

    @property
    def people(self) -> int:
        return len({payment.participant_id for payment in self.payments})

    @property
    def total(self) -> Decimal:
        return _total(self.payments)


def dues(study: Study, *, without_idle: bool = False) -> Dues:
    """Reading this also takes what is no longer earned out of the files that nobody has downloaded."""
    places.release_abandoned(study)
    if _unsent(study):
        with transaction.atomic():
            _shrink_unsent(Study.lock(study.pk))
    earned, filed = earnings(study, without_idle=without_idle), _filed(study)
    owed = {
        claim: amount - _total(filed[claim]) for claim, amount in earned.amounts.items() if amount is not None
    }
    owed = {claim: amount for claim, amount in owed.items() if amount > 0}
    people = Participant.objects.select_related("learner").in_bulk({pk for pk, _ in owed})
    payments = [
        Payment(
            participant=people[pk], rule=rule, amount=amount, instalment=_next_instalment(filed[pk, rule])
        )
        for (pk, rule), amount in owed.items()
        if pk in people
    ]
    overpaid = [
        Overpayment(own[-1], _total(own), _total(own) - excess)
        for claim, own in filed.items()
        if (excess := _excess(earned, claim, own))
    ]
    return Dues(payments, overpaid, earned.held_back, earned.waits_for_idle)


@transaction.atomic
def create_batches(
    study: Study, actor: str, *, without_idle: bool = False, most: int | None = None
) -> list[PaymentBatch]:
    """Files of all that is due, or the first `most` of them.

    With `without_idle`, prizes are decided although idle people may yet finish.
    """
    due = dues(Study.lock(study.pk), without_idle=without_idle)
    if not due.payments:
        raise InputError(" ".join(["No bonus is due that an earlier file does not hold.", *due.held_back]))
    parts = split(due.payments, study.design.recruiter.preset)[:most]
    return [record_batch(PaymentBatch(study=study, actor=actor), part) for part in parts]


def create_batch(study: Study, actor: str, *, without_idle: bool = False) -> PaymentBatch:
    """The next file. Whoever does not fit in it stays due."""
    return create_batches(study, actor, without_idle=without_idle, most=1)[0]


def split(due: Sequence[Payment], platform: Platform) -> list[list[Payment]]:
    """Into batches that the platform takes, with all of one person's in the same."""
    places = {pk: place for place, pk in enumerate(dict.fromkeys(each.participant_id for each in due))}
    parts = defaultdict(list)
    for payment in due:
        parts[places[payment.participant_id] // (platform.most_payees or len(due))].append(payment)
    return list(parts.values())


def record_batch(batch: PaymentBatch, due: Sequence[Payment]) -> PaymentBatch:
    """Call it under the study's lock, with dues that were read or checked under it."""
    _save_figures(batch, due)
    for payment in due:
        payment.batch = batch
    Payment.objects.bulk_create(due)
    return batch


@transaction.atomic
def cancel_batch(batch: PaymentBatch, actor: str, *, never_uploaded: bool = False) -> None:
    """Its bonuses are due again. Only whoever has the file knows whether it was paid, so they must say."""
    Study.lock(batch.study_id)
    batch.refresh_from_db()
    _check_is_file(batch)
    if batch.cancelled_at:
        return
    if batch.downloads and not never_uploaded:
        raise InputError(
            f"Batch {batch.pk} was downloaded, so it may have been paid. "
            "To cancel it, confirm that it was never uploaded."
        )
    void_batch(batch, actor)


def void_batch(batch: PaymentBatch, actor: str) -> None:
    """Call it under the study's lock, for a batch that is known not to have been paid."""
    batch.payments.all().delete()
    batch.cancelled_at, batch.cancelled_by, batch.prizes = timezone.now(), actor, NOTHING
    batch.save()
    _audit(batch, actor, "payment-cancel", downloads=batch.downloads)


def batch_file(batch: PaymentBatch, actor: str, *, again: bool = True) -> str:
    """One line a person, in the platform's format. It holds recruiter ids, so each reading is audited."""
    with transaction.atomic():
        study = Study.lock(batch.study_id)
        if _unsent(study):
            _shrink_unsent(study)
        batch.refresh_from_db()
        _check_is_file(batch)
        if batch.downloads and not again:
            raise InputError("That file was downloaded before. If it is lost, choose “Download again”.")
        if not batch.cancelled_at:
            batch.downloads += 1
            batch.save(update_fields=["downloads"])
            _audit(batch, actor, "payment-file")
            return _as_csv(batch)
    # Raised outside the transaction, which may be what cancelled it.
    raise InputError(f"Batch {batch.pk} is cancelled, so it has no file.")


def _check_is_file(batch: PaymentBatch) -> None:
    if batch.transfer:
        raise InputError(f"Batch {batch.pk} went through Prolific, so it has no file to download or cancel.")


def _as_csv(batch: PaymentBatch) -> str:
    design = batch.study.design
    platform = design.recruiter.preset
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
            "reason": f"Bonus for {design.title}",
            "reference": f"{person.learner.label}-{batch.pk}",
        }
        writer.writerow(shield(facts[fact]) for fact in platform.columns.values())
    return out.getvalue()


def _unsent(study: Study) -> list[PaymentBatch]:
    return list(study.payment_batches.filter(downloads=0, transfer="", cancelled_at=None))


def _shrink_unsent(study: Study) -> None:
    """Call it under the study's lock. A batch that is left with nothing is cancelled."""
    earned, unsent = earnings(study), _unsent(study)
    open_ids = {batch.pk for batch in unsent}
    for claim, own in _filed(study).items():
        for payment in reversed(own):
            if payment.batch_id in open_ids and (excess := _excess(earned, claim, own)):
                payment.amount = max(payment.amount - excess, NOTHING)
                payment.save(update_fields=["amount"])
    Payment.objects.filter(batch__in=unsent, amount=0).delete()
    for batch in unsent:
        if left := list(batch.payments.all()):
            _save_figures(batch, left)
        else:
            batch.cancelled_at, batch.prizes = timezone.now(), NOTHING
            batch.save()


def _filed(study: Study) -> defaultdict[Claim, list[Payment]]:
    filed = defaultdict(list)
    payments = Payment.objects.filter(batch__study=study).select_related("participant__learner")
    for payment in payments.order_by("instalment", "pk"):
        filed[payment.participant_id, payment.rule].append(payment)
    return filed


def _excess(earned: Earnings, claim: Claim, filed: list[Payment]) -> Decimal:
    amount = earned.amounts.get(claim, NOTHING)
    if amount is None or any(each.answers_lost for each in filed):
        return NOTHING
    return max(_total(filed) - amount, NOTHING)


def _next_instalment(filed: list[Payment]) -> int:
    return filed[-1].instalment + 1 if filed else 1


def _total(payments: Iterable[Payment]) -> Decimal:
    return sum((payment.amount for payment in payments), NOTHING)


def _save_figures(batch: PaymentBatch, payments: Sequence[Payment]) -> None:
    batch.people, batch.total = len({each.participant_id for each in payments}), _total(payments)
    batch.prizes = _total(each for each in payments if each.rule == Payment.Rule.TOP)
    batch.save()


def _audit(batch: PaymentBatch, actor: str, action: str, **more: int) -> None:
    detail = {"batch": batch.pk, "people": batch.people, "total": str(batch.total), **more}
    AuditRecord.objects.create(actor=actor, action=action, cohort=batch.study.cohort, detail=detail)
