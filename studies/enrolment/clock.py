"""The virtual clock of bots and previews.

Days pass for such a person by moving their whole record back. So their log has the design's gaps, and
windows, schedulers and forgetting read real times.
"""

from datetime import timedelta

from django.db.models import DateTimeField, F

from knowledge.models import StateSnapshot
from students.models import Event, Refusal, Session
from studies.models import Participant


def pass_time(person: Participant, gap: timedelta) -> None:
    """Read the person again afterwards. The log of anyone who takes part for real is never rewritten."""
    if not person.may_hurry:
        raise ValueError("Time passes by itself for a real participant.")
    sessions = Session.objects.filter(learner=person.learner_id)
    for rows in (
        Participant.objects.filter(pk=person.pk),
        person.attendances.all(),
        sessions,
        Event.objects.filter(session__in=sessions),
        Refusal.objects.filter(session__in=sessions),
    ):
        times = [each.name for each in rows.model._meta.fields if isinstance(each, DateTimeField)]
        rows.update(**{name: F(name) - gap for name in times})
    StateSnapshot.objects.filter(first_session__in=sessions).delete()
