"""What the import form asks for. The preview shows it, and the page or a job stores it."""

from dataclasses import replace
from typing import NamedTuple

from django.contrib.auth.models import User

from cards import store
from cards.deck import Deck
from cards.editing import Difference, difference
from cards.endings import with_endings
from cards.importing import Report, read_stream
from cards.media_store.storing import names_of
from cards.models import StoredDeck
from cards.pages.forms import BringForm
from cards.pages.showing import as_chosen
from cards.recognising import made_from_same_notes
from cards.updating import updated


class Proposal(NamedTuple):
    """A deck that is not stored yet.

    Attributes:
        read, guessed, deck: As the file has it, as merged with `stored`, and with the person's settings.
        stored, changes: The deck that it updates, if any, and how.
    """

    read: Deck
    guessed: Deck
    deck: Deck
    stored: StoredDeck | None
    changes: Difference | None

    @property
    def summary(self) -> str:
        return f"Saved: {self.changes}." if self.changes else "Saved."

    def save(self, user: User, report: Report) -> StoredDeck:
        if self.stored:
            return store.revise(self.stored, self.deck, report.files).deck
        return store.create_deck(self.deck, user, files=report.files).deck


def propose(form: BringForm, user: User, stored: StoredDeck | None, report: Report) -> Proposal:
    _, stream, choices = form.source()
    if stored:
        report.files.known = names_of(stored)
    read = read_stream(stream, choices, report)
    if report.progress and not stored:
        stored = made_from_same_notes(user, read, form.cleaned_data["title"])
    if stored:
        replacing = form.cleaned_data["replace"]
        guessed = updated(stored.latest, read, report, stored.former_items(), replacing=replacing)
    else:
        guessed = replace(read, title=form.deck_title(read.title))
    deck = as_chosen(form.with_languages(guessed), form.data)
    deck = (form.cleaned_data["find_endings"] and with_endings(deck)) or deck
    return Proposal(read, guessed, deck, stored, difference(stored.latest, deck) if stored else None)
