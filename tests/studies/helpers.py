"""Studies and participants for tests, made through the functions that the pages call."""

from datetime import timedelta

from django.db.models import DateTimeField, F

from cards.kinds import EX
from students.models import Event, Session
from students.sessions.answers import submit_answer
from studies.design import lifecycle
from studies.enrolment import arrival, steps
from studies.models import Attendance, Participant, Study
from studies.schema import Design

SONA_CREDIT = "http://localhost/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code=XXXX"
SHORT = {"cards": 2, "quiz": False, "quiz_trained": 1, "example_seconds": 0}


def condition(name="only", **changes):
    return {"name": name, "deck": "verbs", "protocol": SHORT} | changes


def make_design(**changes):
    document = {"format": 1, "title": "Words", "consent": "Do you agree?", "conditions": [condition()]}
    if "bonus" in changes:  # which needs an id to be paid to
        changes["recruiter"] = {"require_id": True} | changes.get("recruiter", {})
    return Design.parse(document | changes)


def make_study(name=None, user=None, draft=False, **changes):
    """Open, with one condition of two cards and one quiz question, unless `changes` say otherwise."""
    name = name or f"study {Study.objects.count() + 1}"
    study = lifecycle.create_study(name, make_design(**changes), user)
    if not draft:
        lifecycle.change_status(study, "open", "test")
    return study


def stored_as_it_is(**changes):
    """An open study whose design skipped today's checks, as one that an earlier version opened."""
    study = make_study(draft=True, **changes)
    document = make_design(**changes).to_document()
    Study.objects.filter(pk=study.pk).update(status="open", opened_at=study.created_at, document=document)
    return Study.objects.get(pk=study.pk)


def enrol(study, person="p1", assignment=""):
    """Up to the instructions, with a place if there is one."""
    participant = arrival.arrive(study, arrival.Arrival(person, assignment))
    steps.give_consent(participant, True)
    steps.answer_questions(participant, "screening", _passing(study.design.screening))
    participant.refresh_from_db()
    return participant


def answer_cards(session, cards=None, right=None):
    """Stop after `cards`. The first `right` quiz answers are right (default: all); the rest are passed."""
    while (card := session.card) and (cards is None or session.cards_done < cards):
        passes = card.kind == EX or (
            card.phase == "quiz"
            and right is not None
            and session.events.filter(phase="quiz").count() >= right
        )
        session = submit_answer(session, session.step, "" if passes else session.deck.items[card.item].answer)


def finish(participant, cards=None, right=None):
    answer_cards(steps.begin_cards(participant), cards, right)
    participant.refresh_from_db()
    participant = steps.caught_up(participant)
    steps.answer_questions(participant, "closing", _passing(participant.study.design.closing))
    participant.refresh_from_db()
    return participant


def take_part(study, person="p1", cards=None, right=None, assignment=""):
    return finish(enrol(study, person, assignment), cards, right)


def days_pass(days):
    for model in (Participant, Attendance, Session, Event):
        times = [each.name for each in model._meta.fields if isinstance(each, DateTimeField)]
        model.objects.update(**{name: F(name) - timedelta(days=days) for name in times})


def _passing(questions):
    return {each.name: (*each.accept, *each.options, "1")[0].strip(".") for each in questions}
