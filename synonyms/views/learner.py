"""What a learner's page asks for while scores are on their way."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_GET

from students.access import participant_page
from students.sessions.opening import open_session

# Counts of requests: quick ones at first, then slow ones, and in the end the page gives up.
QUICK_TRIES, MOST_TRIES = 12, 60


def _tries(request: HttpRequest) -> dict[str, int | bool]:
    given = request.GET.get("tries", "")
    tries = int(given) if given.isascii() and given.isdigit() and len(given) < 4 else 0
    return {"tries": tries, "late": tries >= QUICK_TRIES, "given_up": tries >= MOST_TRIES}


@participant_page
@require_GET
def feedback(request: HttpRequest, token: str, step: int) -> HttpResponse:
    context = {"session": open_session(request, token), "step": step, **_tries(request)}
    return HttpResponse(render_to_string("synonyms/_feedback.html", context))


@participant_page
@require_GET
def progress(request: HttpRequest, token: str) -> HttpResponse:
    session = open_session(request, token)
    # The table gives each word's meaning, which would be a crib in the middle of a study.
    is_study = bool(session.exit_path)
    if not session.setup.protocol.show_knowledge or (is_study and not session.finished_at):
        return HttpResponse(status=204)
    return HttpResponse(
        render_to_string("synonyms/_polled_progress.html", {"session": session, **_tries(request)})
    )
