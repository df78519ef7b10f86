"""Comparing the ledger with the bonuses that Prolific says it has paid."""

from collections import Counter
from datetime import timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from cards.errors import InputError
from studies import payments
from studies.models import Payment, PaymentBatch, Study
from studies.prolific.acting import Agent
from studies.prolific.models import HANDED_IN, Posting, Submission
from studies.prolific.money import from_cents, to_cents

Transfer = PaymentBatch.Transfer

UNDER_WAY = (Transfer.SENT, Transfer.ACCEPTED)
PATIENCE = timedelta(hours=1)  # Prolific says that it pays within minutes


def read_bonuses(agent: Agent, posting: Posting, *, thorough: bool) -> None:
    """Each takes a call, so a quick reading keeps to new submissions and bonuses that are on their way."""
    if not agent.study.design.offers_bonus:
        return
    rows = posting.submissions.exclude(participant=None)
    if not thorough:
        behind = in_ledger(agent.study.payment_batches.gone_out()) - on_prolific(agent.study)
        awaited = behind.keys() & in_ledger(under_way(agent.study)).keys()
        rows = rows.filter(Q(bonus_cents=None, status__in=HANDED_IN) | Q(participant__in=awaited))
    for pk, reference, known in rows.values_list("pk", "reference", "bonus_cents"):
        if (cents := agent.api.bonus_cents(reference)) not in (None, known):
            # Bonuses only grow, so a slower reader must not put back an older figure.
            is_less = Q(bonus_cents=None) | Q(bonus_cents__lt=cents)
            Submission.objects.filter(is_less, pk=pk).update(bonus_cents=cents)


def under_way(study: Study) -> QuerySet[PaymentBatch]:
    return study.payment_batches.filter(transfer__in=UNDER_WAY, cancelled_at=None)


def on_prolific(study: Study) -> Counter[int]:
    """Cents by participant, of those whose submissions have been read."""
    rows = Submission.objects.filter(participant__study=study).exclude(bonus_cents=None)
    paid = Counter[int]()
    for pk, cents, unrelated in rows.values_list("participant", "bonus_cents", "unrelated_cents"):
        paid[pk] += (cents or 0) - unrelated
    return paid


def in_ledger(batches: QuerySet[PaymentBatch]) -> Counter[int]:
    """Cents by participant."""
    paid = Counter[int]()
    for pk, amount in Payment.objects.filter(batch__in=batches).values_list("participant", "amount"):
        paid[pk] += to_cents(amount)
    return paid


@transaction.atomic
def reconcile(study: Study) -> None:
    study = Study.lock(study.pk)
    seen = on_prolific(study)
    for batch in under_way(study):
        people = in_ledger(study.payment_batches.filter(pk=batch.pk))
        sent = in_ledger(study.payment_batches.gone_out().filter(pk__lte=batch.pk))
        if people and all(seen[pk] >= sent[pk] for pk in people):
            study.payment_batches.filter(pk=batch.pk).update(transfer=Transfer.PAID)
    if surplus := seen - in_ledger(study.payment_batches.gone_out()):
        _count_as_paid(study, surplus)


def _count_as_paid(study: Study, surplus: Counter[int]) -> None:
    """Paid by hand, or from a database that a restore replaced. Neither a file nor a call may repeat it."""
    unsent = Payment.objects.filter(batch__study=study).exclude(batch__in=study.payment_batches.gone_out())
    unsent.filter(participant__in=list(surplus)).delete()
    found = []
    for payment in payments.dues(study, without_idle=True).payments:
        if cents := min(surplus[payment.participant_id], to_cents(payment.amount)):
            surplus[payment.participant_id] -= cents
            payment.amount = from_cents(cents)
            found.append(payment)
    if found:
        payments.record_batch(PaymentBatch(study=study, actor="Prolific", transfer=Transfer.FOUND), found)


def may_release(batch: PaymentBatch) -> bool:
    is_overdue = batch.transfer in UNDER_WAY and timezone.now() - batch.created_at > PATIENCE
    return not batch.cancelled_at and (is_overdue or batch.transfer == Transfer.FOUND)


@transaction.atomic
def release(agent: Agent, batch: PaymentBatch) -> None:
    """Make a batch's bonuses due again. Call it straight after a reading."""
    study = Study.lock(batch.study_id)
    batch.refresh_from_db()
    if batch.cancelled_at:
        return
    if batch.transfer not in (*UNDER_WAY, Transfer.FOUND):
        raise InputError(f"Batch {batch.pk} is paid or is a file, so it cannot be released.")
    if not may_release(batch):
        raise InputError(f"Batch {batch.pk} may still arrive. Give Prolific an hour from when it was sent.")
    own = in_ledger(study.payment_batches.filter(pk=batch.pk))
    if batch.transfer == Transfer.FOUND:
        for pk, cents in own.items():
            rows = Submission.objects.filter(participant=pk).exclude(bonus_cents=None)
            largest = rows.order_by("-bonus_cents").values_list("pk", flat=True)[:1]
            rows.filter(pk__in=list(largest)).update(unrelated_cents=F("unrelated_cents") + cents)
    else:
        _check_none_arrived(study, batch, own)
    payments.void_batch(batch, agent.name)


def _check_none_arrived(study: Study, batch: PaymentBatch, own: Counter[int]) -> None:
    seen = on_prolific(study)
    others = in_ledger(study.payment_batches.filter(transfer__in=(Transfer.PAID, Transfer.FOUND)))
    if arrived := sum(seen[pk] > others[pk] for pk in own):
        raise InputError(
            f"For {arrived:,} of its people Prolific shows a bonus that may be from batch {batch.pk}, so "
            "that stays as sent. Pay whoever is left on Prolific's own site."
        )


def differences(study: Study) -> dict[int, tuple[Decimal, Decimal]]:
    """By participant: what Prolific has paid, and what has gone out. A batch on its way is given time."""
    seen, out = on_prolific(study), in_ledger(study.payment_batches.gone_out())
    coming = in_ledger(under_way(study).filter(created_at__gt=timezone.now() - PATIENCE))
    return {
        pk: (from_cents(cents), from_cents(out[pk]))
        for pk, cents in seen.items()
        if not out[pk] - coming[pk] <= cents <= out[pk]
    }
