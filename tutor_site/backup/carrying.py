"""What a restore must not undo: erasures, withdrawals, payments, ended rights and the audit trail.

They are read from the database that is about to go, and applied to the restored one. Row ids may mean other
things there, so a study is known by its code, a learner by their label, and the rest by when they were made.
"""

from collections import Counter
from datetime import datetime

from django.db.models import Max

from practice.erasing import delete_account, erase_progress
from students.erasure.erasing import erased_accounts, erased_among
from students.erasure.models import Erasure
from students.models import AuditRecord, Cohort, Learner
from studies.enrolment.withdrawal import erase
from studies.models import Participant, Study, Withdrawal
from tutor_site.backup.archive import Header
from tutor_site.backup.payments import CarriedPayments
from tutor_site.backup.postings import CarriedPostings
from tutor_site.backup.rights import CarriedRights


class Carried:
    """What the database holds of these, at the moment this is made."""

    def __init__(self, header: Header) -> None:
        self.marks = list(Erasure.objects.all())
        self.withdrawals = _withdrawals()
        self.payments = CarriedPayments()
        self.postings = CarriedPostings()
        self.rights = CarriedRights(header)
        self.audit = list(AuditRecord.objects.order_by("pk"))
        self.cohorts = dict(Cohort.objects.values_list("pk", "created_at"))

    def apply(self) -> list[str]:
        """Returns what the admin should know."""
        studies = Study.objects.in_bulk(field_name="code")
        last_record = AuditRecord.objects.aggregate(last=Max("pk", default=0))["last"]
        Erasure.objects.bulk_create(self.marks, ignore_conflicts=True)
        erased = self._withdraw_again() + _erase_again()
        for code, person_hash in (self.withdrawals - _withdrawals()).elements():
            if code in studies:
                studies[code].withdrawals.create(person_hash=person_hash)
        AuditRecord.objects.filter(pk__gt=last_record).delete()  # the first records of those erasures follow
        self._continue_audit()
        notes = [f"Learners and accounts erased since, and so left out: {erased:,}."] if erased else []
        return notes + self.payments.apply(studies) + self.postings.apply(studies) + self.rights.apply()

    def _withdraw_again(self) -> int:
        """By hash as well as by mark, since withdrawals under the first release left no mark."""
        people = Participant.objects.values_list("pk", "study__code", "person_hash", "learner__label")
        marked = erased_among(label for *_, label in people)
        gone = [
            pk
            for pk, code, hashed, label in people
            if label in marked or (hashed and self.withdrawals[code, hashed])
        ]
        for participant in Participant.objects.in_bulk(gone).values():
            erase(participant)
        return len(gone)

    def _continue_audit(self) -> None:
        known = set(AuditRecord.objects.values_list("at", "action"))
        cohorts: dict[datetime | None, int] = dict(Cohort.objects.values_list("created_at", "pk"))
        later = [record for record in self.audit if (record.at, record.action) not in known]
        for record in later:
            record.pk, record.cohort_id = None, cohorts.get(self.cohorts.get(record.cohort_id or 0))
        AuditRecord.objects.bulk_create(later, batch_size=1000)


def _withdrawals() -> Counter[tuple[str, str]]:
    return Counter(Withdrawal.objects.values_list("study__code", "person_hash"))


def _erase_again() -> int:
    """Accounts, learners outside studies, and imported copies of anyone."""
    accounts = erased_accounts()
    for user in accounts:
        delete_account(user)
    learners = dict(Learner.objects.values_list("pk", "label"))
    marked = erased_among(learners.values())
    gone = Learner.objects.in_bulk([pk for pk, label in learners.items() if label in marked])
    for learner in gone.values():
        erase_progress(learner)
    return len(accounts) + len(gone)
