"""One refit, from reading its answers to its verdict."""

from datetime import UTC, datetime

from django.db import transaction
from django.utils import timezone

from knowledge import refit_parameters
from knowledge.fits import default_fit
from knowledge.models import RecallRefit
from knowledge.observations import lexicon_of, observations
from knowledge.rebuilds import queue_rebuilds
from knowledge.refits import sources
from knowledge.serving import ServedModel, model_for
from knowledge.versions import model_named, shipped_name
from models_pkt.evaluation import refitting
from models_pkt.events import Observations
from students.history import History
from students.models import Learner, Session


def carry_out(refit: RecallRefit) -> None:
    siblings = RecallRefit.objects.filter(
        deck=refit.deck_id, direction=refit.direction, learner=refit.learner_id
    )
    is_stale = not refit.learner_id and any(map(sources.is_stale, siblings.in_use()))
    course = Session(deck_version=refit.deck.current, direction=refit.direction)
    if refit.learner_id:
        latest = sources.sessions_of(refit).order_by("active_at").last()
        course.cohort_id = latest.cohort_id if latest else None
        prior = model_for(course)
        course.learner_id = refit.learner_id
    else:
        # Not the last refit, or an erased learner would leave a trace in all that follow.
        prior = ServedModel(shipped_name(), model_named(shipped_name(), course.deck))
    rival = prior if is_stale else model_for(course)

    learners = _read(refit, course)
    seen_until = max(_seen_until(prior, course), _seen_until(rival, course))
    models = prior.model.recall, rival.model.recall
    found = refitting.refit(list(learners.values()), *models, seen_until, by_day=bool(refit.learner_id))

    refit.finished_at, refit.job, refit.rival = timezone.now(), None, rival.name
    refit.learner_count = len(learners)
    if found:
        refit.verdict, refit.adopted = found.verdict._asdict(), not found.verdict.fault
        refit.fitted_until = datetime.fromtimestamp(found.until, UTC)
        if refit.adopted:
            refit.parameters = refit_parameters.to_json(found.model.parameters, course.deck)
    with transaction.atomic():
        if not siblings.select_for_update().filter(pk=refit.pk, finished_at=None).first():
            return  # erased meanwhile, or done by a worker that took over
        if refit.adopted or is_stale:
            siblings.in_use().update(retired_at=refit.finished_at)
            on_deck = Session.objects.filter(deck_version__deck=refit.deck_id, direction=refit.direction)
            queue_rebuilds(on_deck.filter(learner=refit.learner_id) if refit.learner_id else on_deck)
        refit.save()
        if refit.adopted and not refit.learner_id:
            refit.learners.set(Learner.objects.filter(pk__in=learners))


def _read(refit: RecallRefit, course: Session) -> dict[int, Observations]:
    sessions = sources.sessions_of(refit)
    if not refit.learner_id:
        sessions = sessions.filter(learner__in=sources.latest_learners(sessions))
    history = History(sessions, course.deck_version_id, refit.direction)
    found = (
        [(refit.learner_id, history.turns(sources.MOST_ROWS))] if refit.learner_id else history.by_learner()
    )
    return {learner: observations(history.deck, lexicon_of(history.deck), turns) for learner, turns in found}


def _seen_until(served: ServedModel, course: Session) -> float:
    if (fit := default_fit(course)) and fit.name == served.name:
        return fit.created_at.timestamp()
    until = RecallRefit.objects.filter(name=served.name).values_list("fitted_until", flat=True).first()
    return until.timestamp() if until else 0
