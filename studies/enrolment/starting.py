"""Starting the session of a visit."""

from cards import store
from cards.blocks.script import Script
from cards.policies.base import Plan
from cards.protocol import Protocol
from students.models import Session
from students.sessions.playing import replayed
from students.sessions.start import new_seed, start_session
from studies.design.sampling import play_out
from studies.models import Attendance, Participant


def start_visit(person: Participant, row: Attendance) -> Session:
    conditions = person.study.conditions.select_related("deck_version").defer("deck_version__content")
    condition = conditions.get(name=person.condition)
    protocol, seed = Protocol.parse(condition.protocol), new_seed()
    if row.is_first:
        deck = store.load(condition.deck_version_id).facing(protocol.direction)
        script = person.study.itinerary(person.condition).first_script(deck, person.cell, seed)
    else:
        script = _later_script(person, row.name)
    session = start_session(
        condition.deck_version,
        protocol,
        learner=person.learner,
        cohort=person.study.cohort,
        condition=person.condition,
        preview=person.preview,
        plan=Plan(model=condition.model),
        script=script,
        seed=seed,
        exit_path=person.get_absolute_url(),
    )
    session.label, row.session = row.name, session
    session.save(update_fields=["label"])
    row.save(update_fields=["session"])
    return session


def _later_script(person: Participant, name: str) -> Script:
    latest = Session.objects.filter(attendance__participant=person).latest("attendance__number")
    play = replayed(latest)
    if latest.attendance.finished_at and not latest.finished_at:  # a preview skipped its cards
        play_out(play)
    return person.study.itinerary(person.condition).later_script(name, person.cell, play, latest.label)
