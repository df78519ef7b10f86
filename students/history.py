"""What learners did on a deck. Everything that reads the log for its meaning reads it here."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import Case, Count, Exists, Max, OuterRef, Q, QuerySet, When
from django.dispatch import Signal

from cards import store
from cards.deck import OPPOSITE
from cards.kinds import KINDS, Kind
from cards.outcomes import Outcome
from cards.skills import skill
from cards.steps import NO_ITEM, Turn, numbered
from students.models import TURN_COUNT, Cohort, Event, Session
from students.prepared import named_rows
from students.respelling import Respelling
from students.scores import with_scores

# SQLite takes 32,766 values in a statement, and this many sessions of the paper's are some 20,000 rows.
_SESSIONS_PER_QUERY = 500
_FIELDS = (
    *("session_id", "item", "card", "attempt", "phase", "kind", "options", "response", "outcome"),
    *("feedback", "revealed", "context", "score_level", "served_at", "answered_at", "client_ms", "direction"),
)

# Sent with the `sessions` that have changed in another way than by being played.
rewritten = Signal()


class DatedTurn(NamedTuple):
    """A `turn`, and the time `at` which it stands in its learner's history."""

    at: datetime
    turn: Turn


class TurnCount(NamedTuple):
    """First attempts that went the same way.

    Attributes:
        learner: Whose they were, or 0 where they are counted over everyone.
        item, kind, response, outcome: As on a turn.
        times: How many there were.
        latest: When the last was answered.
    """

    learner: int
    item: int
    kind: Kind
    response: str
    outcome: Outcome
    times: int
    latest: datetime | None


