"""Scoring and refitting. Web processes import this to queue jobs, so the scorer is imported late."""

from typing import TYPE_CHECKING, Any

from django.db import connection

from cards.attempt import SYN
from cards.errors import InputError
from jobs.queue import LONG, SHORT, Run, on_start, task
from scoring.pairs import Labelled, Pair
from students.models import Event, Session
from synonyms import policy
from synonyms.adoption import adopted_version
from synonyms.models import Refit
from synonyms.scores import corrections, follow_precedent, pair_of, record

if TYPE_CHECKING:
    from scoring.scorer import Scorer

RESCORE_BATCH = 500


def _scorer(cohort_id: int | None, *, wait: bool = False) -> "Scorer":
    from synonyms.loading import scorer

    return scorer(adopted_version(cohort_id), wait=wait)


@on_start(SHORT)
def warm_up() -> None:
    """A site that has never shown a synonym card is spared the scorer's memory."""
    if Session.objects.filter(protocol__policy=policy.NAME).exists():
        _scorer(None)
    connection.close()


@task("synonyms.prepare", queue=SHORT)
def prepare(run: Run) -> None:
    """Loads the scorer, and walks from the first word, while the learner is still reading its sentence."""
    session = Session.objects.filter(pk=run.payload["session"]).first()
    if session and session.card:
        item = session.deck.items[session.card.item]
        _scorer(session.cohort_id).score(Pair(item.prompt, "something", item.answers))


@task("synonyms.score", queue=SHORT)
def score(run: Run) -> None:
    event = Event.objects.select_related("session").filter(pk=run.payload["event"]).first()
    if event and not follow_precedent(event):  # there is none once its learner has withdrawn
        record(event.pk, _scorer(event.session.cohort_id).score(pair_of(event)))


@task("synonyms.rescore", queue=LONG)
def rescore(run: Run) -> dict[str, int]:
    """A cohort's responses, or with no cohort everyone's, each by the model that its cohort uses."""
    events = Event.objects.filter(kind=SYN).select_related("session").defer("session__state")
    if run.payload["cohort"] is not None:
        events = events.filter(session__cohort=run.payload["cohort"])
    ids = list(events.order_by("pk").values_list("pk", flat=True))
    rescored = 0
    for start in range(0, len(ids), RESCORE_BATCH):
        batch = list(events.filter(pk__in=ids[start : start + RESCORE_BATCH]))
        scorers = {each: _scorer(each, wait=True) for each in {event.session.cohort_id for event in batch}}
        for done, event in enumerate(batch, start):
            run.report(done / len(ids), f"{done:,} of {len(ids):,} responses")
            rescored += record(event.pk, scorers[event.session.cohort_id].score(pair_of(event)))
    return {"responses": len(ids), "rescored": rescored}


def _labelled(row: list[Any]) -> Labelled:
    (target, response, references, definition), *judgement = row
    return Labelled(Pair(target, response, tuple(references), definition), *judgement)


@task("synonyms.refit", queue=LONG)
def refit(run: Run) -> None:
    from scoring.refitting import refit as fit

    if (stored := Refit.objects.filter(pk=run.payload["refit"], version="").first()) is None:
        return
    labels = list(map(_labelled, stored.uploaded))
    if stored.use_corrections and stored.owner:
        labels += corrections(stored.owner)
    if not labels:
        raise InputError("There are no labels to fit. Correct some scores, or upload a file.")
    run.report(0, "Loading the scorer")
    model, comparison = fit(_scorer(run.payload["cohort"], wait=True), labels, progress=run.report)
    # The words have done their work. The model keeps only their features.
    Refit.objects.filter(pk=stored.pk).update(
        version=model.version, content=model.to_bytes(), comparison=comparison, uploaded=[]
    )
