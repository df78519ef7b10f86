"""The part of `rights` that is about classes. A class is known by when it was opened."""

from datetime import datetime

from django.db.models import Q

from cards.errors import InputError
from practice.classes import leave, remove_deck
from practice.models import ClassDeck, Classroom, Membership

_SEAT = ("classroom__cohort__created_at", "learner__label")
_DECK = ("classroom__cohort__created_at", "deck__name")
_DOOR = ("code", "short_code", "is_open")


class CarriedClasses:
    """Who is in which class and who may come in, at the moment this is made.

    Attributes:
        whole_until: A restore since the backup has dropped what came after this, and that ended nothing.
    """

    def __init__(self, whole_until: datetime | None) -> None:
        self.whole_until = whole_until
        self.doors = {
            opened: dict(zip(_DOOR, door, strict=True))
            for opened, *door in Classroom.objects.values_list("cohort__created_at", *_DOOR)
        }
        self.seats = set(Membership.objects.values_list(*_SEAT))
        self.resets = set(Membership.objects.filter(may_reset_password=True).values_list(*_SEAT))
        self.decks = set(ClassDeck.objects.values_list(*_DECK))

    def apply(self) -> dict[str, int]:
        """Returns how many of each thing it changed."""
        removed, last_decks = self._remove_decks_again()
        return {
            "Learners who stay out of a class": self._leave_again(),
            "Decks that stay out of a class": removed,
            "Classes that get back a removed deck, having no other in the backup": last_decks,
            "Classes that keep a newer link, or stay open or closed to new learners": self._keep_doors(),
            "Closed classes that are back, but take no new learners": self._shut_closed_classes(),
            "Learners whose password stays closed to their teacher": self._end_resets_again(),
        }

    def _known_here(self, made_at: str) -> Q:
        """Rows that this database would have if nobody had ended them."""
        return Q(**{f"{made_at}__lt": self.whole_until}) if self.whole_until else Q()

    def _leave_again(self) -> int:
        seats = Membership.objects.filter(self._known_here("joined_at")).values_list("pk", *_SEAT)
        gone = [
            pk for pk, opened, label in seats if opened in self.doors and (opened, label) not in self.seats
        ]
        for seat in Membership.objects.in_bulk(gone).values():
            leave(seat.classroom, seat.learner)
        return len(gone)

    def _remove_decks_again(self) -> tuple[int, int]:
        """How many went, and how many could not."""
        held = ClassDeck.objects.filter(self._known_here("added_at")).values_list("pk", *_DECK)
        gone = [pk for pk, opened, name in held if opened in self.doors and (opened, name) not in self.decks]
        stuck = 0
        for each in ClassDeck.objects.in_bulk(gone).values():
            try:
                remove_deck(each.classroom, each.deck)
            except InputError:
                stuck += 1
        return len(gone) - stuck, stuck

    def _keep_doors(self) -> int:
        changed = 0
        for pk, opened, *door in Classroom.objects.values_list("pk", "cohort__created_at", *_DOOR):
            if (now := self.doors.get(opened)) and list(now.values()) != door:
                changed += Classroom.objects.filter(pk=pk).update(**now)
        return changed

    def _shut_closed_classes(self) -> int:
        """They come back, since closing one by mistake is a reason to restore."""
        taking = Classroom.objects.filter(self._known_here("cohort__created_at"), is_open=True)
        closed = [
            pk for pk, opened in taking.values_list("pk", "cohort__created_at") if opened not in self.doors
        ]
        return sum(Classroom.objects.filter(pk=pk).update(is_open=False) for pk in closed)

    def _end_resets_again(self) -> int:
        seats = Membership.objects.filter(self._known_here("joined_at"), may_reset_password=True)
        ended = [pk for pk, *seat in seats.values_list("pk", *_SEAT) if tuple(seat) not in self.resets]
        return sum(Membership.objects.filter(pk=pk).update(may_reset_password=False) for pk in ended)
