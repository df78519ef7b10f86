"""Homework that is made from a class's answers: a drill on a confusion, and a test on untaught forms."""

from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from django.template.defaultfilters import pluralize

from cards.errors import InputError
from cards.item import Item
from cards.kinds import recall_kind
from cards.models import StoredDeck
from practice.assignments import dates
from practice.assignments.confusions import Confusion, confusions, drill_pairs
from practice.assignments.goals import DRILL, TEST
from practice.assignments.setting import check_room_for_homework
from practice.assignments.untaught import FEWEST_FORMS, has_forms, untaught_forms
from practice.models import Assignment, Classroom
from practice.parts import Part
from students.days import Calendar
from students.history import History, TurnCount
from students.models import Event

UNTAUGHT_TITLE = "New forms to work out"
_REST = timedelta(days=14)  # after a drill's date, before its confusion is offered again
_MOST_CONSIDERED = 20


class Suggestion(NamedTuple):
    """Homework that one click would set, and why. Without an `assignment`, the reason why there is none."""

    reason: str
    assignment: Assignment | None = None

    @property
    def items(self) -> list[Item]:
        assert self.assignment is not None
        deck = self.assignment.deck.latest.facing(self.assignment.direction)
        return [deck.items[deck.position_of[item]] for item in self.assignment.items]


class Suggestions:
    """For one deck and direction of a class, from the sittings that it may see."""

    def __init__(self, classroom: Classroom, stored: StoredDeck, direction: str, now: datetime) -> None:
        self.classroom, self.stored, self.direction, self.now = classroom, stored, direction, now
        self.deck = stored.latest.facing(direction)
        self._sessions = classroom.sessions.filter(deck_version__deck=stored)
        self._assignments = list(classroom.assignments.filter(deck=stored))

    @cached_property
    def _counts(self) -> list[TurnCount]:
        assert self.stored.current_id is not None
        history = History(self._sessions, self.stored.current_id, self.direction)
        return list(history.first_attempts(by_learner=True))

    def _positions(self, ids: list[str]) -> set[int]:
        return {self.deck.position_of[each] for each in ids if each in self.deck.position_of}

    def drill(self, title: str = "") -> Suggestion:
        """On the commonest confusion, or on the one with the `title` that a page showed."""
        if recall_kind(self.deck).is_scored_later:
            return Suggestion("This deck takes any synonym, so no answer is another card’s.")
        if not self._counts:
            return Suggestion("Nobody has answered yet, so nothing has been confused.")
        tested = [item for each in self._assignments if each.is_untaught for item in each.items]
        found = list(islice(confusions(self.deck, self._counts, self._positions(tested)), _MOST_CONSIDERED))
        if not found:
            return Suggestion("No two words or endings have been taken for each other more than once.")
        fresh = [each for each in found if not self._is_drilled(each)]
        if not (chosen := next((each for each in fresh if title in ("", each.title)), None)):
            if title:
                return Suggestion("That drill is already set, or the class’s answers have changed since.")
            return Suggestion("What the class confuses already has its drill.")
        pairs = [[self.deck.items[item].id for item in pair] for pair in drill_pairs(chosen, fresh)]
        reason = "“{}” and “{}” were taken for each other {:,} times".format(*chosen.things, chosen.times)
        reason += f" by {chosen.learners:,} learner{pluralize(chosen.learners)}"
        reason += "." if chosen is found[0] else ", the most of what has no drill yet."
        if len(pairs) > len(chosen.pairs):
            reason += " The drill mixes in the next most confused."
        items = [item for pair in pairs for item in pair]
        return Suggestion(reason, self._unsaved(chosen.title, items, goal=DRILL, contrasts=pairs))

    def _is_drilled(self, confusion: Confusion) -> bool:
        pairs = {frozenset(pair) for pair in confusion.pairs}
        return any(
            Part.from_json(each.part).label == confusion.title
            or any(frozenset(self._positions(pair)) in pairs for pair in each.contrasts)
            for each in self._assignments
            if each.contrasts and each.direction == self.direction and self.now < dates.deadline(each) + _REST
        )

    def test(self) -> Suggestion:
        # Each click would find further forms, so Back or a second tab would set one test after another.
        for each in self._assignments:
            is_running = each.direction == self.direction and self.now < dates.deadline(each)
            if each.is_untaught and is_running and not each.sittings.exists():
                return Suggestion(f"“{each}” is already set, and nobody has begun it yet.")
        if not has_forms(self.deck):
            return Suggestion(
                "This deck has no stems and endings to work a new form out from. "
                "That takes several words with the same endings, in a table or with lemma and tags."
            )
        if not self._counts:
            return Suggestion("Nobody has practised yet, so there is nothing to work a new form out from.")
        events = Event.objects.filter(session__in=self._sessions.values("pk"))  # either way round, or undone
        shown = events.values_list("item", flat=True).distinct()
        spoken_for = self._positions([*shown, *(item for each in self._assignments for item in each.items)])
        found = untaught_forms(self.deck, self._counts, spoken_for)
        if len(found.items) < FEWEST_FORMS:
            if len(spoken_for) > len(self.deck.items) - FEWEST_FORMS:
                return Suggestion(
                    "Too few forms are left that nobody has been shown and no homework has. "
                    "Add a word to the deck, and teach only some of its forms."
                )
            return Suggestion(
                f"Fewer than {FEWEST_FORMS} unseen forms have a stem and an ending that half of those who "
                "practise have met. Teach some forms of a few more words first."
            )
        who = "Everyone who has practised has"
        if found.ready < found.pupils:
            who = f"Of the {found.pupils} learners who have practised, {found.ready} or more have"
        reason = (
            f"Nobody has been shown these {len(found.items)} forms in this class. "
            f"{who} met the stem and the ending of each."
        )
        items = [self.deck.items[item].id for item in found.items]
        return Suggestion(reason, self._unsaved(UNTAUGHT_TITLE, items, goal=TEST, is_untaught=True))

    def _unsaved(self, title: str, items: list[str], **fields: object) -> Assignment:
        part = Part.of_items(items, title)
        return Assignment(
            classroom=self.classroom,
            deck=self.stored,
            direction=self.direction,
            title=part.label,
            part=part.to_json(),
            items=items,
            **fields,
        )


def take_up(suggestion: Suggestion, calendar: Calendar, now: datetime) -> Assignment:
    if (assignment := suggestion.assignment) is None:
        raise InputError(suggestion.reason)
    check_room_for_homework(assignment.classroom)
    assignment.due_on, assignment.time_zone = dates.usual_date(calendar, now), calendar.zone
    assignment.save()
    return assignment
