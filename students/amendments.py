"""A learner's corrections of their own verdicts in practice, and the answers that they have added."""

from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet

from cards.answers.spelling import tidy
from cards.deck import Deck
from cards.errors import InputError
from cards.kinds import TP
from students.history import rewritten
from students.models import Amendment, Event, Session
from students.scores import standing

# Every answer reads them with its session's plan, so they are kept few and short. Chosen by judgement.
MOST_OWN_ANSWERS = 10  # of one item
LONGEST_OWN_ANSWER = 200
_MOST_OPEN = 5  # sittings of one course that a learner may still have in a tab

RIGHT, ACCEPTED, UNDONE = Amendment.Kind.RIGHT, Amendment.Kind.ACCEPTED, Amendment.Kind.UNDONE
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
    events = session.events.filter(kind=TP, correct=False).exclude(response="")
    return events if may_amend(session) else events.none()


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
    course = Session.objects.filter(
        learner=session.learner_id,
        deck_version__deck=session.deck_version.deck_id,
        direction=session.direction,
    )
    # The lock orders a double click, and finds out whether the learner has been erased.
    locked = Session.objects.select_for_update().filter(pk=session.pk).first()
    event = locked and _marked_wrong(locked).filter(sequence=step).first()
    if not event or wish not in WISHES:
        raise InputError("Only a typed answer that was marked wrong in practice can be corrected.")
    stands = {each.kind: each for each in standing(RIGHT, ACCEPTED).filter(event=event)}
    about = {"session": locked, "event": event, "item": event.item}
    if wish == "take-back":
        added = [Amendment(kind=UNDONE, undoes=each, **about) for each in stands.values()]
    else:
        lacking = (kind for kind in WISHES[wish] if kind not in stands)
        added = [Amendment(kind=kind, text=tidy(event.typed), **about) for kind in lacking]
    if any(each.kind == ACCEPTED for each in added):
        _check_room(course, event)
    if Amendment.objects.bulk_create(added):
        Session.objects.filter(pk=session.pk).update(scorings=F("scorings") + 1)
        _replan(course, session.pk)
        rewritten.send(Amendment, sessions=Session.objects.filter(pk=session.pk))


def _check_room(course: QuerySet[Session], event: Event) -> None:
    if len(tidy(event.typed)) > LONGEST_OWN_ANSWER:
        raise InputError(f"An answer of your own can have at most {LONGEST_OWN_ANSWER} characters.")
    if added_answers(course).filter(item=event.item).count() >= MOST_OWN_ANSWERS:
        raise InputError(f"A card can have {MOST_OWN_ANSWERS} answers of your own. Take one back first.")


def _replan(course: QuerySet[Session], amended: int) -> None:
    """Sittings under way take the change up at their next answer, in whichever process."""
    unfinished = course.filter(finished_at=None, plan__has_key="own_answers")
    for sitting in {*unfinished.filter(pk=amended), *unfinished.order_by("-active_at")[:_MOST_OPEN]}:
        answers = own_answers(course, sitting.deck, set(sitting.setup.pool))
        changes = {"own_answers": answers, "amendments": sitting.setup.plan.amendments + 1}
        Session.objects.filter(pk=sitting.pk).update(plan=sitting.plan | changes)
