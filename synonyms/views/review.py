"""Staff go through the disputed and the doubtful scores, and correct them."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from cards.errors import InputError
from scoring.verdict import LEVEL_NAMES, Note
from students.access import UserRequest, staff_required
from students.models import STAFF, Score
from synonyms import scores
from synonyms.reviewing import in_review_order
from synonyms.views.scope import Scope

PER_PAGE = 25


def _row(score: Score, count: int, disputes: int = 0) -> dict[str, Any]:
    chances = (score.p1, score.p2, score.p3, score.p4)
    return {
        "score": score,
        "pair": scores.pair_of(score.event),
        "count": count,
        "disputes": disputes,
        "levels": list(zip(LEVEL_NAMES, LEVEL_NAMES.values(), chances, strict=True)),
        "earlier": sorted(
            (each for each in score.event.scores.all() if not each.current), key=lambda s: -s.pk
        ),
    }


@staff_required
def review(request: UserRequest) -> HttpResponse:
    scope, corrected, wanted = Scope.of(request), bool(request.GET.get("corrected")), request.GET.get("q", "")
    chosen = Score.objects.filter(current=True, event__in=scope.responses.exclude(response=""))
    chosen = chosen.filter(model=STAFF) if corrected else chosen.exclude(model=STAFF)
    if wanted := wanted.strip()[:200]:
        chosen = chosen.filter(Q(event__prompt__icontains=wanted) | Q(event__response__icontains=wanted))
    page = Paginator(in_review_order(chosen), PER_PAGE).get_page(request.GET.get("page"))
    shown = Score.objects.select_related("event__session", "corrected_by").prefetch_related("event__scores")
    by_id = shown.in_bulk([group.latest for group in page])
    context = {
        "page": page,
        "rows": [
            _row(by_id[group.latest], group.responses, group.disputes)
            for group in page
            if group.latest in by_id
        ],
        "corrected": corrected,
        "wanted": wanted,
    }
    return render(request, "synonyms/review.html", scope.context("review") | context)


@staff_required
@require_POST
def correct(request: UserRequest, event_id: int) -> HttpResponse:
    scope, given = Scope.of(request), request.POST.get("level", "")
    event = get_object_or_404(scope.responses, pk=event_id)
    if given not in (Note.OPPOSITE, *map(str, LEVEL_NAMES)):
        raise InputError("The level must be 1, 2, 3, 4 or opposite.")
    opposite = given == Note.OPPOSITE
    same = scores.alike(scope.responses, event).values_list("pk", flat=True)
    count = scores.correct(same, 1 if opposite else int(given), request.user, opposite=opposite)
    if "HX-Request" in request.headers:
        row = _row(get_object_or_404(event.scores, current=True), count)
        return render(request, "synonyms/_response.html", {"row": row, "scope": scope})
    messages.success(request, f"Your level for “{event.response[:60]}” is saved.")
    return redirect(reverse("synonyms:review") + scope.query)
