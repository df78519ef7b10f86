"""Starting a sitting of a course."""

from cards.errors import InputError
from cards.policies import Plan
from cards.protocol import ALWAYS, NEEDED, PAPER, Protocol
from knowledge.planning import policy as planner
from practice import policy
from practice.courses import Course
from practice.selection import SittingItems
from practice.styles import Style
from students.amendments import own_answers
from students.models import Session
from students.sessions.start import start_session

_MOST_SEEN = 100  # the plan is read with every answer, so it must not grow with the learner
_WITHOUT_TYPING = (0.2, 0.8, 0.0)


def start_sitting(
    course: Course, style: Style, seed: int | None = None, items: SittingItems | None = None
) -> Session:
    """On these items, or on the course's own selection. Or return to the unfinished one, if in this style."""
    if course.unfinished and style == course.style:
        return course.unfinished
    if not course.items:
        raise InputError("There is nothing to practise here.")
    if course.is_all_suspended:
        raise InputError("Every card of this deck is suspended. Bring some back on its page.")
    review, new, guessable = items = items or course.selection
    lately_met = course.schedule.met[-_MOST_SEEN:]
    protocol = _protocol(course, style, course.cards_for(items, style))
    model = course.served.name if protocol.policy == planner.NAME else ""
    assert course.stored.current is not None
    return start_session(
        course.stored.current,
        protocol,
        learner=course.learner,
        cohort=course.next_session.cohort,
        plan=Plan(
            pool=review + new,
            seen=sorted({*review, *lately_met}),
            guessable=guessable,
            model=model,
            promised=True,
            owns_deck=course.is_own,
            part=course.part,
            own_answers=own_answers(course.sessions, course.deck, {*review, *new} or course.deck.training),
        ),
        seed=seed,
    )


def _protocol(course: Course, style: Style, cards: int) -> Protocol:
    name = course.kind.own_policy or style.policy
    return Protocol(
        cards=cards,
        quiz=False,
        direction=course.direction,
        example_seconds=0,
        retry_chance=0,
        reveal_chance=1,
        choice_reveal_chance=1,
        closed_vocabulary=False,
        flips=ALWAYS if style.flips else NEEDED,
        explain_errors=True,
        policy=name,
        policy_settings={"moves_on": True} if name == policy.NAME else {},
        kind_mix=PAPER.kind_mix if style.typing else _WITHOUT_TYPING,
    )
