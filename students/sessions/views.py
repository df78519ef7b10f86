"""The learner's pages: one address shows the current card, takes its answer, and ends with the results."""

from hashlib import sha256

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from cards.errors import InputError
from students.access import participant_page
from students.amendments import may_amend
from students.learners import own_learner
from students.models import Session
from students.rates import limit_starts
from students.sessions.answers import submit_answer
from students.sessions.opening import SomebodyElsesSession, open_session
from students.sessions.preloading import preload_of
from students.sessions.results import results
from students.sessions.screen import Screen, screen
from students.sessions.start import start_session, version_for_guest
from students.sessions.timing import milliseconds, observed_in, whole
from students.sessions.toolbar import last_action

PAGE_VERSION = "3"  # raise it when a card's markup changes in a way that the script must follow
_NOT_DONE = {
    "behind": "This page was behind, so nothing was changed.",
    "wait": "That is a great many corrections. Wait a minute.",
}


@require_POST
def start(request: HttpRequest) -> HttpResponse:
    limit_starts(request)
    version = version_for_guest(request.user, request.POST.get("deck", ""))
    return redirect(start_session(version, learner=own_learner(request)))


@participant_page
@require_http_methods(["GET", "HEAD", "POST"])
def play(request: HttpRequest, token: str) -> HttpResponse:
    try:
        session = open_session(request, token)
    except SomebodyElsesSession:
        if "HTTP_HX_REQUEST" in request.META:
            raise  # on a 404 the card page reloads, and so comes here again
        return _turn_away(request)
    if request.method == "POST":
        return _answer(request, session)
    if session.finished_at and "turned" not in request.GET:
        return redirect(session.exit_path) if session.exit_path else results(request, session)
    if (turned := _number(request.GET, "turned")) is not None:
        return _reply(
            request, session, screen(session, with_feedback=False, is_turned=turned == session.step)
        )
    # The page notes in its address which feedback was read, so a reload neither repeats nor loses it.
    is_new = _number(request.GET, "seen") != session.step
    told = next((text for name, text in _NOT_DONE.items() if name in request.GET), "")
    return _page(session, screen(session, with_feedback=is_new), told or last_action(session) * is_new)


def _turn_away(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        messages.warning(request, "That sitting belongs to another account.")
        return redirect("home")
    messages.info(request, "That sitting belongs to an account. If it is yours, log in to go on with it.")
    return redirect_to_login(request.path)


def _answer(request: HttpRequest, session: Session) -> HttpResponse:
    form = request.POST
    step = _number(form, "step")
    if step is None:
        raise InputError("The answer does not say which step it belongs to.")
    typed = form.get("choice", form.get("response", ""))
    given = (_number(form, "option") or 0) if "option" in form else typed
    try:
        session = submit_answer(session, step, given, observed_in(form), form.get("rating", ""))
    except InputError as refusal:
        shown = screen(session, with_feedback=False, notice=str(refusal), typed=typed)
    else:
        # A repeat of the last step gets the reply that it may have missed. An older tab is only updated.
        latest = step == session.step - 1 and "after" not in session.state
        notice = "" if latest else "This page was behind. Here is your current card."
        shown = screen(session, with_feedback=latest, notice=notice)
    return _reply(request, session, shown)


def _reply(request: HttpRequest, session: Session, shown: Screen) -> HttpResponse:
    if "HTTP_HX_REQUEST" not in request.META:
        return _page(session, shown)
    reply = HttpResponse(shown.html, headers={"Melil-Step": session.step})
    # A tab left open across an upgrade has a script that may not work these cards. Its answer is stored.
    if request.POST and "HTTP_HX_CURRENT_URL" in request.META and request.POST.get("page") != PAGE_VERSION:
        reply["HX-Refresh"] = "true"
    return reply


def _page(session: Session, shown: Screen, told: str = "") -> HttpResponse:
    context = {
        "session": session,
        "screen": shown,
        "version": PAGE_VERSION,
        "stage": shown.first,
        "has_actions": may_amend(session),
        "last_action": told,
        "preload": preload_of(session),
        # What a browser stores must not lead the next person at it to this session.
        "memory": f"melil-{sha256(str(session.token).encode()).hexdigest()[:16]}",
        "sent_ms_ago": milliseconds((timezone.now() - session.active_at).total_seconds()),
    }
    return HttpResponse(render_to_string("students/play.html", context))


def _number(form: QueryDict, name: str) -> int | None:
    return whole(form.get(name, ""))
