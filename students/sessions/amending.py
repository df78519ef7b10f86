"""The buttons with which a learner overrules a verdict, undoes a step or sets an item aside."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from cards.kinds import TP
from cards.outcomes import INCORRECT
from cards.rates import limit
from cards.steps import Turn
from students.access import participant_page
from students.amendments import amend, may_amend, misses
from students.models import Session
from students.sessions import acting
from students.sessions.opening import open_session
from students.sessions.timing import whole

AMENDMENTS_PER_MINUTE = 120  # of one sitting; chosen by judgement


@participant_page
@require_POST
def amend_step(request: HttpRequest, token: str, step: int) -> HttpResponse:
    session = open_session(request, token)
    limit_amendments(session)
    same_answers = filter(None, map(whole, request.POST.getlist("also")[:AMENDMENTS_PER_MINUTE]))
    for each in step, *same_answers:
        amend(session, min(each, session.step), request.POST.get("wish", ""))
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else session)


@participant_page
@require_POST
def act_on_step(request: HttpRequest, token: str, action: str, step: int) -> HttpResponse:
    session, is_done = act(open_session(request, token), action, step, "answered" in request.POST)
    page = session.get_absolute_url() + ("" if is_done else "?behind")
    if "HTTP_HX_REQUEST" in request.META:
        return HttpResponse(headers={"Melil-Step": session.step, "Melil-Next": page})
    return redirect(page)


def act(session: Session, action: str, step: int, answered: bool = False) -> tuple[Session, bool]:
    """Gives the session as it then stands, and whether that step went to this action."""
    limit_amendments(session)
    if action == acting.UNDO:
        session = acting.undo(session, step)
    else:
        session = acting.set_aside(session, step, action, answered=answered)
    return session, step < session.step and acting.was_done(session, action, step)


def limit_amendments(session: Session) -> None:
    limit(f"amend:{session.pk}", AMENDMENTS_PER_MINUTE, "That is a great many corrections. Wait a minute.")


def overruling(session: Session, turn: Turn) -> dict[str, Any]:
    """What the feedback on the last answer needs for its buttons. Only an overruled one costs a query."""
    if not (may_amend(session) and turn.kind == TP and turn.response and turn.feedback == INCORRECT):
        return {}
    found = {"amend_at": f"{session.get_absolute_url()}amend/{session.step - 1}/"}
    if turn.outcome.is_right and (overruled := misses(session, session.step - 1)):
        return found | {"overruled": overruled[0], "typed": overruled[0].typed}
    return found
