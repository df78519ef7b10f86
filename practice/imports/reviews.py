"""Storing an Anki package's reviews as a learner's flip cards, each once however often it is brought."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import groupby, islice

from django.utils import timezone

from cards.deck import Deck
from cards.errors import InputError
from cards.importing.limits import MAX_REVIEWS
from cards.importing.progress import PastProgress, PastReview
from cards.kinds import KINDS
from cards.kinds.flip import AGAIN, GRADES
from cards.models import StoredDeck
from cards.outcomes import CORRECT, INCORRECT
from cards.short_writes import ShortWrites
from cards.steps import TRAIN
from knowledge.rebuilds import rebuild
from practice.courses import directions_of
from practice.suspensions import follow_package
from students.logs.details import Details
from students.logs.importing.writing import Writer
from students.logs.rows import LogRow
from students.models import Event, Learner, Session

POLICY = "anki"  # what chose these cards
# SQLite has one writer at a time, so a transaction is kept to some tens of milliseconds.
_BATCH = 500
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MS = timedelta(milliseconds=1)
_DAY_MS = 86_400_000
_EARLIEST = datetime(1985, 1, 1, tzinfo=UTC)  # before SuperMemo, whose logs Anki can import

Placed = tuple[PastReview, int]  # with its item's position


@dataclass
class BroughtReviews:
    """What became of a package's reviews.

    Attributes:
        new, already_here: Of those on cards that became items.
        of_other_cards: On cards that did not, or that were deleted.
        misdated: In the future, or before there was an Anki.
        suspended: The items that now stay out of practice, counted once in each direction.
    """

    new: int = 0
    already_here: int = 0
    of_other_cards: int = 0
    misdated: int = 0
    suspended: int = 0

    def __str__(self) -> str:
        if not any(vars(self).values()):
            return "The package holds no reviews. In Anki, export it with “Include scheduling information”."
        sentences = {
            "{} brought before.": self.already_here,
            "{} left out, on cards that are not in this deck.": self.of_other_cards,
            "{} left out, dated in the future or too long ago.": self.misdated,
        }
        told = [
            text.format(f"{count:,} {'was' if count == 1 else 'were'}")
            for text, count in sentences.items()
            if count
        ]
        if self.suspended:
            told.append(
                f"{self.suspended:,} {'card stays' if self.suspended == 1 else 'cards stay'} suspended."
            )
        return " ".join([f"Brought {self.new:,} review{'s' * (self.new != 1)}.", *told])


def check_progress(progress: PastProgress | None) -> PastProgress:
    """Call it before the deck is stored."""
    if progress is None:
        raise InputError("Only an Anki package (.apkg) has reviews to bring. Nothing was stored.")
    if len(progress.reviews) > MAX_REVIEWS:
        raise InputError(f"The package has more than {MAX_REVIEWS:,} reviews. Export one deck at a time.")
    return progress


def bring_reviews(
    learner: Learner, stored: StoredDeck, progress: PastProgress, tell: Callable[[int], object] = int
) -> BroughtReviews:
    """`stored` holds the package's items. `tell` is given the size of each batch that is done.

    Call it outside a transaction. If it is cut short, another call brings the rest.
    """
    result, deck, writes = BroughtReviews(), stored.latest, ShortWrites()
    earliest, latest = (
        (moment - _EPOCH) // _MS for moment in (_EARLIEST, timezone.now() + timedelta(hours=1))
    )
    dated = [review for review in progress.reviews if earliest <= review.at <= latest]
    result.misdated, result.of_other_cards = len(progress.reviews) - len(dated), len(dated)
    for direction in directions_of(stored):
        facing = deck.facing(direction)
        positions = {
            pk: facing.position_of[deck.items[deck.index_of[card.prompt]].id]
            for pk, card in progress.cards.items()
            if card.direction == direction and card.prompt in deck.index_of
        }
        cards = [(position, progress.cards[pk].is_suspended) for pk, position in positions.items()]
        result.suspended += follow_package(learner, stored, direction, cards)
        placed = ((review, positions[review.card]) for review in dated if review.card in positions)
        while batch := list(islice(placed, _BATCH)):
            with writes.atomic():
                new = _store(learner, stored, direction, batch)
            result.new += new
            result.already_here += len(batch) - new
            result.of_other_cards -= len(batch)
            tell(len(batch))
    return result


def prepare_courses(learner: Learner, stored: StoredDeck) -> None:
    """Replay the reviews now, so that no page waits for that."""
    for direction in directions_of(stored):
        rebuild(learner.pk, stored.pk, direction)


def _store(learner: Learner, stored: StoredDeck, direction: str, batch: list[Placed]) -> int:
    """Returns how many were new. They get new sessions, since a session's events are in the order of time."""
    assert stored.current_id is not None
    deck, writer = stored.latest.facing(direction), Writer()
    span = _moment(batch[0][0].at), _moment(batch[-1][0].at)
    sittings = learner.sessions.filter(
        deck_version__deck=stored, direction=direction, started_at__lte=span[1], active_at__gte=span[0]
    )
    events = Event.objects.filter(session__in=sittings, policy=POLICY, answered_at__range=span)
    Learner.objects.select_for_update().get(pk=learner.pk)  # or two imports could both find a review new
    known = {(at, deck.position_of.get(item)) for at, item in events.values_list("answered_at", "item")}
    new = [(review, item) for review, item in batch if (_moment(review.at), item) not in known]
    for _, day in groupby(new, lambda each: each[0].at // _DAY_MS):
        session = Session(learner=learner, deck_version_id=stored.current_id, direction=direction)
        session.finished_at = session.started_at  # the writer moves it to the last answer
        writer.add_events(session, list(_rows(deck, day)))
    writer.write(ShortWrites())
    return len(new)


def _rows(deck: Deck, reviews: Iterator[Placed]) -> Iterator[LogRow]:
    for number, (review, position) in enumerate(reviews, 1):
        item, grade = deck.items[position], GRADES[review.button - 1]
        ms = review.ms if 0 < review.ms < _DAY_MS else None
        yield LogRow(
            learner="",
            session="",
            card=number,
            attempt=1,
            phase=TRAIN,
            kind=KINDS["FLIP"],
            prompt=item.prompt,
            answer=item.answer,
            options=(),
            response=grade,
            feedback=INCORRECT if grade == AGAIN else CORRECT,
            revealed=True,
            item=item.id,
            details=Details(
                correct=grade != AGAIN,
                policy=POLICY,
                served_at=_moment(review.at - (ms or 0)),
                answered_at=_moment(review.at),
                client_ms=ms,
            ),
        )


def _moment(unix_ms: int) -> datetime:
    return _EPOCH + unix_ms * _MS
