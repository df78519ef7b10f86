"""The live page. Its two halves refresh apart, since the results take far longer to work out."""

import time
from collections import Counter
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from cards.steps import TRAIN
from knowledge.fits import visible_fits
from students.access import UserRequest, staff_required
from studies.access import get_study
from studies.models import Participant, Study
from studies.monitor.fitting import conditions_by_deck
from studies.monitor.turnout import turnout
from studies.results import flags, samples
from studies.results.curves import MOST_READ, Curve, StudyCurves
from studies.results.report import StudyReport
from studies.results.samples import Sample

# An open page takes at most a fiftieth of a core from the participants, however large the study.
_REST_PER_SECOND_OF_WORK = 50
_CARDS_IN_CURVE = 10_000  # fewer than on the Results tab, since this page polls while people answer


@staff_required
@require_safe
def live(request: UserRequest, pk: int) -> HttpResponse:
    study = get_study(request.user, pk)
    context = _turnout(study) | {
        "decks": conditions_by_deck(study),
        "fits": visible_fits(request.user).filter(cohorts=study.cohort_id).defer("results")[:5],
    }
    return render(request, "monitor/live.html", context)


@staff_required
@require_safe
def counts(request: UserRequest, pk: int) -> HttpResponse:
    """It has an address of its own, or Back could take this fragment for the page."""
    return render(request, "monitor/_turnout.html", _turnout(get_study(request.user, pk)))


@staff_required
@require_safe
def results(request: UserRequest, pk: int) -> HttpResponse:
    started, study = time.monotonic(), get_study(request.user, pk)
    report, kept = StudyReport(study), _latest_learners(study, Sample.KEPT)
    raised = Counter(name for each in flags.raised_by(kept).values() for name in each)
    curves = StudyCurves(study, [TRAIN], _CARDS_IN_CURVE)
    context = {
        "study": study,
        "most_read": MOST_READ,
        "in_flags": len(kept),
        "curves": curves,
        "learning": list(map(_line, curves.learning)),
        "panels": [each for each in report.panels if each.people],
        "flags": [(name, label, flags.RULES[name], raised[name]) for name, label in flags.LABELS.items()],
        "policy_failures": _members(study, Sample.KEPT).filter(samples.policy_failed()).count(),
        "pause": _pause(started, at_least=15),
    }
    return render(request, "monitor/_results.html", context)


def _turnout(study: Study) -> dict[str, Any]:
    started = time.monotonic()
    return {"study": study, **turnout(study), "pause": _pause(started, at_least=5)}


def _members(study: Study, sample: Sample) -> QuerySet[Participant]:
    return samples.members(study.participants.all(), sample)


def _latest_learners(study: Study, sample: Sample) -> list[int]:
    people = _members(study, sample).exclude(session=None)
    return list(people.order_by("-session").values_list("learner", flat=True)[:MOST_READ])


def _line(curve: Curve) -> dict[str, Any]:
    ends = ((x, (each.mean, each.low, each.high)) for x, each in curve.points)
    points = [(x, *(y / 100 for y in ys if y is not None)) for x, ys in ends]
    return {"name": curve.name, "points": points}


def _pause(started: float, at_least: int) -> int:
    return max(at_least, round((time.monotonic() - started) * _REST_PER_SECOND_OF_WORK))
