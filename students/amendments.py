"""A learner's corrections of their own verdicts in practice, and the answers that they have added."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from cards.answers.spelling import tidy
from cards.deck import Deck
from cards.errors import InputError
from cards.kinds import TP
from cards.steps import TRAIN
from students.history import rewritten
from students.models import Amendment, Event, Session
from students.scores import WITHDRAWN, standing

# Every answer reads them with its session's plan, so they are kept few and short. Chosen by judgement.
MOST_OWN_ANSWERS = 10  # of one item
LONGEST_OWN_ANSWER = 200
_MOST_OPEN = 5  # sittings of one course that a learner may still have in a tab

RIGHT, ACCEPTED = Amendment.Kind.RIGHT, Amendment.Kind.ACCEPTED
# What each of a learner's wishes adds to an answer.
WISHES = {"right": (RIGHT,), "accept": (RIGHT, ACCEPTED), "take-back": ()}


class Miss(NamedTuple):
    """A typed answer that was marked wrong.

    Attributes:
        step: Its place in its session.
        prompt, answer, typed: As in the log.
        is_overruled, is_accepted: Whether it counts as right, and whether it will from now on.
    """

    step: int
    prompt: str
    answer: str
    typed: str
    is_overruled: bool
    is_accepted: bool


def may_amend(session: Session) -> bool:
    """Only a sitting of practice starts with its learner's own answers, so no study's session may."""
    return session.plan.get("own_answers") is not None


def _marked_wrong(session: Session) -> QuerySet[Event]:
    if not may_amend(session):
        return Event.objects.none()
    trained = Event.objects.counted().filter(session__in=session.parts, phase=TRAIN)
    return trained.filter(kind=TP, correct=False).exclude(response="")


def misses(session: Session, step: int | None = None) -> list[Miss]:
    """Those that may be overruled: all of a sitting's, or that of one step."""
    events = _marked_wrong(session).filter(**{"sequence": step} if step else {}).order_by("sequence")
    states = (Exists(standing(kind).filter(event=OuterRef("pk"))) for kind in (RIGHT, ACCEPTED))
    return [Miss(*row) for row in events.values_list("sequence", "prompt", "answer", "typed", *states)]


def added_answers(sessions: QuerySet[Session]) -> QuerySet[Amendment]:
    return standing(ACCEPTED).filter(session__in=sessions.values("pk")).order_by("pk")


def own_answers(sessions: QuerySet[Session], deck: Deck, pool: Collection[int]) -> list[tuple[int, str]]:
    """For the plan of a sitting on these items. `sessions` are its learner's, on its deck and direction."""
    added = dict.fromkeys(added_answers(sessions).values_list("item", "text"))
    placed = ((deck.position_of.get(item), text) for item, text in added)
    return [(item, text) for item, text in placed if item is not None and item in pool]


@transaction.atomic
def amend(session: Session, step: int, wish: str) -> None:
    """Make one of `WISHES` true of this step's answer. If it is already, nothing is stored."""
    course = _course_of(session)
    # The lock orders a double click, and finds out whether the learner has been erased.
    locked = Session.objects.select_for_update().filter(pk=session.pk).first()
    event = locked and _marked_wrong(locked).filter(sequence=step).first()
    if not event or wish not in WISHES:
        raise InputError("Only a typed answer that was marked wrong in practice can be corrected.")
    stands = {each.kind: each for each in standing(RIGHT, ACCEPTED).filter(event=event)}
    if wish == "take-back":
        added = [each.undoing(session=session) for each in stands.values()]
    else:
        lacking = (kind for kind in WISHES[wish] if kind not in stands)
        about = {"event": event, "item": event.item, "text": tidy(event.typed)}
        added = [Amendment.made_in(session, kind=kind, **about) for kind in lacking]
    if any(each.kind == ACCEPTED for each in added):
        _check_room(course, event)
    if Amendment.objects.bulk_create(added):
        _replan(course, session.pk)
        note_change({event.session_id})


def take_back_verdicts(session: Session, events: Collection[Event]) -> None:
    """An answer that is undone takes "I was right" and "Always accept it" with it."""
    said = standing(RIGHT, ACCEPTED).filter(event__in=events)
    if Amendment.objects.bulk_create(each.undoing(session=session) for each in said):
        _replan(_course_of(session), session.pk)


def mark_withdrawn(events: QuerySet[Event]) -> None:
    """Those that an imported log says were undone. Marking one again does nothing."""
    placed = events.select_related("session__deck_version").defer("session__deck_version__content")
    lacking = list(placed.filter(~WITHDRAWN))
    kind = Amendment.Kind.WITHDRAWN
    marks = (Amendment.made_in(event.session, kind=kind, event=event, item=event.item) for event in lacking)
    if Amendment.objects.bulk_create(marks):
        note_change({event.session_id for event in lacking})


def note_change(sessions: Collection[int]) -> None:
    """What was derived from these sessions' events is out of date."""
    changed = Session.objects.filter(pk__in=sessions)
    changed.update(scorings=F("scorings") + 1)
    rewritten.send(Amendment, sessions=changed)


def _course_of(session: Session) -> QuerySet[Session]:
    return Session.objects.filter(
        learner=session.learner_id,
        deck_version__deck=session.deck_version.deck_id,
        direction=session.direction,
    )


def _check_room(course: QuerySet[Session], event: Event) -> None:
    if len(tidy(event.typed)) > LONGEST_OWN_ANSWER:
        raise InputError(f"An answer of your own can have at most {LONGEST_OWN_ANSWER} characters.")
    if added_answers(course).filter(item=event.item).count() >= MOST_OWN_ANSWERS:
        raise InputError(f"A card can have {MOST_OWN_ANSWERS} answers of your own. Take one back first.")


def _replan(course: QuerySet[Session], amended: int) -> None:
    """Sittings under way take the change up at their next answer, in whichever process."""
    practised = course.select_for_update(of=["self"]).filter(plan__has_key="own_answers")
    unfinished = practised.filter(finished_at=None).order_by("-active_at")
    for sitting in {*practised.filter(pk=amended), *unfinished[:_MOST_OPEN]}:  # an undo may open that again
        answers = own_answers(course, sitting.deck, set(sitting.setup.pool))
        changes = {"own_answers": answers, "amendments": sitting.setup.plan.amendments + 1}
        Session.objects.filter(pk=sitting.pk).update(plan=sitting.plan | changes)