class History:
    """The turns of some sessions, told in the words of one version of their deck.

    It has the cards that asked this way round, whichever way their session faces, and no pages, ratings or
    cards on other columns. Sessions on another deck are no part of it, and previews mix with nothing else.
    An item is followed through edits by its id. A learner's turns are in the order in which they were
    answered; where a log has no times, in that of their sessions.

    Attributes:
        version: Its id.
        deck: That version, facing that direction.
        sessions: Those that it is made of.
        left_out: How many of the turns read so far were on items that this version does not have.
    """

    def __init__(
        self, sessions: QuerySet[Session], version: int, direction: str, *, preview: bool = False
    ) -> None:
        self.deck, self.direction = store.load(version).facing(direction), direction
        self.sessions = Session.objects.filter(
            asking_in(direction),
            pk__in=sessions.values("pk"),
            deck_version__deck__versions=version,
            preview=preview,
        )
        self.left_out, self.version, self._preview = 0, version, preview

    @property
    def skill(self) -> str:
        return skill(store.load(self.version), self.direction)

    @classmethod
    def by_deck(cls, sessions: QuerySet[Session]) -> Iterator["History"]:
        """One for each deck and direction, the last practised first.

        A class follows its deck's edits. Other sessions are told in the newest version that they used.
        """
        of_class = When(cohort__kind=Cohort.Kind.CLASS, then="deck_version__deck__current")
        real = Session.objects.filter(pk__in=sessions.values("pk"), preview=False)
        found = [
            (latest, version, direction)
            for direction in OPPOSITE
            for _, version, latest in real.filter(asking_in(direction))
            .values_list("deck_version__deck")
            .annotate(newest=Max(Case(of_class, default="deck_version")), latest=Max("active_at"))
        ]
        for _, version, direction in sorted(found, reverse=True):
            yield cls(sessions, version, direction)

    @classmethod
    def up_to(cls, session: Session, among: QuerySet[Session] | None = None) -> "History":
        """This session, if it is stored yet, and those of its learner that began earlier."""
        began_earlier = Q(started_at__lt=session.started_at)
        if session.pk:
            began_earlier |= Q(started_at=session.started_at, pk__lte=session.pk)
        own = (Session.objects if among is None else among).filter(began_earlier, learner=session.learner_id)
        return cls(own, session.deck_version_id, session.direction, preview=session.preview)

    def of(self, sessions: Q) -> "History":
        return History(self.sessions.filter(sessions), self.version, self.direction, preview=self._preview)

    @cached_property
    def marks(self) -> dict[int, int]:
        """For each answered session, the latest last: a number that rises when its turns change."""
        answered = self.sessions.filter(step__gt=1).order_by("active_at", "pk")
        return {pk: step + scorings for pk, step, scorings in answered.values_list("pk", "step", "scorings")}

    def turns(self, latest: int | None = None, only: Q | None = None) -> list[Turn]:
        """Of one learner's sessions: all, or so many of the latest. `only` narrows the events."""
        sessions = self.sessions if latest is None else self._holding(latest)
        return [turn for _, turn in self._dated(sessions, latest, only)]

    def dated_turns(self, sessions: Sequence[int] | None = None) -> list[DatedTurn]:
        """Of one learner's sessions: all, or these of them."""
        return self._dated(self.sessions if sessions is None else Session.objects.filter(pk__in=sessions))

    def by_learner(self, only: Q | None = None) -> Iterator[tuple[int, list[Turn]]]:
        """Each learner's id and turns, read a few learners at a time. `only` narrows the events."""
        for batch in _batches(_listed(self.sessions)):
            events = self._events(only).filter(session__in=[each.pk for each in batch])
            rows = _rows(events).order_by("session_id", "sequence")
            found = {pk: list(own) for pk, own in groupby(rows, attrgetter("session_id"))}
            for learner, sessions in groupby(batch, attrgetter("learner_id")):
                own = list(sessions)
                if turns := self._in_order(own, [row for each in own for row in found.get(each.pk, ())]):
                    yield learner, [turn for _, turn in turns]

    def first_attempts(self, *, by_learner: bool = False) -> Iterator[TurnCount]:
        """Counted by the database, for a report on a whole class or study."""
        events = with_scores(self._events().filter(session__in=self.sessions.values("pk"), attempt=1))
        keys = ["session__deck_version", "item", "kind", "response", "outcome"]
        counts = events.values_list(*keys, *["session__learner"] * by_learner).annotate(
            times=Count("pk"), latest=Max("answered_at")
        )
        respelling = cache(lambda version: Respelling(self.deck, version, self.direction))
        for version, item_id, code, response, ended, *learner, times, latest in counts:
            if (item := self.deck.position_of.get(item_id)) is None:
                self.left_out += times
                continue
            kind, outcome = KINDS[code], Outcome(ended)
            response = respelling(version).response(kind, item, response, outcome)
            yield TurnCount(learner[0] if learner else 0, item, kind, response, outcome, times, latest)

    def last_outcomes(self, only: Q | None = None) -> Iterator[tuple[int, Outcome, datetime | None]]:
        """Of one learner: when each item's first attempts last ended in each way. `only` narrows events."""
        events = with_scores(self._events(only).filter(session__in=self.sessions.values("pk"), attempt=1))
        for item_id, ended, latest in events.values_list("item", "outcome").annotate(at=Max("answered_at")):
            if (item := self.deck.position_of.get(item_id)) is not None:
                yield item, Outcome(ended), latest

    def _events(self, only: Q | None = None) -> QuerySet[Event]:
        return Event.objects.counted().filter(only or Q(), asked_in(self.direction))

    def _holding(self, turns: int) -> QuerySet[Session]:
        """The last session, and before it enough for so many turns. No other's events need be sorted."""
        earlier = self.sessions.filter(step__gt=1).order_by("-started_at", "-pk")[1 : turns + 1]
        sizes = earlier.values_list("started_at", TURN_COUNT)
        for started_at, size in sizes.iterator(chunk_size=100):
            if (turns := turns - size) <= 0:
                return self.sessions.filter(started_at__gte=started_at)
        return self.sessions

    def _dated(
        self, sessions: QuerySet[Session], latest: int | None = None, only: Q | None = None
    ) -> list[DatedTurn]:
        listed = _listed(sessions)
        events = self._events(only).filter(session__in=sessions.values("pk"))
        rows = _rows(events).order_by("-session__started_at", "-session_id", "-sequence")[:latest]
        return self._in_order(listed, list(rows)[::-1])

    def _in_order(self, sessions: Sequence[Any], rows: Sequence[Any]) -> list[DatedTurn]:
        """Two tabs may have been used by turns, so sessions are merged and not just joined."""
        known, timed = {each.pk: each for each in sessions}, []
        for pk, own in groupby(rows, attrgetter("session_id")):
            if session := known.get(pk):  # unless it began between the two queries
                turns = list(_turns(own, Respelling(self.deck, session.deck_version_id, self.direction)))
                self.left_out += turns.count(None)
                timed.append([DatedTurn(t.answered_at or session.started_at, t) for t in turns if t])
        return list(heapq.merge(*timed, key=attrgetter("at")))


