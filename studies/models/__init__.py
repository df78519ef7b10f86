from studies.models.attendance import Attendance
from studies.models.leniency import Leniency
from studies.models.payments import Payment, PaymentBatch
from studies.models.people import HashKey, Participant, ParticipantQuerySet, Withdrawal
from studies.models.revisions import Revision
from studies.models.study import Condition, Study

__all__ = [
    "Attendance",
    "Condition",
    "HashKey",
    "Leniency",
    "Participant",
    "ParticipantQuerySet",
    "Payment",
    "PaymentBatch",
    "Revision",
    "Study",
    "Withdrawal",
]
