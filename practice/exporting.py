"""Everything that Melil holds about one person, as a zip."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib.auth.models import User
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, Q, TextField, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from cards.blocks.scenes import OTHER
from cards.exporting import deck_csv
from cards.media_store.bundling import add_files
from cards.models import DeckMedia, StoredDeck
from cards.skills import skill
from cards.text import shield
from practice.courses import courses_of, target_of
from practice.models import Classroom
from practice.today.choices import daily_minutes, daily_new, is_left_out
from students.models import Amendment, Event, Learner, Refusal
from students.scores import COLUMNS as SCORE_COLUMNS
from students.scores import VERDICT, WITHDRAWN, with_scores
from synonyms.models import Dispute

FORMAT_VERSION = 3  # since 2, a `direction` is named as the pages name it; since 3, a schedule has `chance`
_SCHEDULE = ("deck", "direction", "prompt", "answer", "due", "last_review", "chance")
_OF_SITTING: dict[str, Any] = {
    "learner": "session__learner__label",
    "session": "session__label",
    "deck": "session__deck_version__deck__name",
    "direction": Coalesce(NullIf("direction", Value("")), "session__direction", output_field=TextField()),
}
# Every field, so that one added to the log is never left out of a person's copy.
_OF_ANSWER = [field.name for field in Event._meta.fields if field.name not in ("id", *_OF_SITTING)]


def personal_archive(user: User | None, learner: Learner | None, now: datetime) -> IO[bytes]:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        summary = {"format": FORMAT_VERSION, "exported_at": now} | _account(user) | _learner(learner)
        archive.writestr(
            "account.json", json.dumps(summary, cls=DjangoJSONEncoder, indent=1, ensure_ascii=False)
        )
        if learner:
            _write_csv(archive, "answers.csv", _answer_rows(learner))
            _write_csv(archive, "schedule.csv", _schedule_rows(learner, now))
        for stored in user.decks.all() if user else ():
            archive.writestr(f"decks/{stored.name}.csv", deck_csv(stored.latest))
        used = DeckMedia.objects.filter(deck__owner=user).values_list("file", flat=True).distinct()
        add_files(archive, used if user else (), "decks/media")
    file.seek(0)
    return file


def _account(user: User | None) -> dict[str, Any]:
    if user is None:
        return {"account": None}
    taught = Classroom.objects.filter(cohort__members=user)
    return {
        "account": {name: getattr(user, name) for name in ("username", "email", "date_joined", "last_login")},
        "password_codes": list(
            user.password_codes.order_by("pk").values("made_at", "used_at", teacher=F("made_by__username"))
        ),
        "classes_taught": list(taught.values(name=F("cohort__name"), deck_name=F("decks__name"))),
    }


def _learner(learner: Learner | None) -> dict[str, Any]:
    if learner is None:
        return {"learner": None}
    sittings = learner.sessions.order_by("started_at", "pk").values(
        *("label", "direction", "started_at", "finished_at", "protocol"),
        deck_name=F("deck_version__deck__name"),
        class_name=F("cohort__name"),
        homework_name=F("homework__assignment__title"),
        part=KT("plan__part"),
        continues_sitting=F("continues__label"),
    )
    named = _direction_names()
    refits = learner.refits.order_by("pk").values(
        *("name", "direction", "created_at", "verdict", "adopted", "parameters"), deck_name=F("deck__name")
    )
    amendments = learner.amendments.order_by("pk").annotate(deck_name=F("deck__name"))
    suspended = amendments.filter(kind=Amendment.Kind.SUSPENDED).values(
        "direction", "item", "deck_name", brought_back=Q(undone_by__isnull=False)
    )
    corrections = amendments.values(
        *("kind", "item", "text", "created_at", "deck_name", "direction"),
        sitting=Coalesce("event__session__label", "session__label"),
        sequence=F("event__sequence"),
        takes_back=F("undoes__kind"),
    )
    disputes = Dispute.objects.filter(event__session__learner=learner)
    refusals = Refusal.objects.filter(session__learner=learner)
    return {
        "learner": learner.label,
        "target": target_of(learner) / 100,
        "daily_minutes": daily_minutes(learner),
        "daily_new_items": daily_new(learner),
        "time_zone": learner.time_zone,
        "left_out_of_today": [
            {"deck_name": course.stored.name, "direction": course.skill}
            for course in courses_of(learner, StoredDeck.objects.all(), timezone.now())
            if is_left_out(course)
        ],
        "classes": list(
            learner.memberships.values("joined_at", "may_reset_password", name=F("classroom__cohort__name"))
        ),
        "sittings": [each | {"direction": named(each["deck_name"], each["direction"])} for each in sittings],
        "refits": [each | {"direction": named(each["deck_name"], each["direction"])} for each in refits],
        "suspended_cards": [
            each | {"direction": named(each["deck_name"], each["direction"])} for each in suspended
        ],
        "corrections": [
            each | {"direction": named(each["deck_name"], each["direction"])} for each in corrections
        ],
        "disputed_scores": list(
            disputes.values(
                "created_at",
                prompt=F("event__prompt"),
                typed=F("event__typed"),
                sitting=F("event__session__label"),
            )
        ),
        "refused_guesses": list(
            refusals.values("prompt", "typed", "answered_at", sitting=F("session__label"))
        ),
    }


def _answer_rows(learner: Learner) -> Iterator[Sequence[Any]]:
    yield [*_OF_SITTING, *_OF_ANSWER, *SCORE_COLUMNS, "withdrawn"]
    events = with_scores(Event.objects.filter(session__learner=learner)).order_by("session", "sequence")
    fields = [VERDICT if name == "correct" else name for name in _OF_ANSWER]
    rows = events.values_list(*_OF_SITTING.values(), *fields, *SCORE_COLUMNS, WITHDRAWN)
    named = _direction_names()
    for label, sitting, deck, direction, *answer in rows.iterator():
        yield label, sitting, deck, direction if direction == OTHER else named(deck, direction), *answer


def _direction_names() -> Callable[[str, str], str]:
    """From a deck's name and a stored direction. It reads each deck once."""
    return cache(lambda deck, direction: skill(StoredDeck.objects.get(name=deck).latest, direction))


def _schedule_rows(learner: Learner, now: datetime) -> Iterator[Sequence[Any]]:
    yield _SCHEDULE
    for course in courses_of(learner, StoredDeck.objects.all(), now):
        # Only items as the learner met them: they may have lost access to the deck since.
        for index, due, answered, chance in course.schedule.listing():
            item = course.deck.items[index]
            yield course.stored.name, course.skill, item.prompt, item.answer, due, answered, f"{chance:.3f}"


def _write_csv(archive: ZipFile, name: str, rows: Iterable[Sequence[Any]]) -> None:
    # With a byte-order mark, without which Excel garbles accents.
    with io.TextIOWrapper(archive.open(name, "w"), "utf-8-sig", newline="") as text:
        csv.writer(text).writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds")
    if isinstance(value, bool | dict | list):
        return json.dumps(value)
    return shield(value) if isinstance(value, str) else value
