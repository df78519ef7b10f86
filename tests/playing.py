"""Small decks, and ways to play them, that tests of several parts share."""

from cards import policies, store
from cards.deck import Deck
from cards.item import Item
from cards.policies import Choice, promises
from cards.protocol import Protocol
from students.sessions.answers import submit_answer
from students.sessions.start import start_session

ANIMALS = Deck(
    tuple(
        Item(prompt, (answer,))
        for prompt, answer in [
            ("gato", "cat"),
            ("perro", "dog"),
            ("pez", "fish"),
            ("vaca", "cow"),
            ("oso", "bear"),
            ("lobo", "wolf"),
        ]
    )
)


def _scripted(setup, history, rng):
    kinds, number = setup.protocol.policy_settings["kinds"], history[-1].number if history else 0
    return Choice(setup.pool[number % len(setup.pool)], kinds[number], 1.0)


policies.register("scripted", _scripted)


def scripted(kinds, **settings):
    """A protocol that shows the deck's items in order, on cards of these kinds: "EX MC TP"."""
    return Protocol(
        cards=len(kinds.split()), policy="scripted", policy_settings={"kinds": kinds.split()}, **settings
    )


def start_scripted(kinds, deck=ANIMALS, **settings):
    return start_session(store.save_deck(deck, "scripted", public=True), scripted(kinds, **settings), seed=1)


def right_answer(session):
    return session.card.kind.right_response(session.deck.items[session.card.item])


def play_to_the_end(session, respond=right_answer):
    while session.card:
        session = submit_answer(session, session.step, respond(session))
    return session


def until_it_listens(page, frame=None):
    """The card page ignores input just after a card appears, as the second half of a double click."""
    (frame or page).locator("#play[data-part]:not([data-part=blank])").wait_for(state="attached")
    page.wait_for_timeout(450)


def models_used(session):
    """By the planner, which does not choose the cards that a sitting owes to the items it announced."""
    reasons = play_to_the_end(session).events.values_list("reason", flat=True)
    return {reason["model"] for reason in reasons if reason != promises._REASON}
