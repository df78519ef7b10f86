"""A fit's jobs: `plan` fans out one `fold` job for each model and fold, and the last of them queues `finish`.

Each finds its work by its own job id, so a job that is repeated, or whose fit was cancelled, does nothing.
The jobs have no owner: whoever may see the fit follows them there. A refit is a single job.
"""

import hashlib
import io
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from jobs.models import Job
from jobs.queue import LONG, Run, enqueue, hourly, task
from knowledge import rebuilds
from knowledge.models import Fit, Fold, RecallRefit
from knowledge.refits import housekeeping
from knowledge.report import render_report
from models_pkt import ModelError
from models_pkt.registry import DEFAULT_MODEL, FOLDS, model_title
from students.models import Session

if TYPE_CHECKING:
    from knowledge.observations import FitLog
    from models_pkt.evaluation import Comparison

SEED = 0  # that of `pkt compare`, which so gives the same figures

hourly(housekeeping.queue_refits)
hourly(housekeeping.prune_refits)


def _give_up_refit(job: Job) -> None:
    """It is tried again when the answers have grown."""
    RecallRefit.objects.filter(job=job).update(finished_at=timezone.now())


@task(housekeeping.TASK, queue=LONG, on_failure=_give_up_refit)
def refit(run: Run) -> None:
    from knowledge.refits.running import carry_out

    if waiting := RecallRefit.objects.filter(job=run.job_id, finished_at=None).first():
        carry_out(waiting)


def _give_up(job: Job) -> None:
    """Nobody may ever retry it, so the folds go, with their learners' scores."""
    own = Q(job=job) | Q(pk__in=Fold.objects.filter(job=job).values("fit"))
    if fit := Fit.objects.select_for_update().filter(own, finished_at=None).first():
        fit.folds.all().delete()
        fit.job, fit.rows = job, 0
        fit.save()


@task("tracing.plan", queue=LONG, on_failure=_give_up)
def plan(run: Run) -> None:
    from knowledge.observations import log_of
    from models_pkt.evaluation.folds import count_folds

    if not (found := Fit.objects.filter(job=run.job_id).first()):
        return
    run.report(0, "Reading the log")
    log = log_of(found)
    folds = count_folds(log.learners, FOLDS)
    with transaction.atomic():
        if not (fit := Fit.objects.select_for_update().filter(job=run.job_id).first()):
            return
        fit.learners, fit.rows, fit.rows_left_out = len(log.learners), log.rows, log.left_out
        for name in fit.candidates:
            for number in range(folds):
                fit.folds.create(model=name, number=number, job=enqueue("tracing.fold", {}))
        fit.job = None if folds else enqueue("tracing.finish", {})
        fit.save()


@task("tracing.fold", queue=LONG, on_failure=_give_up)
def fold(run: Run) -> None:
    import numpy as np

    from models_pkt.evaluation import assign_folds, score_fold

    waiting = Fold.objects.filter(job=run.job_id, done=False)
    if not (own := waiting.select_related("fit").first()) or not (log := _unchanged_log(own.fit)):
        return

    def report(share: float, note: str) -> None:
        run.report(share, f"{own}: {note}")

    outcome: dict[str, Any]
    try:
        tested = assign_folds(log.learners, FOLDS, SEED) == own.number
        scores = score_fold(log.deck, log.learners, own.model, tested, SEED, report)
    except ModelError as error:  # such as a deck too large for this model; the others may still be compared
        outcome = {"refusal": str(error)}
    else:
        np.save(records := io.BytesIO(), scores.records)
        outcome = {"records": records.getvalue(), "parameters": scores.parameters}
    with transaction.atomic():
        # The lock makes sure that one of two folds that end together sees the other as done.
        fit = Fit.objects.select_for_update().filter(pk=own.fit_id).first()
        if fit and waiting.update(done=True, **outcome) and not fit.folds.filter(done=False).exists():
            fit.job = enqueue("tracing.finish", {})
            fit.save(update_fields=["job"])


