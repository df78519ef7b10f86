"""Learners, their sessions and the log. Everything else about a learner is derived from these."""

from students.models.amendments import Amendment
from students.models.cohorts import AuditRecord, Cohort
from students.models.events import STAFF, Event, Refusal, Score, withdrawn
from students.models.labels import new_label, new_token
from students.models.learners import TARGETS, USUAL_TARGET, Learner
from students.models.sessions import CONTINUED, TURN_COUNT, Session, SessionScript, state_of

__all__ = [
    "CONTINUED",
    "STAFF",
    "TARGETS",
    "TURN_COUNT",
    "USUAL_TARGET",
    "Amendment",
    "AuditRecord",
    "Cohort",
    "Event",
    "Learner",
    "Refusal",
    "Score",
    "Session",
    "SessionScript",
    "new_label",
    "new_token",
    "state_of",
    "withdrawn",
]
