"""What a learner's page asks for while scores and hints are on their way, and disputing a score."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_GET, require_POST

from students.access import participant_page
from students.sessions.opening import open_session
from synonyms import hints
from synonyms.feedback import feedback_on
from synonyms.models import Dispute
from synonyms.views.scope import whole_number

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


@participant_page
@require_POST
def dispute(request: HttpRequest, token: str, step: int) -> HttpResponse:
    """With `withdraw`, takes the dispute back. Either is safe to repeat."""
    session = open_session(request, token)
    told = feedback_on(session, step)
    if not (told and told.score and told.in_practice):
        return HttpResponse(status=204)
    if not told.disputable:  # staff or a rescoring got there first
        return HttpResponse(render_to_string("synonyms/_dispute.html", {"settled": told.wording}))
    if "withdraw" in request.POST:
        Dispute.objects.filter(event=told.score.event_id).delete()
    else:
        Dispute.objects.get_or_create(event_id=told.score.event_id)
    context = {"session": session, "step": step, "disputed": told.disputed}
    return HttpResponse(render_to_string("synonyms/_dispute.html", context))


@participant_page
@require_GET
def hint(request: HttpRequest, token: str, step: int) -> HttpResponse:
    """The first request queues the question, and later ones name its `job`."""
    session, tries = open_session(request, token), _tries(request)
    if (event := hints.wrong_answer(session, step)) is None:
        return HttpResponse()
    given = request.GET.get("job")
    job = hints.asked(event, whole_number(given)) if given else hints.ask(event)
    return HttpResponse(
        render_to_string("synonyms/_hint.html", {"session": session, "step": step, "job": job, **tries})
    )
