"""Scoring and refitting. Web processes import this to queue jobs, so the scorer is imported late."""

import logging
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.db import connection, transaction
from django.db.models import BigIntegerField, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from cards.errors import InputError
from cards.kinds import SYN
from jobs.models import PENDING, Job
from jobs.queue import LONG, SHORT, Run, enqueue, hourly, on_start, task
from jobs.running import DATABASE_DOWN
from scoring import embeddings
from scoring.errors import ScoringError
from scoring.pairs import Labelled, Pair
from students.models import STAFF, Cohort, Event, Session
from synonyms import hints, policy
from synonyms.adoption import ScorerChoice, choice_for, settle
from synonyms.models import Adoption, Refit
from synonyms.scores import corrections, follow_precedent, pair_of, record

if TYPE_CHECKING:
    from scoring.scorer import Scorer

logger = logging.getLogger(__name__)

SCORE, CATCH_UP, RESCORE = "synonyms.score", "synonyms.catch_up", "synonyms.rescore"
REFIT, DOWNLOAD = "synonyms.refit", "synonyms.download"
TRY_AGAIN_SECONDS = 60  # soon enough that whoever mends the cause sees the scores arrive


def _scorer(choice: ScorerChoice) -> "Scorer":
    from synonyms.loading import scorer

    return scorer(choice)


def _score(event: Event) -> bool:
    """By its cohort's scorer, which a study's first real response fixes. True if its score is new."""
    if not event.scores.exists() and follow_precedent(event):
        return True
    session, applied, scored = event.session, None, False
    # The choice is read again afterwards: staff may have changed it, and their rescoring passed this event.
    while (choice := choice_for(session.cohort_id)) != applied:
        scorer = _scorer(choice)
        cohort = session.cohort if choice.embeddings is None and not session.preview else None
        if cohort and cohort.kind == Cohort.Kind.STUDY:
            settle(cohort, choice.refit, embeddings=scorer.encoder is not None)
            continue
        if not event.scores.filter(current=True, model__in=(STAFF, scorer.name)).exists():
            scored |= record(event.pk, scorer.score(pair_of(event)))
        applied = choice
    return scored


def _score_all(events: QuerySet[Event], run: Run) -> tuple[int, set[int | None]]:
    """How many have a new score, and the cohorts in which some could not be scored."""
    ids, scored, failed = list(events.order_by("pk").values_list("pk", flat=True)), 0, set[int | None]()
    for done, pk in enumerate(ids):
        run.report(done / len(ids), f"{done:,} of {len(ids):,} responses")
        if event := _response(pk):
            try:
                scored += _score(event)
            except DATABASE_DOWN:
                raise
            except Exception as error:  # one study's missing model must not hold up the others
                if event.session.cohort_id not in failed:
                    logger.warning("A response could not be scored, and will be tried again: %s", error)
                failed.add(event.session.cohort_id)
    return scored, failed


def _response(pk: int) -> Event | None:
    """None once its learner has withdrawn."""
    return Event.objects.select_related("session__cohort").defer("session__state").filter(pk=pk).first()


def _unscored() -> QuerySet[Event]:
    """Those that no job is about to score. Imported ones are left until someone asks for their scores."""
    waiting = Job.objects.filter(task=SCORE, status__in=PENDING)
    events = Event.objects.filter(kind=SYN, scores=None, session__token__isnull=False)
    return events.exclude(pk__in=waiting.values_list(Cast(KT("payload__event"), BigIntegerField())))


def _try_again(name: str, payload: dict[str, Any], delay: float = TRY_AGAIN_SECONDS) -> None:
    if not Job.objects.filter(task=name, payload=payload, status=Job.Status.QUEUED).exists():
        enqueue(name, payload, delay=delay)


@on_start(SHORT)
def warm_up() -> None:
    """A site that has never shown a synonym card is spared the scorer's memory."""
    if _unscored().exists():
        _try_again(CATCH_UP, {}, delay=0)
    if Session.objects.filter(protocol__policy=policy.NAME).exists():
        _scorer(choice_for(None))
    connection.close()


