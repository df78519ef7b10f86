"""The live page. Its two halves refresh apart, since only the results need to read the log."""

import time
from collections import Counter

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from knowledge.fits import visible_fits
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.monitor import flags, outcomes
from studies.monitor.fitting import conditions_by_deck
from studies.monitor.turnout import turnout

# An open page takes at most a fiftieth of a core from the participants, however large the study.
_REST_PER_SECOND_OF_WORK = 50
# Curves and flags read the log of this many sessions at most. Everything else counts everyone.
MOST_READ = 2000


@staff_required
@require_safe
def live(request: UserRequest, pk: int) -> HttpResponse:
    started, study = time.monotonic(), get_study(request.user, pk)
    context = {"study": study, **turnout(study), "pause": _pause(started, at_least=5)}
    if request.headers.get("HX-Target") == "turnout":
        return render(request, "monitor/_turnout.html", context)
    context |= {
        "decks": conditions_by_deck(study),
        "fits": visible_fits(request.user).filter(cohorts=study.cohort_id).defer("results")[:5],
    }
    return render(request, "monitor/live.html", context)


@staff_required
@require_safe
def results(request: UserRequest, pk: int) -> HttpResponse:
    started, study = time.monotonic(), get_study(request.user, pk)
    latest = list(outcomes.kept_sessions(study).order_by("-pk").values_list("pk", flat=True)[:MOST_READ])
    raised = Counter(name for each in flags.session_flags(latest).values() for name in each.raised)
    curves = outcomes.learning_curves(study, latest)
    context = {
        "study": study,
        "only_latest": MOST_READ if len(latest) == MOST_READ else None,
        "curves": curves if any(curve["points"] for curve in curves) else None,
        "outcomes": [(outcome, outcomes.bars(outcome)) for outcome in outcomes.quiz_outcomes(study)],
        "flags": [(name, label, flags.RULES[name], raised[name]) for name, label in flags.LABELS.items()],
        "pause": _pause(started, at_least=15),
    }
    return render(request, "monitor/_results.html", context)


def _pause(started: float, at_least: int) -> int:
    return max(at_least, round((time.monotonic() - started) * _REST_PER_SECOND_OF_WORK))
