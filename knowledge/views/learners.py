"""What a group finds hard, and what one learner knew at any card."""

from collections import Counter, defaultdict

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from cards.kinds import KINDS
from cards.steps import QUIZ
from knowledge import fits
from models_pkt.registry import DEFAULT_MODEL
from students.access import UserRequest, sessions_in, staff_required, visible_cohorts, visible_sessions
from students.counting import counted_sessions
from students.models import Cohort, Event
from students.scores import with_scores

_PER_PAGE = 50  # chosen by judgement
_MOST_FITS = 20  # chosen by judgement
_MOST_DIGITS = 9  # so that the number fits a 32-bit column


@staff_required
@require_safe
def cohort_page(request: UserRequest, pk: int) -> HttpResponse:
    from knowledge.gates import read_gates

    cohort = get_object_or_404(visible_cohorts(request.user), pk=pk)
    sessions = sessions_in([cohort]).filter(preview=False)
    counted = counted_sessions(sessions)
    listed = sessions.select_related("learner").defer("state", "protocol", "plan").order_by("learner", "pk")
    page = Paginator(listed, _PER_PAGE).get_page(request.GET.get("page"))
    quizzes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    asked = with_scores(Event.objects.filter(session__in=[each.pk for each in page], phase=QUIZ, attempt=1))
    for session_id, outcome in asked.values_list("session", "outcome"):
        quizzes[session_id].update((outcome, "asked"))
    fit = fits.visible_fits(request.user).filter(cohorts=cohort).exclude(finished_at=None).first()
    context = {
        "cohort": cohort,
        "counted": counted,
        "learners_counted": counted.values("learner").distinct().count(),
        "page": page,
        "counted_here": set(counted.filter(pk__in=[each.pk for each in page]).values_list("pk", flat=True)),
        "rows": [(session, quizzes[session.pk]) for session in page],
        "fit": fit,
        "gates": fit and read_gates(fit.results["gates"]),
    }
    return render(request, "knowledge/cohort.html", context)


@login_required  # a class's teacher need not be staff
@require_safe
def session_page(request: UserRequest, pk: int) -> HttpResponse:
    """`card` is the last one counted. `fit` replaces the learner's own model, and 0 is the shipped one."""
    from knowledge.learner import card_time, knowledge_after
    from knowledge.serving import model_for
    from models_pkt.personal import starter

    visible = visible_sessions(request.user)
    session = get_object_or_404(visible, pk=pk)
    last = session.events.counted().aggregate(last=Max("card"))["last"] or 0
    card = min(_number(request, "card", last), last)
    usable = fits.usable_fits(request.user, session.deck_version_id, session.direction).defer("results")
    chosen = _number(request, "fit", -1)
    fit = usable.filter(pk=chosen).first()
    model = fits.load_model(fit.pk) if fit else model_for(session).model if chosen else starter(session.deck)
    attempts = list(session.events.counted().filter(card=card).order_by("sequence"))
    in_class = session.cohort is not None and session.cohort.kind == Cohort.Kind.CLASS
    context = {
        "session": session,
        "cohort": visible_cohorts(request.user).filter(pk=session.cohort_id or 0).first(),
        # Members of a class agreed to be known to its teacher; everyone else stays an opaque id.
        "name": session.learner.user if in_class else session.learner,
        "card": card,
        "last": last,
        "attempts": attempts,
        "is_withdrawn": card and not attempts and session.events.filter(card=card).exists(),
        "kind": KINDS[attempts[0].kind].description if attempts else "",
        "at": card_time(session, card),
        "fit": fit,
        "is_shipped": chosen == 0,
        "is_papers": model.name != DEFAULT_MODEL,
        "fits": dict.fromkeys(filter(None, [fit, *usable[:_MOST_FITS]])),
        "knowledge": knowledge_after(session, card, model, among=visible),
    }
    return render(request, "knowledge/session.html", context)


def _number(request: HttpRequest, name: str, default: int) -> int:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else default