@task("synonyms.prepare", queue=SHORT)
def prepare(run: Run) -> None:
    """Loads the scorer, and reads the first card, while the learner is still reading its sentence."""
    session = Session.objects.filter(pk=run.payload["session"]).first()
    if session and session.card:
        item = session.deck.items[session.card.item]
        with suppress(ScoringError):  # the first score reports it
            _scorer(choice_for(session.cohort_id)).score(
                Pair(item.prompt, "somthing else", item.answers, item.definition)  # a slip, for the speller
            )


@task(SCORE, queue=SHORT, on_failure=lambda _: _try_again(CATCH_UP, {}))
def score(run: Run) -> None:
    if event := _response(run.payload["event"]):
        _score(event)


@task(CATCH_UP, queue=LONG)
def catch_up(run: Run) -> None:
    """Scores the responses whose own jobs failed, and comes back until none is left."""
    if _score_all(_unscored(), run)[1]:
        _try_again(CATCH_UP, {})
    else:
        Job.objects.filter(task=SCORE, status=Job.Status.FAILED).delete()


@task(RESCORE, queue=LONG)
def rescore(run: Run) -> dict[str, int]:
    """A cohort's responses, or with no cohort those that the site's default scores."""
    events = Event.objects.filter(kind=SYN, session__is_hidden=False)
    if run.payload["cohort"] is None:
        events = events.exclude(session__cohort__in=Adoption.objects.exclude(cohort=None).values("cohort"))
    else:
        events = events.filter(session__cohort=run.payload["cohort"])
    responses = events.count()
    rescored, failed = _score_all(events, run)
    for cohort_id in failed:
        _try_again(RESCORE, {"cohort": cohort_id})
    return {"responses": responses, "rescored": rescored}


@task(hints.TASK, queue=SHORT)
def hint(run: Run) -> bool | None:
    """True if a wrong typed answer is a close synonym of its key."""
    from scoring.synonymy import is_close_synonym

    if (event := _response(run.payload["event"])) is None:
        return None
    scorer = _scorer(choice_for(event.session.cohort_id)._replace(embeddings=None))
    return is_close_synonym(scorer, event.typed, pair_of(event).references)


hourly(hints.forget_old)


@task(DOWNLOAD, queue=LONG)
def download(run: Run) -> None:
    model = embeddings.BY_FORMAT[run.payload.get("format", embeddings.FORMAT)]
    run.report(0, f"Downloading {model.megabytes} MB")
    embeddings.download(model)


def _labelled(row: list[Any]) -> Labelled:
    (target, response, references, definition), *judgement = row
    return Labelled(Pair(target, response, tuple(references), definition), *judgement)


@task(REFIT, queue=LONG)
def refit(run: Run) -> None:
    from scoring.refitting import refit as fit

    if (stored := Refit.objects.filter(pk=run.payload["refit"], version="").first()) is None:
        return
    labels, cohorts = list(map(_labelled, stored.uploaded)), Cohort.objects.none()
    if stored.use_corrections and stored.owner:
        corrected, cohorts = corrections(stored.owner)
        labels += corrected
    if not labels:
        raise InputError("There are no labels to fit. Correct some scores, or upload a file.")
    run.report(0, "Loading the scorer")
    # With the language model if it is here, so that the refit can score both ways.
    current = _scorer(choice_for(run.payload["cohort"])._replace(embeddings=None))
    model, comparison = fit(_scorer(ScorerChoice()).encoder, current, labels, progress=run.report)
    with transaction.atomic():
        stored.cohorts.set(cohorts)
        # The words have done their work. The model keeps only their features.
        Refit.objects.filter(pk=stored.pk).update(
            version=model.version,
            content=model.to_bytes(),
            embeddings=model.can_embed,
            format=model.format,
            comparison=comparison,
            uploaded=[],
        )
