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
from studies.design.endings import PAID
from studies.enrolment import arrival, delayed, endings, steps
from studies.enrolment.forms import QuestionsForm
from studies.enrolment.withdrawal import erase
from studies.models import Participant, Study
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
    if participant.has_ended:
        return _ending(participant, first_visit=request.GET.get("visit") == "first")
    if questions := participant.study.design.questions_at(participant.stage):
        return _page("questions", participant, form=QuestionsForm(questions))
    conditions = participant.study.design.conditions
    own = next((each.instructions for each in conditions if each.name == participant.condition), "")
    return _page(participant.stage, participant, own_instructions=own)


@participant_page
@require_http_methods(["GET", "HEAD", "POST"])
def delayed_test(request: HttpRequest, token: str) -> HttpResponse:
    """The test and its ending, with nothing of the first visit and no way to erase it."""
    participant = Participant.objects.select_related("study").filter(delayed_token=token).first()
    if participant is None:
        return _notice("unknown")
    if "key" in request.POST:
        limit_starts(request)
        if arrival.is_return_key(participant, request.POST["key"]):
            return _see(participant)
    elif request.method == "POST":
        session = steps.begin_delayed_test(participant, by_delayed_address=True)
        return _see(session) if session else HttpResponseRedirect(request.path, status=303)
    return _ending(participant, test_only=True, wrong_key="key" in request.POST)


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
    if choice == "skip" and participant.may_skip:
        steps.skip_cards(participant)
    elif stage == Stage.CONSENT and choice in ("agree", "decline"):
        steps.give_consent(participant, choice == "agree")
    elif stage == Stage.INSTRUCTIONS:
        session = steps.begin_cards(participant)
    elif stage == "delayed":
        session = steps.begin_delayed_test(participant)
    elif stage == participant.stage and (questions := participant.study.design.questions_at(stage)):
        form = QuestionsForm(questions, request.POST)
        if form.is_valid():
            steps.answer_questions(participant, stage, form.answers)
        elif not participant.has_ended:
            return _page("questions", participant, status=400, form=form)
    return _see(session or participant)


def _ending(participant: Participant, first_visit: bool = False, **context: Any) -> HttpResponse:
    """The last page of the latest visit that has come due, or of the first."""
    state = delayed.state(participant)
    is_second = state not in (delayed.NONE, delayed.WAITING) and not first_visit
    if context.get("test_only") and not is_second:
        return _notice("repeat")
    context |= {
        "delayed_state": state,
        "is_second": is_second,
        "opens_at": delayed.opens_at(participant),
        "closes_at": delayed.closes_at(participant),
    }
    if is_second and state != delayed.DONE:
        return _page("missed" if state == delayed.MISSED else "delayed", participant, **context)
    ending = "delayed" if is_second else participant.status
    back = endings.way_back(participant, ending)
    return _page("ending", participant, ending=ending, succeeded=ending in PAID, back=back, **context)


def _key_name(participant: Participant) -> str:
    """Under which a browser keeps this person's return key. It tells nothing about them."""
    return hashlib.sha256(f"{participant.study_id} {participant.person_hash}".encode()).hexdigest()[:20]


def _find(token: str) -> Participant | None:
    return Participant.objects.select_related("study", "learner").filter(token=token).first()


def _see(target: Participant | Session) -> HttpResponse:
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
