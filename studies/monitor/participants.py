"""The list of a study's participants, and the page of each."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Case, Q, QuerySet, Sum, When
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from cards.steps import QUIZ
from students.access import UserRequest, staff_required
from students.models import Event, Session
from studies.access import get_study
from studies.design.endings import itineraries
from studies.enrolment import visits, withdrawal
from studies.enrolment.hashing import person_hash
from studies.enrolment.places import release_abandoned
from studies.models import Participant, Study
from studies.monitor import exclusion
from studies.results import attendance, blocks, flags, samples
from studies.results.rulings import apply_rules
from studies.results.samples import Standing

PAGE_SIZE = 50
ANY_FLAG = "any"
_STANDINGS = (Standing.COUNTED, Standing.EXCLUDED, Standing.OVER_QUOTA, Standing.POLICY_FAILED)


@staff_required
@require_safe
def participants(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    release_abandoned(study)
    apply_rules(study)
    page = Paginator(_matching(study, request.GET), PAGE_SIZE).get_page(request.GET.get("page"))
    people = _with_sessions(Participant.objects.filter(pk__in=list(page))).order_by("-pk")
    reports = _totals([person.learner_id for person in people])
    context = {
        "study": study,
        "page": page,
        "rows": [(person, reports.get(person.learner_id)) for person in people],
        "filters": [
            (name, label, request.GET.get(name), choices) for name, label, choices in _filters(study)
        ],
    }
    return render(request, "monitor/participants.html", context)


@staff_required
@require_safe
def participant(request: UserRequest, pk: int, label: str) -> HttpResponse:
    person = _find(request, pk, label)
    standings = visits.standings(person)
    reports = _reports([row.session for row, _ in standings if row.session])
    context = {
        "study": person.study,
        "person": person,
        "visits": [(row, state, reports.get(row.session_id or 0)) for row, state in standings],
        "answers": [
            (question, answer, question.passes(answer))
            for question in person.study.design.questions
            if (answer := person.answers.get(question.name)) not in (None, "")
        ],
        "on_pages": Event.objects.filter(session__learner=person.learner_id, item="")
        .exclude(trial="")
        .select_related("session")
        .order_by("session", "sequence"),
        "longest_reason": exclusion.LONGEST_REASON,
    }
    return render(request, "monitor/participant.html", context)


@staff_required
@require_POST
def exclude(request: UserRequest, pk: int, label: str) -> HttpResponse:
    exclusion.exclude(_find(request, pk, label), request.POST.get("reason", ""), request.user.username)
    return redirect("monitor:participant", pk, label)


@staff_required
@require_POST
def include(request: UserRequest, pk: int, label: str) -> HttpResponse:
    exclusion.include(_find(request, pk, label), request.user.username)
    return redirect("monitor:participant", pk, label)


@staff_required
@require_POST
def erase(request: UserRequest, pk: int, label: str) -> HttpResponse:
    withdrawal.erase(_find(request, pk, label), request.user.username)
    messages.success(request, "The participant’s data is erased.")
    return redirect("monitor:participants", pk)


def _find(request: UserRequest, pk: int, label: str) -> Participant:
    return get_object_or_404(
        _with_sessions(get_study(request.user, pk).participants.all()), learner__label=label
    )


def _with_sessions(people: QuerySet[Participant]) -> QuerySet[Participant]:
    marked = samples.with_standing(people).annotate(policy_failed=samples.policy_failed())
    return marked.select_related("learner", "session").defer("session__state")


def _filters(study: Study) -> list[tuple[str, str, list[Any]]]:
    return [
        (
            "status",
            "Any status",
            [
                *((each.value, each.label) for each in (*_STANDINGS, *Participant.Status)),
                (Standing.PREVIEW, "Previews and bots"),
            ],
        ),
        ("condition", "Any condition", list(study.conditions.values_list("name", "name"))),
        ("flag", "Flagged or not", [(ANY_FLAG, "Any flag"), *flags.LABELS.items()]),
        *(_visit_filters(study) if study.design.later_visits else ()),
    ]


def _visit_filters(study: Study) -> list[tuple[str, str, list[Any]]]:
    names = {each.name: each.name for _, own in itineraries(study.design) for each in own.occasions}
    others = [each for each in visits.State.choices if each[0] != visits.State.DUE]
    return [("visit", "Any visit", list(names.items())), ("state", "Due at that visit", others)]


def _matching(study: Study, query: QueryDict) -> list[int]:
    """Their ids, the latest to arrive first."""
    status = query.get("status")
    people: QuerySet[Participant] = study.participants.filter(preview=status == Standing.PREVIEW)
    if status == Standing.POLICY_FAILED:  # whether or not they have finished
        people = people.filter(samples.policy_failed())
    elif status in _STANDINGS:
        people = samples.with_standing(people).filter(standing=status)
    elif status in Participant.Status.values:
        people = people.filter(status=status)
    if condition := query.get("condition"):
        people = people.filter(condition=condition)
    if visit := query.get("visit"):
        states = attendance.register(study).get(visit)
        there = states[query.get("state") or visits.State.DUE] if states else []
        people = people.filter(pk__in=[each.pk for each in there])
    if search := query.get("q", "").strip()[:200]:
        people = people.filter(Q(learner__label__istartswith=search) | Q(person_hash=person_hash(search)))
    found = people.order_by("-pk").values_list("pk", "learner")
    if not (flag := query.get("flag")):
        return [pk for pk, _ in found]
    wanted = set(flags.LABELS) if flag == ANY_FLAG else {flag}
    raised = flags.raised_by(people.values("learner"))
    return [pk for pk, learner in found if wanted.intersection(raised[learner])]


def _totals(learners: list[int]) -> dict[int, dict[str, Any]]:
    """By learner id, over all the visits of those who began one."""
    sessions = Session.objects.filter(learner__in=learners)
    raised, marks = flags.raised_by(learners), blocks.block_table(sessions.exclude(finished_at=None))
    return {
        learner: {
            "cards": cards,
            "score": marks[learner].quiz,
            "raised": [flags.LABELS[name] for name in raised[learner]],
        }
        for learner, cards in sessions.order_by().values_list("learner").annotate(Sum("cards_done"))
    }


def _reports(sessions: list[Session]) -> dict[int, dict[str, Any]]:
    ids = [session.pk for session in sessions]
    found, tests = flags.session_flags(ids), blocks.marks_by(ids, Case(When(phase=QUIZ, then="session")))
    return {
        session.pk: {
            "session": session,
            "score": session.finished_at and tests.get((session.learner_id, session.pk), blocks.Marks()),
            "flags": found[session.pk],
            "raised": [flags.LABELS[name] for name in found[session.pk].raised],
        }
        for session in sessions
    }