@task("tracing.finish", queue=LONG, on_failure=_give_up)
def finish(run: Run) -> None:
    from knowledge.adoption import verdict_on
    from models_pkt.events import count_responses
    from models_pkt.fitting import fit_histories

    unfinished = Fit.objects.filter(job=run.job_id, finished_at=None)
    if not (fit := unfinished.first()) or not (log := _unchanged_log(fit)):
        return
    if _has_older_folds(fit):
        _start_again(fit)
        return
    refusals = dict(fit.folds.exclude(refusal="").values_list("model", "refusal"))
    if not (contenders := [name for name in fit.contenders if name not in refusals]):
        raise ModelError(refusals[fit.contenders[0]])
    if comparison := _comparison(fit, without=refusals):
        name = min(contenders, key=lambda name: comparison.records[name]["surprise"].sum())
    else:
        name = DEFAULT_MODEL if DEFAULT_MODEL in contenders else contenders[0]

    def report(share: float, note: str) -> None:
        run.report(0.9 * share, f"{model_title(name)}, on all answers: {note}")

    model = fit_histories(log.deck, log.learners, name, seed=SEED, progress=report)
    model.save(file := io.BytesIO())
    run.report(0.9, "Drawing the report")
    verdict = verdict_on(fit, log, comparison) if comparison and name == DEFAULT_MODEL else None
    outcome = {
        "model": name,
        "adopted": bool(verdict and not verdict.fault),
        "file": file.getvalue(),
        "checksum": hashlib.sha256(file.getvalue()).hexdigest(),
        "report": render_report(comparison, fit.deck_version.deck.title) if comparison else "",
        "results": {
            "summary": comparison and comparison.summary(),
            "curve": list(model.curve),
            # With no response to learn from, the personal model keeps the shipped gates.
            "gates": model.gates() if any(map(count_responses, log.learners)) else [],
            "verdict": verdict and verdict._asdict(),
        },
    }
    with transaction.atomic():
        if unfinished.update(finished_at=timezone.now(), **outcome):
            fit.folds.all().delete()
            if outcome["adopted"]:
                rebuilds.queue_rebuilds(Session.objects.filter(cohort__in=fit.servable_cohorts))


def _unchanged_log(fit: Fit) -> "FitLog | None":
    """None if a learner was erased since the plan. The fit then starts again, without them."""
    from knowledge.observations import log_of

    log = log_of(fit)
    if log.rows == fit.rows:
        return log
    _start_again(fit)
    return None


def _has_older_folds(fit: Fit) -> bool:
    """An earlier release scored them, with other records and another personal model."""
    import numpy as np

    from models_pkt.evaluation.folds import RECORD

    stored = fit.folds.filter(refusal="").values_list("records", flat=True)
    return any(np.load(io.BytesIO(records)).dtype != RECORD for records in stored.iterator(1))


def _start_again(fit: Fit) -> None:
    as_planned = Fit.objects.filter(pk=fit.pk, rows=fit.rows, finished_at=None)
    with transaction.atomic():
        if stale := as_planned.select_for_update().first():
            stale.folds.all().delete()
            stale.rows, stale.job = 0, enqueue("tracing.plan", {})
            stale.save()


def _comparison(fit: Fit, without: dict[str, str]) -> "Comparison | None":
    import numpy as np

    from models_pkt.evaluation import Comparison, FoldScores

    scores: dict[str, list[FoldScores]] = {}
    for own in fit.folds.exclude(model__in=without).order_by("pk"):
        scores.setdefault(own.model, []).append(FoldScores(np.load(io.BytesIO(own.records)), own.parameters))
    return Comparison(scores, SEED, without) if scores else None


@task(rebuilds.TASK, queue=LONG)
def rebuild(run: Run) -> None:
    rebuilds.rebuild(**run.payload)


hourly(rebuilds.rebuild_all)
