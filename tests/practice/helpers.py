"""A small inflected deck, and a person who practises through the pages."""

from datetime import timedelta

from django.db.models import F
from django.test import Client
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from cards.deck import RECOGNITION, Deck
from cards.item import Item
from practice.models import ClassDeck, Membership
from students.models import Amendment, Event, Session
from tests.playing import play_to_the_end, right_answer

PASSWORD = "a long pass phrase"
_CELLS = [
    (f"{tense};{person};SG", pronoun, subject, english)
    for tense, english in (("PRS", "{} now"), ("PST", "did {}"), ("FUT", "will {}"))
    for person, pronoun, subject in (("1", "yo", "I"), ("2", "tú", "you"))
]
_VERBS = {
    ("hablar", "speak"): "hablo hablas hablé hablaste hablaré hablarás",
    ("mirar", "watch"): "miro miras miré miraste miraré mirarás",
    ("cantar", "sing"): "canto cantas canté cantaste cantaré cantarás",
    ("comer", "eat"): "como comes comí comiste comeré comerás",
    ("tener", "have"): "tengo tienes tuve tuviste tendré tendrás",
}
VERBS = Deck(
    tuple(
        Item(f"{pronoun} {form}", (f"{subject} {english.format(verb)}",), lemma, ("V", *tags.split(";")))
        for (lemma, verb), forms in _VERBS.items()
        for form, (tags, pronoun, subject, english) in zip(forms.split(), _CELLS, strict=True)
    ),
    "Five verbs",
    "es",
    "en",
)


def wait(**span):
    """Let time pass, by moving all that happened into the past."""
    ago = timedelta(**span)
    Event.objects.update(served_at=F("served_at") - ago, answered_at=F("answered_at") - ago)
    Amendment.objects.update(created_at=F("created_at") - ago)
    Membership.objects.update(joined_at=F("joined_at") - ago)
    ClassDeck.objects.update(added_at=F("added_at") - ago)
    Session.objects.update(started_at=F("started_at") - ago, active_at=F("active_at") - ago)


def missing(*parts):
    """A learner who passes on every prompt that contains one of these."""

    def respond(session):
        prompt = session.deck.items[session.card.item].prompt
        return "" if any(part in prompt for part in parts) else right_answer(session)

    return respond


def prompts(session, kinds=("EX", "MC", "TP")):
    return set(session.events.filter(kind__in=kinds).values_list("prompt", flat=True))


class Person(Client):
    def __init__(self, user=None):
        super().__init__()
        if user:
            self.force_login(user)

    def read(self, address):
        reply = self.get(address, follow=True)
        assert reply.status_code == 200
        return " ".join(LexborHTMLParser(reply.content).css_first("main").text().split())

    def course(self, deck="five", direction=RECOGNITION):
        return self.get(reverse("practice:course", args=[deck]), {"direction": direction}).context["course"]

    def start(self, deck="five", **form):
        address = self.post(reverse("practice:start", args=[deck]), form).url
        return Session.objects.get(token=address.split("/")[-2])

    def sit(self, respond=right_answer, deck="five", **form):
        return play_to_the_end(self.start(deck, **form), respond)

    def sign_up(self, name, address="/learn/sign-up/"):
        return self.post(address, {"username": name, "password1": PASSWORD, "password2": PASSWORD})
