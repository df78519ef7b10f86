"""Studies, participants and old logs for a benchmark. `Site.call` runs these on the site's own data."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Max, Model
from django.test import Client
from django.utils import timezone

from cards import store
from cards.blocks.parts import Block
from cards.blocks.script import Script
from cards.blocks.trials import Step, Trial
from cards.deck import RECOGNITION
from cards.models import DeckVersion, MediaFile
from jobs.models import Job
from knowledge import fits
from knowledge.models import Fit
from practice.courses import Course
from practice.starting import start_sitting
from practice.styles import Style
from students.models import Amendment, Cohort, Event, Learner, Session
from students.sessions.start import start_session
from studies.design import lifecycle
from studies.enrolment import arrival, steps
from studies.logs.imports import delete_import
from studies.models import Study
from studies.schema import Design


def enrol(name: str, people: int, deck: str = "verbs", **protocol: Any) -> dict[str, Any]:
    """People at their first card, in a study that is opened if it is new."""
    condition = {"name": "only", "deck": deck, "protocol": protocol}
    return _enrol(name, people, {"format": 1, "conditions": [condition]})


def seat(name: str, people: int, **protocol: Any) -> list[str]:
    """Sessions like a participant's, each with a seed of its own. Joining takes five times as long."""
    like = Session.objects.filter(cohort=enrol(name, 1, **protocol)["cohort"]).latest("pk")
    version, setup = like.deck_version, like.setup
    same = {field: getattr(like, field) for field in ("cohort", "condition", "script", "exit_path")}
    with transaction.atomic():
        sessions = [start_session(version, setup.protocol, plan=setup.plan, **same) for _ in range(people)]
    return [session.get_absolute_url() for session in sessions]