def session_turns(session: Session, first_step: int = 1) -> list[Turn]:
    """One sitting's own, from that step up to the one at which it was read. An undo since does not show."""
    turns: list[Turn] = []
    for pk, version in sorted(session.parts.items()):
        rows = named_rows(_rows_of_steps, pk, first_step, session.step)
        turns += filter(None, _turns(rows, Respelling(session.deck, version, session.direction)))
    return numbered(turns) if session.spent_steps or session.continues_id else turns


def _rows_of_steps(session: int, first: int, waiting: int) -> QuerySet[Any, Any]:
    """Built once, since a web process reads these for each answer that another took."""
    events = Event.objects.filter(session=session, sequence__gte=first, sequence__lt=waiting)
    return _rows(events.counted(~Q(step__gte=waiting))).order_by("sequence")


def asked_in(direction: str) -> Q:
    """Of events: on the deck's own sides, this way round."""
    return Q(direction=direction) | Q(direction="", session__direction=direction)


def asking_in(direction: str) -> Q:
    """Of sessions: facing this way, or with trials that do. Practice has none, so its events go unread."""
    may_turn = Q(is_scripted=True) | Q(origin__has_key="has_turned")
    turned = Event.objects.filter(session=OuterRef("pk"), direction=direction)
    return Q(direction=direction) | Q(may_turn, Exists(turned))


def _listed(sessions: QuerySet[Session]) -> list[Any]:
    ordered = sessions.order_by("learner_id", "started_at", "pk")
    return list(ordered.values_list("pk", "learner_id", "deck_version_id", "started_at", named=True))


def _batches(sessions: list[Any]) -> Iterator[list[Any]]:
    """No learner is split between two."""
    batch: list[Any] = []
    for _, own in groupby(sessions, attrgetter("learner_id")):
        batch += own
        if len(batch) >= _SESSIONS_PER_QUERY:
            yield batch
            batch = []
    yield batch


def _rows(events: QuerySet[Event]) -> QuerySet[Any, Any]:
    return with_scores(events).values_list(*_FIELDS, named=True)


def _turns(rows: Iterable[Any], spelling: Respelling) -> Iterator[Turn | None]:
    """None for a row whose item the deck does not have."""
    for row in rows:
        if (item := spelling.deck.position_of.get(row.item) if row.item else NO_ITEM) is None:
            yield None
            continue
        kind, outcome = KINDS[row.kind], Outcome(row.outcome)
        is_own = row.direction in ("", spelling.direction)
        yield Turn(
            number=row.card,
            attempt=row.attempt,
            phase=row.phase,
            kind=kind,
            item=item,
            options=spelling.options(item, row.options) if row.options and is_own else (),
            response=spelling.response(kind, item, row.response, outcome) if is_own else row.response,
            outcome=outcome,
            feedback=row.feedback,
            revealed=row.revealed,
            context=row.context,
            level=row.score_level,
            session=row.session_id,
            served_at=row.served_at,
            answered_at=row.answered_at,
            client_ms=row.client_ms,
        )
