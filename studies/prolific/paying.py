"""Paying bonuses, each at most once.

Prolific pays as often as it is asked, and a reply can be lost. So a batch is in the ledger, committed,
before the one call that pays it. From then on it is no longer due, unless Prolific clearly refuses it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.template.defaultfilters import pluralize

from cards.errors import InputError
from studies import payments
from studies.models import Payment, PaymentBatch, Study
from studies.platforms import PROLIFIC
from studies.prolific.acting import Agent, people_of
from studies.prolific.client import BonusOrder
from studies.prolific.models import Submission
from studies.prolific.money import to_cents
from studies.prolific.reconciling import reconcile
from studies.prolific.transport import ProlificError, ProlificRefusal

Transfer = PaymentBatch.Transfer


class PayPlan(NamedTuple):
    """What would be paid now.

    Attributes:
        by_posting: Payments, not saved, by the id of the Prolific study through which they go.
        elsewhere: How many people are due something and did not come from Prolific.
        due: All that is due.
    """

    by_posting: dict[str, list[Payment]]
    elsewhere: int
    due: payments.Dues

    @property
    def payable(self) -> payments.Dues:
        return self.due._replace(payments=[each for own in self.by_posting.values() for each in own])

    @property
    def keys(self) -> list[str]:
        return [_key(each) for each in self.payable.payments]

    @property
    def cost(self) -> str:
        total, people = self.payable.total, _people(self.payable.people)
        return f"Bonuses of {total:,} are due to {people}. Prolific's fee and any VAT come on top."


def plan(study: Study, *, without_idle: bool = False) -> PayPlan:
    due, postings = payments.dues(study, without_idle=without_idle), _postings_of_people(study)
    by_posting, elsewhere = defaultdict(list), set()
    for payment in due.payments:
        if reference := postings.get(payment.participant_id):
            by_posting[reference].append(payment)
        else:
            elsewhere.add(payment.participant_id)
    return PayPlan(dict(by_posting), len(elsewhere), due)


def pay(agent: Agent, agreed: Iterable[str], *, without_idle: bool = False) -> Iterator[str]:
    """Pays those of the `agreed` keys that are still due, and says what happens as it goes.

    Call it straight after a thorough reading, so that whatever Prolific has paid is no longer due.
    """
    keys = set(agreed)
    reconcile(agent.study)
    for reference, due in plan(agent.study, without_idle=without_idle).by_posting.items():
        for part in payments.split([each for each in due if _key(each) in keys], PROLIFIC):
            order, accepted = _set_up(agent, reference, part)
            if unknown := {each.participant for each in part} - {each.participant for each in accepted}:
                labels = ", ".join(sorted(map(str, unknown)))
                yield f"Not paid, since Prolific refuses their ids for this study: {labels}."
            if order:
                batch = _commit(agent, order, accepted, without_idle)
                _send(agent, batch)
                yield f"Batch {batch.pk}: Prolific is paying {batch.total:,} to {_people(batch.people)}."


def _set_up(agent: Agent, reference: str, part: list[Payment]) -> tuple[BonusOrder | None, list[Payment]]:
    """One id that Prolific does not know fails them all, so each that it names is left out in turn."""
    while part:
        amounts: defaultdict[str, Decimal] = defaultdict(Decimal)
        for payment in part:
            amounts[payment.participant.recruiter_id] += payment.amount
        try:
            order = agent.api.set_up_bonuses(reference, amounts)
        except ProlificRefusal as refusal:
            named = {each.rstrip(".:") for each in re.findall(r"\w[\w.@+:-]*", refusal.body)} & amounts.keys()
            if refusal.status != 400 or not named:
                raise
            part = [each for each in part if each.participant.recruiter_id not in named]
            continue
        if order.amount != (cents := to_cents(sum(amounts.values(), Decimal()))):
            raise InputError(
                f"Prolific would pay {order.amount:,} cents where {cents:,} are due, so it was not asked to."
            )
        return order, part
    return None, []


def _commit(agent: Agent, order: BonusOrder, part: Sequence[Payment], without_idle: bool) -> PaymentBatch:
    """Of all who hold the same dues, the study's lock lets one through."""
    with transaction.atomic(durable=True):
        study = Study.lock(agent.study.pk)
        still_due = {_key(each) for each in payments.dues(study, without_idle=without_idle).payments}
        if not still_due.issuperset(map(_key, part)):
            raise InputError("What is due changed just now, so this batch was not paid. Look at it again.")
        batch = PaymentBatch(study=study, actor=agent.name, transfer=Transfer.SENT, reference=order.id)
        payments.record_batch(batch, part)
        agent.audit("pay", batch=batch.pk, people=batch.people, total=str(batch.total))
    return batch


def _send(agent: Agent, batch: PaymentBatch) -> None:
    # Not by its number, which a restore may meanwhile give to another.
    unanswered = PaymentBatch.objects.filter(created_at=batch.created_at, transfer=Transfer.SENT)
    try:
        agent.api.pay(batch.reference)
    except ProlificRefusal as refusal:
        with transaction.atomic():
            Study.lock(batch.study_id)
            for refused in unanswered.filter(reference=batch.reference):
                refused.transfer = Transfer.REFUSED
                payments.void_batch(refused, "Prolific")
        raise InputError(f"{refusal} Batch {batch.pk} was not paid, and is still due.") from None
    except ProlificError as error:
        raise InputError(
            f"{error} Batch {batch.pk} may have been paid, so it will not be sent again. "
            "A later check will show whether it arrived."
        ) from None
    unanswered.filter(reference=batch.reference).update(transfer=Transfer.ACCEPTED)


def _postings_of_people(study: Study) -> dict[int, str]:
    """Where Prolific lists each person. For the rest it is asked about the study that their link named."""
    first = list(study.postings.filter(visit="").values_list("reference", flat=True))
    named = people_of(study).values_list("pk", "project_id")
    if study.design.recruiter.preset is not PROLIFIC:  # a plain link's own ids are not for Prolific to see
        named = named.exclude(project_id="")
    found = {pk: reference if reference in first else first[-1] for pk, reference in named if first}
    listed = Submission.objects.filter(participant__in=people_of(study))
    # A dictionary keeps the last of each person's, which this makes their first visit's.
    return found | dict(
        listed.order_by("-posting__visit", "pk").values_list("participant", "posting__reference")
    )


def _key(payment: Payment) -> str:
    """With its instalment, so that agreeing to a bonus is not agreeing to a top-up of the same size."""
    return f"{payment.participant_id} {payment.rule} {payment.instalment} {payment.amount:.2f}"


def _people(count: int) -> str:
    return f"{count:,} {pluralize(count, 'person,people')}"
