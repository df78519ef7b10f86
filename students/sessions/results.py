"""The page of a finished session that leads nowhere else."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from cards.blocks.scenes import recall_in_test
from cards.steps import QUIZ, TRAIN
from students.history import session_turns
from students.models import Session

# An app above this one may end its own sessions. Each of these gives the page, or None for another's session.
endings: list[Callable[[HttpRequest, Session], HttpResponse | None]] = []


def results(request: HttpRequest, session: Session) -> HttpResponse:
    pages = (ending(request, session) for ending in endings)
    return next(filter(None, pages), None) or _quiz_results(session)


def _quiz_results(session: Session) -> HttpResponse:
    items, turns = session.deck.items, session_turns(session)
    at_once = [turn for turn in turns if turn.correct is not None]
    first_tries = [turn.outcome.is_right for turn in at_once if turn.phase == TRAIN and turn.attempt == 1]
    context = {
        "session": session,
        "deck": session.deck,
        "kind": recall_in_test(session.setup.protocol, session.deck),
        "quiz": [(items[turn.item], turn) for turn in at_once if turn.phase == QUIZ],
        "quiz_right": sum(turn.outcome.is_right for turn in at_once if turn.phase == QUIZ),
        "questions": len(first_tries),
        "right_first_time": sum(first_tries),
        "phrases_met": len({turn.item for turn in turns if turn.phase == TRAIN}),
    }
    return HttpResponse(render_to_string("students/results.html", context))
