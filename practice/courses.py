"""A course is one learner on one deck in one direction. This reads its state."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from django.db.models import Exists, Max, OuterRef, QuerySet
from django.db.models.functions import Greatest
from django.urls import reverse
from django.utils import timezone

from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.item import Item
from cards.kinds import Kind, recall_kind
from cards.models import StoredDeck
from cards.skills import skill
from knowledge.serving import ServedModel, model_for
from practice.models import Classroom, Membership
from practice.selection import SittingItems, select, select_of_part
from practice.styles import Style, style_of
from students.amendments import added_answers
from students.asides import KNOWN, SUSPENDED, set_aside_items
from students.days import Calendar, calendar_of
from students.history import History
from students.models import CONTINUED, USUAL_TARGET, Amendment, Cohort, Learner, Session

if TYPE_CHECKING:  # they load NumPy, which a web process starts without
    from knowledge.states import State
    from models_pkt.recall.model import Recall
    from practice.schedule import Schedule

RESUMABLE_FOR = timedelta(hours=6)
_MOST_SITTINGS_READ = 50


def directions_of(stored: StoredDeck) -> tuple[str, ...]:
    return (RECOGNITION,) if recall_kind(stored.latest).own_policy else (RECOGNITION, PRODUCTION)


def target_of(learner: Learner | None) -> int:
    """In percent."""
    return (learner and learner.target) or USUAL_TARGET


@dataclass
class Course:
    learner: Learner | None
    stored: StoredDeck
    direction: str
    now: datetime
    # The positions of a part of the deck, to which its schedule and its sittings keep.
    within: Collection[int] | None = field(default=None, kw_only=True)
    part: str = field(default="", kw_only=True)  # the form value that chose those

    def get_absolute_url(self) -> str:
        path = reverse("practice:course", args=[self.stored.name])
        return path if self.direction == RECOGNITION else f"{path}?{urlencode({'direction': self.direction})}"

    @cached_property
    def deck(self) -> Deck:
        return self.stored.latest.facing(self.direction)

    @property
    def kind(self) -> Kind:
        return recall_kind(self.deck)

    @property
    def directions(self) -> tuple[str, ...]:
        return directions_of(self.stored)

    @property
    def skill(self) -> str:
        return skill(self.stored.latest, self.direction)

    @property
    def sample(self) -> Item:
        """Shows which way round the cards go."""
        first = [self.deck.items[item] for item in self.deck.training[:10]]
        return next((item for item in first if item.can_be_offered), first[0])  # a deck may open with a note

    @property
    def sessions(self) -> QuerySet[Session]:
        own = self.learner.sessions.all() if self.learner else Session.objects.none()
        return own.filter(deck_version__deck=self.stored, direction=self.direction, preview=False)

    @cached_property
    def history(self) -> History:
        assert self.stored.current_id is not None
        return History(self.sessions, self.stored.current_id, self.direction)

    @cached_property
    def added_answers(self) -> list[Amendment]:
        return list(added_answers(self.sessions).select_related("event", "session"))

    @cached_property
    def served(self) -> ServedModel:
        return model_for(self.next_session)

    @cached_property
    def state(self) -> "State":
        from knowledge.states import state_of

        return state_of(self.history, self.served, self.calendar)

    @property
    def calendar(self) -> Calendar:
        return calendar_of(self.learner)

    @property
    def recall(self) -> "Recall":
        return self.state.recall

    @cached_property
    def schedule(self) -> "Schedule":
        from practice.schedule import Schedule

        learner = self.calendar, self.target, self.style.typing
        items = self.suspended, self.items, self._set_aside[KNOWN]
        return Schedule(self.deck, self.recall, self.now, *learner, *items, self._sat_at())

    def _sat_at(self) -> datetime | None:
        """A part is asked for on purpose, as is a card that is brought back, so neither is put off."""
        if self.within is not None:
            return None
        practised = self.sessions.filter(protocol__explain_errors=True, is_scripted=False)
        finished = practised.exclude(finished_at=None).exclude(CONTINUED).order_by("-pk")
        own = Amendment.objects.filter(
            learner=OuterRef("learner"), deck=self.stored, direction=self.direction
        )
        back = own.filter(undoes__kind=SUSPENDED, session=None, created_at__gt=OuterRef("started_at"))
        latest = finished.exclude(Exists(back)).values_list("started_at", "plan__part")[:_MOST_SITTINGS_READ]
        return next((at for at, part in latest if not part), None)

    @cached_property
    def items(self) -> Sequence[int]:
        """Those that it trains, in the deck's order."""
        if self.within is None:
            return self.deck.training
        wanted = set(self.within)
        return [item for item in self.deck.training if item in wanted]

    @cached_property
    def suspended(self) -> frozenset[int]:
        return frozenset(self._set_aside[SUSPENDED])

    @property
    def set_aside(self) -> list[int]:
        """Those that are suspended or resting, in the deck's order."""
        return sorted({*self.suspended, *self.schedule.resting})

    @cached_property
    def _set_aside(self) -> dict[str, dict[int, datetime]]:
        return set_aside_items(self.learner, self.stored, self.direction)

    @property
    def is_all_suspended(self) -> bool:
        return bool(self.suspended) and self.suspended.issuperset(self.items)

    @property
    def is_own(self) -> bool:
        return bool(self.learner and self.learner.user_id and self.learner.user_id == self.stored.owner_id)

    @property
    def target(self) -> int:
        return target_of(self.learner)

    @property
    def due(self) -> list[int]:
        return self.schedule.due

    @property
    def next_session(self) -> Session:
        """Unsaved: whose a new sitting would be, on what, and in which class."""
        cohort = self.classrooms[-1].cohort if self.classrooms else None
        return Session(
            learner=self.learner, deck_version=self.stored.current, direction=self.direction, cohort=cohort
        )

    @cached_property
    def latest(self) -> Session | None:
        """The last to be begun or answered. Homework has sittings of its own."""
        return self.sessions.filter(is_scripted=False).order_by("active_at", "pk").last()

    @cached_property
    def latest_answered(self) -> Session | None:
        """To draw progress from, and never to save: it is put on the deck as that now stands."""
        assert self.stored.current is not None
        if session := self._last_answered():
            session.deck_version = self.stored.current
        return session

    def _last_answered(self) -> Session | None:
        marks = self.history.marks
        return Session.objects.filter(pk=next(reversed(marks))).first() if marks else None

    @cached_property
    def seats(self) -> list[Membership]:
        """In the classes that sittings count for. Each has `since` when they do, and the latest is last."""
        own = self.learner.memberships.all() if self.learner else Membership.objects.none()
        on_deck = own.filter(classroom__class_decks__deck=self.stored).select_related("classroom__cohort")
        since = Greatest("joined_at", "classroom__class_decks__added_at")
        return list(on_deck.annotate(since=since).order_by("since", "pk"))

    @property
    def classrooms(self) -> list[Classroom]:
        return [seat.classroom for seat in self.seats]

    @cached_property
    def unfinished(self) -> Session | None:
        """On this very part, or on the whole deck if it has none."""
        last = self.resumable
        return last if last and last.plan.get("part", "") == self.part else None

    @cached_property
    def resumable(self) -> Session | None:
        """A sitting to go back to. An older one would ask what was due then, so it is left as it is."""
        last = self.latest
        if not last or last.finished_at or self.now - last.active_at > RESUMABLE_FOR:
            return None
        return last

    @cached_property
    def style(self) -> Style:
        return style_of(self.sessions)

    @cached_property
    def selection(self) -> SittingItems:
        return select_of_part(self.schedule) if self.part else select(self.schedule)

    def cards_for(self, items: SittingItems, style: Style | None = None) -> int:
        too_long = [item for item in items.new if not self.deck.items[item].can_be_offered]
        return items.cards((style or self.style).teaches_by_typing, too_long, self.schedule.miss_share)


def course_of(session: Session) -> Course | None:
    """None for a study's session, whose participant has no course to go on with."""
    if session.preview or (session.cohort and session.cohort.kind != Cohort.Kind.CLASS):
        return None
    stored = StoredDeck.objects.get(versions=session.deck_version_id)
    return Course(session.learner, stored, session.direction, timezone.now())


def courses_of(learner: Learner | None, decks: QuerySet[StoredDeck], now: datetime) -> list[Course]:
    """On these decks: those of classes not yet begun, then the others, the last practised first."""
    if learner is None:
        return []
    practised = learner.sessions.filter(preview=False).values_list("deck_version__deck", "direction")
    begun = [row[:2] for row in practised.annotate(last=Max("active_at")).order_by("-last")]
    waiting = set(learner.memberships.values_list("classroom__decks", flat=True)) - {pk for pk, _ in begun}
    wanted = [*((pk, RECOGNITION) for pk in sorted(waiting)), *begun]
    found = decks.in_bulk([pk for pk, _ in wanted])
    return [Course(learner, found[pk], direction, now) for pk, direction in wanted if pk in found]
