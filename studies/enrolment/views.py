"""The pages that participants see. The address is the only credential; no cookie is read or set."""

import hashlib
from typing import Any

from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from cards.errors import InputError
from students.access import participant_page
from students.models import Session
from students.rates import limit_starts
from studies.enrolment import arrival, calendar, showing, steps, visits
from studies.enrolment.forms import QuestionsForm
from studies.enrolment.withdrawal import erase
from studies.models import Attendance, Participant, Study
from studies.platforms import MTURK, MTURK_PREVIEW

Stage = Participant.Stage

_NOTICE_STATUS = {"unknown": 404, "erased": 200}


@participant_page
@require_http_methods(["GET", "HEAD", "POST"])
def arrive(request: HttpRequest, code: str) -> HttpResponse:
    study = Study.objects.filter(Q(code=code) | Q(preview_code=code)).first()
    if study is None:
        return _notice("unknown")
    if request.GET.get(MTURK.assignment) == MTURK_PREVIEW or request.method == "HEAD":
        return _render("advert", {"design": study.design})
    limit_starts(request)
    try:
        if code == study.preview_code:
            return _see(arrival.arrive_for_preview(study, request.GET.get("condition", "")))
        given = arrival.read_link(study, request.GET.dict())._replace(key=request.POST.get("key", ""))
        return HttpResponseRedirect(arrival.address(arrival.arrive(study, given), given), status=303)
    except arrival.KeyNeeded as needed:
        context = {"design": study.design, "key_name": _key_name(needed.participant)}
        return _render("key", context | {"wrong_key": "key" in request.POST}, 403)
    except arrival.TurnedAway as turned:
        return _notice(turned.reason)
    except InputError as error:
        return _render("notice", {"error": error}, 400)


@participant_page
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, token: str) -> HttpResponse:
    participant = _find(token)
    if participant is None:
        return _notice("unknown")
    if request.method == "POST":
        return _take_step(request, participant)
    participant = steps.caught_up(participant)
    if steps.must_wait(participant):
        return _page("notice", participant, 403, reason=participant.study.status)
    if "calendar" in request.GET:
        is_the_way_back = not participant.study.design.recruiter.preset.project
        return _calendar(participant, request.build_absolute_uri(request.path) if is_the_way_back else "")
    shown = showing.own_page(participant, request.GET.get("visit", ""))
    return _page(shown.template, participant, **shown.context)


@participant_page
@require_http_methods(["GET", "HEAD", "POST"])
def visit(request: HttpRequest, token: str) -> HttpResponse:
    """A later visit and its ending, with nothing of the others and no way to erase them."""
    row = Attendance.objects.select_related("participant__study").filter(token=token).first()
    if row is None:
        return _notice("unknown")
    participant = row.participant
    if "key" in request.POST:
        limit_starts(request)
        if arrival.is_return_key(participant, request.POST["key"]):
            return _see(participant)
    elif request.method == "POST":
        return _take_visits_step(request, row)
    participant = steps.caught_up(participant)
    if "calendar" in request.GET:
        return _calendar(participant, "")
    shown = showing.visit_page(participant, row.number)
    if shown.template == "notice":
        return _notice(shown.context["reason"])
    return _page(
        shown.template, participant, visit_only=True, wrong_key="key" in request.POST, **shown.context
    )


@participant_page
@require_http_methods(["GET", "HEAD", "POST"])
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    participant = _find(token)
    if request.method == "POST":
        if participant:
            erase(participant)
        return HttpResponseRedirect(reverse("join:erased"), status=303)
    return _page("withdraw", participant) if participant else _notice("unknown")


@participant_page
@require_safe
def erased(request: HttpRequest) -> HttpResponse:
    return _notice("erased")


def _take_step(request: HttpRequest, participant: Participant) -> HttpResponse:
    stage, choice, session = request.POST.get("stage", ""), request.POST.get("choice"), None
    later = participant.attendances.filter(name=stage.replace("\0", ""), number__gt=1)
    if choice == "skip" and participant.may_skip:
        steps.skip_cards(participant)
    elif stage == participant.stage and participant.study.design.questions_at(stage):
        return _answer(request, participant) or _see(participant)
    elif participant.session_id and (row := later.first()):
        if choice in ("now", "miss"):
            steps.hurry(participant, row.name, miss=choice == "miss")
            return HttpResponseRedirect(f"{request.path}?visit={row.number}", status=303)
        session = steps.begin_visit(participant, row.name)
    elif stage == Stage.CONSENT and choice in ("agree", "decline"):
        steps.give_consent(participant, choice == "agree")
    elif stage == Stage.INSTRUCTIONS:
        session = steps.begin_cards(participant)
    return _see(session or participant)


def _take_visits_step(request: HttpRequest, row: Attendance) -> HttpResponse:
    participant, stage = row.participant, request.POST.get("stage", "")
    if participant.may_hurry and request.POST.get("choice") == "now":
        steps.hurry(participant, stage)
    elif participant.stage != Stage.CLOSING:
        return _see(steps.begin_visit(participant, row.name, by_its_address=True) or row)
    elif stage == Stage.CLOSING and row == visits.completing(visits.attendances(participant)):
        return _answer(request, participant, visit_only=True) or _see(row)
    return _see(row)


def _answer(request: HttpRequest, participant: Participant, **context: Any) -> HttpResponse | None:
    """The questions again, if the answers cannot be taken."""
    form = QuestionsForm(participant.study.design.questions_at(participant.stage), request.POST)
    if form.is_valid():
        steps.answer_questions(participant, participant.stage, form.answers)
    elif not participant.has_ended:
        return _page("questions", participant, status=400, form=form, **context)
    return None


def _calendar(participant: Participant, address: str) -> HttpResponse:
    rows = calendar.coming(participant, visits.standings(participant))
    if not rows:  # the link was on an older page
        return HttpResponseRedirect("./", status=303)
    headers = {"Content-Disposition": 'attachment; filename="visits.ics"'}
    content = calendar.calendar_file(participant, rows, address)
    return HttpResponse(content, content_type="text/calendar; charset=utf-8", headers=headers)


def _key_name(participant: Participant) -> str:
    """Under which a browser keeps this person's return key. It tells nothing about them."""
    return hashlib.sha256(f"{participant.study_id} {participant.person_hash}".encode()).hexdigest()[:20]


def _find(token: str) -> Participant | None:
    return Participant.objects.select_related("study", "learner").filter(token=token).first()


def _see(target: Participant | Attendance | Session) -> HttpResponse:
    return HttpResponseRedirect(target.get_absolute_url(), status=303)


def _page(name: str, participant: Participant, status: int = 200, **context: Any) -> HttpResponse:
    about = {
        "participant": participant,
        "design": participant.study.design,
        "key_name": _key_name(participant),
    }
    return _render(name, about | context, status)


def _notice(reason: str) -> HttpResponse:
    return _render("notice", {"reason": reason}, _NOTICE_STATUS.get(reason, 403))


def _render(name: str, context: dict[str, Any], status: int = 200) -> HttpResponse:
    # Without the request, so that no template can look at a login cookie.
    return HttpResponse(render_to_string(f"studies/join/{name}.html", context), status=status)
