"""A teacher who sets homework through the form, and pupils who do it."""

from dataclasses import replace
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from selectolax.lexbor import LexborHTMLParser

from cards import store
from practice import classes
from practice.models import Assignment
from practice.parts import Part
from students.models import Learner, Session
from students.sessions.answers import submit_answer
from tests.playing import play_to_the_end, right_answer
from tests.practice.helpers import Person, wait

HABLAR = Part({"lemma is": "hablar"}, "hablar")


class Pupil(Person):
    def begin(self, assignment):
        """None where nothing is left."""
        address = self.post(reverse("practice:start-homework", args=[assignment.pk])).get("Location", "/")
        return Session.objects.filter(token=address.split("/")[-2]).first()

    def do(self, assignment, respond=right_answer):
        return play_to_the_end(self.begin(assignment), respond)


def pupil(classroom, name):
    classes.join(classroom, Learner.objects.create(user=(user := User.objects.create_user(name))))
    return Pupil(user)


def in_days(days):
    return timezone.now().date() + timedelta(days=days)


def fields(part=HABLAR, **given):
    return {"part": part.value, "direction": "recognition", "goal": "once", "due_on": in_days(3)} | given


def assign(classroom, part=HABLAR, **given):
    teacher = Person(classroom.cohort.members.get())
    reply = teacher.post(reverse("practice:set-homework", args=[classroom.pk]), fields(part, **given))
    assert reply.status_code == 302, reply.context["form"].errors
    return Assignment.objects.latest("pk")


def grid(classroom):
    """Each pupil's cells, as their teacher reads them."""
    page = Person(classroom.cohort.members.get()).get(classroom.get_absolute_url())
    rows = LexborHTMLParser(page.content).css(".gradebook tbody tr")
    return {
        row.css_first("th").text().strip(): [cell.text().strip() for cell in row.css("td")] for row in rows
    }


def answer(session, cards, respond=right_answer):
    for _ in range(cards):
        session = submit_answer(session, session.step, respond(session))
    return session


def days_pass(days):
    wait(days=days)
    for each in Assignment.objects.all():
        Assignment.objects.filter(pk=each.pk).update(due_on=each.due_on - timedelta(days=days))
    Session.objects.update(finished_at=F("finished_at") - timedelta(days=days))


def edit_deck(classroom, change):
    stored = classroom.decks.get()
    deck = replace(stored.latest, items=tuple(change(list(stored.latest.items))))
    store.save_deck(deck, stored.name, owner=stored.owner)


def asked(session):
    return list(session.events.order_by("sequence").values_list("kind", "prompt"))