def enrol_for_visits(name: str, people: int, cards: int) -> dict[str, Any]:
    """In a study of three visits with no wait between them. Each has so many cards, and half are flips."""
    trials = {"shown": {"respond": "none"}, "flipped": {"respond": "flip"}, "chosen": {"respond": "choose"}}
    trials["typed"] = {"respond": "type"}
    visits = [
        {"name": visit, "blocks": [{"name": each, "trial": each, "sample": cards // 2} for each in both]}
        for visit, both in (
            ("first", ("shown", "flipped")),
            ("second", ("flipped", "chosen")),
            ("third", ("typed", "flipped")),
        )
    ]
    conditions = [{"name": "only", "deck": "verbs"}]
    return _enrol(name, people, {"format": 2, "conditions": conditions, "trials": trials, "visits": visits})


def start_practice(people: int) -> dict[str, str]:
    """Guests at the first card of a sitting. Every other one flips their cards."""
    stored, paths = store.stored_version("verbs").deck, {}
    with transaction.atomic():
        for number in range(people):
            learner = Learner.objects.create()
            course = Course(learner, stored, RECOGNITION, timezone.now())
            paths[learner.label] = start_sitting(course, Style(flips=number % 2 == 1)).get_absolute_url()
    return paths


def undos_stored() -> int:
    return Amendment.objects.filter(kind=Amendment.Kind.WITHDRAWN).count()


def _enrol(name: str, people: int, design: dict[str, Any]) -> dict[str, Any]:
    if not (study := Study.objects.filter(name=name).first()):
        study = lifecycle.create_study(name, Design.parse({"title": name, "consent": "Agree?", **design}))
        lifecycle.change_status(study, Study.Status.OPEN, "benchmark")
    paths = {}
    first = study.participants.count()
    with transaction.atomic():
        for number in range(first, first + people):
            participant = arrival.arrive(study, arrival.Arrival(f"{name}-{number}", ""))
            steps.give_consent(participant, True)
            participant.refresh_from_db()
            if session := steps.begin_cards(participant):
                paths[participant.learner.label] = session.get_absolute_url()
    if len(paths) != people:
        raise RuntimeError(f"Only {len(paths)} of {people} people got a card.")
    visits = list(participant.attendances.order_by("number").values_list("name", flat=True)) if people else []
    return {"id": study.pk, "cohort": study.cohort_id, "paths": paths, "visits": visits}


def admin_cookies() -> dict[str, str]:
    client = Client()
    client.force_login(_admin())
    return {name: cookie.value for name, cookie in client.cookies.items()}


def learner_cookies() -> dict[str, str]:
    """Of an ordinary account, which has a quota."""
    client = Client()
    client.force_login(User.objects.create_user("learner"))
    return {name: cookie.value for name, cookie in client.cookies.items()}


def brought() -> dict[str, int]:
    """What that account's imports have stored."""
    own = DeckVersion.objects.filter(deck__owner__username="learner")
    return {
        "versions": own.count(),
        "items": sum(own.values_list("size", flat=True)),
        "files": MediaFile.objects.count(),
        "reviews": Event.objects.filter(session__deck_version__in=own).count(),
        "runs": sum(Job.objects.filter(owner__username="learner").values_list("runs", flat=True)),
    }


def queue_fit(study: str, models: list[str]) -> None:
    fits.queue_comparison(_admin(), Session.objects.filter(cohort__study__name=study), models)


def cancel_fits() -> None:
    for fit in Fit.objects.filter(finished_at=None):
        fits.cancel_fit(fit)


def delete_imports(most: int) -> None:
    for cohort in Cohort.objects.filter(kind=Cohort.Kind.IMPORT)[:most]:
        delete_import(cohort, "benchmark")


def job_counts() -> dict[str, int]:
    return Counter(Job.objects.values_list("status", flat=True))


def job_errors() -> list[str]:
    return [f"{task}: {error}" for task, error in Job.objects.exclude(error="").values_list("task", "error")]


def fill_log(study: str, events: int) -> int:
    """Copy a study's sessions, as guests', until Postgres holds this many events. Returns the count."""
    sessions = Session.objects.filter(cohort__study__name=study)
    copies = -((Event.objects.count() - events) // Event.objects.filter(session__in=sessions).count())
    shift = 1 + max(model.objects.aggregate(top=Max("pk"))["top"] for model in (Learner, Session))
    ids, learners = zip(*sessions.values_list("pk", "learner"), strict=True)
    moved = {column: f"{column} + n * {shift}" for column in ("id", "learner_id", "session_id")}
    _copy(Learner, "id", learners, copies, moved | {"label": "label || '-' || n"})
    _copy(Session, "id", ids, copies, moved | {"token": "token || n", "cohort_id": "NULL"})
    _copy(Event, "session_id", ids, copies, moved | {"id": "nextval('students_event_id_seq')"})
    with connection.cursor() as cursor:
        # As a log that grew over months would stand, with no backlog of work for Postgres.
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
    return Event.objects.count()


def _copy(model: type[Model], key: str, keys: Sequence[int], copies: int, changes: dict[str, str]) -> None:
    table = model._meta.db_table
    columns = [str(field.column) for field in model._meta.concrete_fields]
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(changes.get(column, f'"{column}"') for column in columns)
    source = f"generate_series(1, %s) AS n, {table} WHERE {key} = ANY(%s)"
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table} ({names}) SELECT {values} FROM {source}", [copies, list(keys)])
        cursor.execute(f"SELECT setval('{table}_id_seq', max(id)) FROM {table}")


def _admin() -> User:
    return User.objects.get_or_create(username="admin", is_staff=True, is_superuser=True)[0]


def timed_cards(cards: int, seconds: float) -> str:
    """The address of a page, then cards that each have a step and an exposure, and then a last page."""
    trial = Trial(respond="none", steps=(Step(text="+", seconds=seconds),), seconds=seconds)
    blocks = [
        Block(name="first", text="Ready?"),
        Block(name="timed", trial="timed", sample=1, rounds=cards),
        Block(name="last", text="The end"),
    ]
    script = Script(blocks, {"timed": trial})
    return start_session(store.stored_version("verbs"), script=script).get_absolute_url()


def logged_timing() -> list[tuple[Any, ...]]:
    timed = Event.objects.filter(block="timed").order_by("sequence")
    return list(timed.values_list("steps_ms", "client_ms", "prior_wait_ms"))
